"""Numbers as figures and pages write them. None stands for 0/0."""

UNDEFINED = "undefined"


def count(value: float) -> str:
    """A count, which need not be whole."""
    return f"{value:,.0f}" if value >= 1e5 else f"{value:,.6g}"


def decimal(value: float | None, digits: int = 3) -> str:
    """A value to so many places, or to more if it would pass for exactly 0 or 1.

    >>> decimal(5 / 7), decimal(-0.25, 2), decimal(0.0004), decimal(0.99996), decimal(None)
    ('0.714', '−0.25', '0.0004', '0.99996', 'undefined')
    """
    if value is None:
        return UNDEFINED
    places = next((n for n in range(digits, 9) if round(value, n) not in (0, 1)), digits)
    return f"{value:z.{places}f}".replace("-", "−")


def percent(share: float | None) -> str:
    """A share to a tenth of a percent, or more finely within a tenth of none or all.

    >>> percent(0.5), percent(5 / 7), percent(0.0005), percent(0.9999)
    ('50%', '71.4%', '0.05%', '99.99%')
    """
    if share is None:
        return UNDEFINED
    gap = 100 * min(abs(share), abs(1 - share))
    digits = next((n for n in range(1, 9) if round(gap * 10**n, 6) >= 1), 1)
    return f"{100 * share:z.{digits}f}".removesuffix(".0") + "%"


def plural(number: float, noun: str, nouns: str = "") -> str:
    """A count with its noun.

    >>> plural(1, "record"), plural(1200, "record"), plural(2, "person", "people")
    ('1 record', '1,200 records', '2 people')
    """
    return f"{count(number)} {noun if number == 1 else nouns or noun + 's'}"
