"""When something happens."""

from typing import NamedTuple

from ...circuit.compiled import Compiled
from ...logic.formulas import Do
from ...logic.queries import Explain
from ..extent import Extent
from ..inquiry import Inquiry
from ..likelihoods import Likelihoods, likelihoods
from ..patterns import Twins, literals_in, rules_for, twins
from ..rules import Explanation
from ..rules.lifting import Lifted, lift


class Explained(NamedTuple):
    extent: Extent
    explanation: Explanation
    lifted: Lifted | None  # for a family of actions
    twins: tuple[Twins, ...]
    likelihoods: Likelihoods


def evaluate(compiled: Compiled, query: Explain, in_full: bool) -> Explained:
    inquiry = Inquiry(compiled, query.subject, query.scope)
    explanation = rules_for(inquiry, query.subject, in_full)
    lifted = None
    if isinstance(query.subject, Do) and len(query.subject.names) > 1 and inquiry.extent.matches.models:
        lifted = lift(inquiry.log, query.subject, inquiry.in_scope)
    return Explained(
        inquiry.extent, explanation, lifted, twins(inquiry, literals_in([explanation])), likelihoods(inquiry)
    )
