"""Whether something happens only where a condition holds."""

from ...circuit.compiled import Compiled
from ...logic.formulas import conjoin
from ...logic.queries import Only
from ..inquiry import Inquiry
from .claim import Judged, judge_all


def evaluate(compiled: Compiled, query: Only, in_full: bool) -> Judged:
    """That is whether the condition always holds where it happens. The counts are those under the condition."""
    found = judge_all(Inquiry(compiled, query.condition, conjoin(query.scope, query.subject), query.unit), in_full)
    return found._replace(
        extent=Inquiry(compiled, query.subject, conjoin(query.scope, query.condition), query.unit).extent
    )
