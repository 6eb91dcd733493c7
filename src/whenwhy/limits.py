"""Sizes past which input is refused. docs/limits.md lists them."""

from .errors import LogError

QUESTION_CHARACTERS = 20_000
QUESTION_NESTING = 50
QUESTION_WORDS = 1_000
PARSING_WORK = 150_000  # chart items and meanings built for one question, with its offers
FLUENTS = 100_000
MODELS = 20_000_000
CELLS = 8_000_000_000  # distinct rows times variables: a gigabyte of bits
CNF_LITERALS = 50_000_000  # for a CNF, or an encoding that allows unseen cases
STEPS = 2**53  # sums of steps stay exact in floating point
TEXT_BYTES = 2**30  # of a text file that is read whole, once decompressed
INFLATION = 100  # times its own size, for a gzip file past TEXT_BYTES
LINE_CHARACTERS = 2**24
ARRAY_BYTES = 2**33  # of an array archive, once decompressed
CUBES = 2_000  # cases that a condition splits into, on a theory that allows unseen ones
COMPILER_SECONDS = 600
BASELINE_WORK = 20  # millions of operations
DRAWN_MODELS = 100_000
REMEMBERED_ACTIONS = 200  # the commonest, each of which gets an "already did" column
CONVERSATION_FIELDS = 100  # the commonest arguments, result fields and episode fields that become columns, of each
XML_BYTES = 2**32  # once decompressed
XML_NESTING = 100
EVENT_CELLS = 200_000_000  # events times attributes, in XES


def check(what: str, size: float, limit: int, advice: str = "") -> None:
    if size > limit:
        raise LogError(f"too many {what}: {int(size):,}, and the limit is {limit:,}. {advice}".strip())
