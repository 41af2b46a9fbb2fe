"""The holder's portrait, as it was found in a photo or document."""

from dataclasses import dataclass

from biover.types.faces import Detection, Face, Image


@dataclass(frozen=True)
class Check:
    """One measure of a portrait against its passport limit. As text, it is one line of a table."""

    name: str
    value: float
    unit: str
    limit: str  # in words, such as "at least 90 px"
    passed: bool

    def __str__(self) -> str:
        measured = f"{self.value:g} {self.unit}".replace(" %", "%")
        return f"{'ok' if self.passed else 'warning':9}{self.name:14}{measured:14}{self.limit}"


@dataclass(frozen=True, eq=False)
class Portrait:
    image: Image  # upright head and shoulders and nothing else of the page, from which any system can enrol
    detection: Detection  # in `image`
    face: Face
    checks: tuple[Check, ...]
