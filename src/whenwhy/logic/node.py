"""What terms, formulas and queries have in common."""

from dataclasses import FrozenInstanceError, dataclass
from typing import Any, dataclass_transform


@dataclass_transform(frozen_default=True)
class Node:
    """Each subclass is a dataclass that is never changed, and equals another of its type with equal fields.

    Frozen dataclasses would each compile these methods at start-up, and hash a whole formula at every look-up.
    """

    __slots__ = ("_hash",)
    _hash: int | None

    def __init_subclass__(cls) -> None:
        dataclass(cls, eq=False, repr=False)

    def __post_init__(self) -> None:
        self._hash = None

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dict__:
            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        object.__setattr__(self, name, value)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and self.__dict__ == other.__dict__

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((type(self).__name__, *self.__dict__.values()))
        return self._hash

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({fields})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves the hash behind, since another process would have another."""
        return type(self), tuple(self.__dict__.values())
