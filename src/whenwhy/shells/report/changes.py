"""The report on two logs."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...log.evaluation import holds
from ...logic.formulas import Is
from ...logic.queries import Choices, Diff
from ...logic.terms import LOG
from ...policy import Policy
from ...render.blocks import Block, Heading, Section, named
from ...render.pictures.choosing import of_order
from ...render.voice import note


def changes(policy: Policy, settings: Mapping[str, Any], has_pictures: bool) -> Iterator[Block]:
    settings = {**settings, "baseline": False}
    diff = policy.answer(Diff(), **settings)
    yield diff.lead
    yield note(
        "A step is one logged decision, and a state is all that the agent could see at it. A change is a kind of state "
        "that both logs reach, and in which the usual action differs by more than chance explains."
    )
    yield from diff.evidence
    yield from diff.ending()
    if has_pictures:
        yield from diff.pictures
    yield Heading("What each agent does", 2)
    for name in policy.steps.episodes.log.names:
        choices = policy.answer(Choices(Is(LOG, name)), **settings)
        order = of_order(choices.voice(), holds(policy.steps, Is(LOG, name))) if has_pictures else []
        yield Section([Heading(f"The {named(name)} log"), choices.lead, *choices.evidence, *choices.ending(), *order])
