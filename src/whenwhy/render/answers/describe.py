from collections.abc import Iterator

from ...engine.queries.describe import Profile
from ...logic.queries import Describe
from .. import summary
from ..blocks import Block, Lines, Paragraph, Table
from ..data import Data
from ..voice import Voice, counted, lead

FORMS = [
    ["Rules", "When do you X? What do you do if Y? Why X when Y? Why X rather than Z?"],
    ["Yes or no", "Do you ever X when Y? Do you always X before Z? Do you only X when Y?"],
    ["Counts", "How often do you X? How many episodes end with X? What share of X is Y?"],
    ["Numbers", "What is the mean COLUMN by GROUP? Which episode is longest?"],
    ["Order", "What do you do after X? What leads up to X? Show me episode 7."],
    ["Columns", "What matters most? Does COLUMN matter? What is the cut-off for COLUMN?"],
    ["Faults", "Is anything unusual? Where are you inconsistent? Why do episodes fail?"],
    ["Follow-ups", "And if Y? What about X? Why? Show me. More."],
]


def prose(query: Describe, result: Profile, voice: Voice) -> Iterator[Block]:
    if query.topic == "help":
        from ...language.parser import Parser
        from ...language.suggestions import examples

        yield lead("Ask in your own words, with the log's names. Here X and Z are actions, and Y is a condition.")
        yield Table(["", ""], FORMS)
        yield from (Paragraph("For example:"), Lines(examples(Parser(voice.steps, voice.glossary))))
    elif query.topic == "columns":
        steps = voice.steps
        yield lead(f"The log has {counted(len(steps.columns), 'column')}, of which {len(steps.state):,} are the state.")
        yield from summary.columns(result, voice, list(steps.columns))
    else:
        yield from summary.describe(result, voice)


def data(query: Describe, result: Profile, voice: Voice) -> Data:
    return {"value": {"log": result.extent.total.steps, "columns": len(voice.steps.columns)}.get(query.topic)}
