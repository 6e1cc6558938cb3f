"""Exposure control."""

from dataclasses import dataclass

from catlab import validate


@dataclass(frozen=True)
class Randomesque:
    """Give one of the `size` best open items, at random (Kingsbury and Zara, 1989).

    Under content balancing they are the best of the area. If fewer are open, any of them.
    """

    size: int

    def __post_init__(self) -> None:
        validate.settle(self, size=validate.count("Randomesque's size", self.size))
