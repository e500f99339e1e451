"""The reliability plot, as a small SVG with no script and no style sheet, so that any page can show it."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

_LEFT, _TOP, _SIDE = 52, 30, 240
_INK, _MARK = "#7b8494", "#3b82f6"  # both show on light and dark pages


class Band(NamedTuple):
    """The answers whose confidence is from ``low`` up to ``high``."""

    low: float
    high: float
    answers: int
    confidence: float
    """Their mean."""
    accuracy: float


def reliability_svg(title: str, bands: Sequence[Band]) -> str:
    """Accuracy against confidence. A dot below the diagonal is overconfident; a larger one has more answers."""
    title = escape("".join(letter for letter in title[:44] if letter.isprintable()))
    most = max((band.answers for band in bands), default=1)
    ticks = "".join(
        f'<path d="M{_at(0, tick)}H{_LEFT + _SIDE}M{_at(tick, 0)}V{_TOP}" stroke="{_INK}" opacity=".25"/>'
        f'<text x="{_LEFT + tick * _SIDE:g}" y="{_TOP + _SIDE + 16}">{tick:.0%}</text>'
        f'<text x="{_LEFT - 6}" y="{_TOP + (1 - tick) * _SIDE + 4:g}" text-anchor="end">{tick:.0%}</text>'
        for tick in (0, 0.25, 0.5, 0.75, 1)
    )
    dots = "".join(
        f'<circle transform="translate({_at(band.confidence, band.accuracy)})" fill="{_MARK}" opacity=".8" '
        f'r="{2 + 6 * (band.answers / most) ** 0.5:.1f}"><title>{band.answers:,} answers: '
        f"{band.confidence:.0%} sure, {band.accuracy:.0%} right</title></circle>"
        for band in bands
    )
    line = " ".join(_at(band.confidence, band.accuracy) for band in bands)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="312" height="312" viewBox="0 0 312 312" role="img" '
        f'font-family="sans-serif" font-size="11" text-anchor="middle" fill="{_INK}">'
        f"<title>Reliability of {title}</title>"
        f'<text x="{_LEFT + _SIDE // 2}" y="14" font-weight="bold">{title}</text>{ticks}'
        f'<text x="{_LEFT + _SIDE // 2}" y="{_TOP + _SIDE + 34}">Confidence</text>'
        f'<text transform="translate(11,{_TOP + _SIDE // 2}) rotate(-90)">Accuracy</text>'
        f'<path d="M{_at(0, 0)}L{_at(1, 1)}" stroke="{_INK}" stroke-dasharray="4"/>'
        f'<polyline points="{line}" fill="none" stroke="{_MARK}"/>{dots}</svg>'
    )


def _at(x: float, y: float) -> str:
    return f"{_LEFT + x * _SIDE:.1f},{_TOP + (1 - y) * _SIDE:.1f}"
