"""Error rates as people type them."""

from decimal import Decimal


def parse_rate(text: str) -> float:
    """Read 0.001, 1e-3, 0.1% or 0,1%, all as the same number."""
    number = text.strip().removesuffix("%")
    try:
        return float(Decimal(number.replace(",", ".")) / (1 if number == text.strip() else 100))
    except ArithmeticError:
        raise ValueError(f"takes a rate such as 0.001 or 0.1%, not {text!r}") from None
