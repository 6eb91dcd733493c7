"""What holds of an action's arguments whenever an action of its family is taken."""

import re


def objects_of(name: str) -> list[str]:
    return [word for word in re.split(r"[\s_(),]+", name)[1:] if word]
