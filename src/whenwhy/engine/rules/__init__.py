"""A few short rules that tell a target's steps from the rest, and only those that beat chance."""

from .explaining import explain
from .results import Explanation, Rule

__all__ = ["Explanation", "Rule", "explain"]
