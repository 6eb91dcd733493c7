"""Hayes and Shah's Quine-McCluskey answer: an exact, minimised DNF for an action."""

from .minimising import Baseline, baselines

__all__ = ["Baseline", "baselines"]
