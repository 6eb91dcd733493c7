"""What always holds, how likely the other fluents are, and which cannot be told apart."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..circuit.compiled import Counts
from ..engine.likelihoods import Likelihoods
from ..engine.patterns import Twins
from ..logic.formulas import Compare, Flag, Formula, Is, Not, atoms, conjuncts, push_negations, unsigned
from . import evidence
from .blocks import Block, Paragraph, Share, Table, named
from .voice import Voice, informative, note

_TELLING = 0.1  # the least difference between two shares that is worth a row
_FAMILY = 5  # fluents of one predicate that are summed up, not listed


def twins(voice: Voice, groups: Sequence[Twins]) -> Iterator[Block]:
    said = [f"{voice.formula(one)} with {voice.listed(list(map(voice.formula, others)), 2)}" for one, others in groups]
    if said:
        most = voice.most(1, len(said))
        more = f"; and {len(said) - most} more" if most else ""
        yield note(f"Interchangeable throughout the log: {'; '.join(said[:most])}{more}.")


def constants(voice: Voice, found: Likelihoods, known: Formula, place: str) -> Iterator[Block]:
    """`known` is what the answer has said already."""
    stated = conjuncts(push_negations(known))
    settled = {atom.term for atom in atoms(known) if isinstance(atom, Is)}  # more about these would be no news
    always = [literal for literal in found.always if getattr(unsigned(literal), "term", None) not in settled]
    news = [literal for literal in informative([*always, *stated]) if literal not in stated]
    bounds = [literal for literal in news if isinstance(unsigned(literal), Compare)]
    true = voice.facts([literal for literal in news if not isinstance(literal, Not) or literal in bounds])
    false = _never(voice, [unsigned(literal) for literal in news if isinstance(literal, Not) and literal not in bounds])
    sentences = [f"Always true {place}: {voice.listed(true, 4)}."] if true else []
    if false:
        sentences.append(f"{'Never true' if true else f'Never true {place}'}: {voice.listed(false, 3)}.")
    if sentences:
        yield Paragraph(" ".join(sentences))


def table(voice: Voice, found: Likelihoods, matches: Counts, beside_rules: bool = False) -> Iterator[Block]:
    """Short of the full answer, only the fluents whose share differs from that in the other steps.

    Rules choose their own thresholds, so beside them the log's usual ones would only confuse.
    """

    def tells(fluent: Formula, counts: Counts, elsewhere: float | None) -> bool:
        if elsewhere is None or (beside_rules and isinstance(fluent, Compare)):
            return False
        return abs(counts.steps / matches.steps - elsewhere) >= _TELLING

    telling = [likelihood for likelihood in found.varying if voice.in_full or tells(*likelihood)]
    shown = voice.shown(telling, 4)
    rows = []
    for fluent, counts, elsewhere in shown:
        row: evidence.Row = [voice.formula(fluent), Share(counts.steps, matches.steps, has_bar=True)]
        row.append(Share(counts.models, matches.models))
        rows.append(row if elsewhere is None else [*row, Share(elsewhere, 1, has_count=False)])
    if rows:
        header = [evidence.titled("fluent", len(shown), len(telling)), "steps", "cases", "other steps"]
        yield Table(header[: len(rows[0])], rows)


def _never(voice: Voice, fluents: Sequence[Formula]) -> list[str]:
    """Many of one column or predicate are summed up, unless the answer is in full."""

    def family(fluent: Formula) -> str:
        if isinstance(fluent, Is):
            return f"values of {voice.term(fluent.term)}"
        if isinstance(fluent, Flag) and "(" in fluent.column:
            return f"{named(fluent.column.partition('(')[0] + '(*)')} fluents"
        return voice.formula(fluent)

    sizes = Counter(map(family, fluents))
    said = []
    for fluent in fluents:
        size = sizes[family(fluent)]
        is_summed = size >= _FAMILY and voice.most(0, size) is not None
        said.append(f"{size:,} {family(fluent)}" if is_summed else voice.formula(fluent))
    return list(dict.fromkeys(said))
