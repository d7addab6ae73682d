"""Draws the largest task of each way as an SVG, for the README."""

from collections.abc import Mapping
from html import escape

from bench.skew.measure import Result

_TITLE = "Rows that the largest task reads from the shuffle or, if the join explodes, puts out"
_COLOURS = {"AQE on": "#8c959f", "textbook": "#d4a72c", "unskew": "#2f81f7"}
_LEFT, _BAR_SPACE, _BAR, _TOP = 200, 420, 13, 56


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'


def draw(results: Mapping[str, Mapping[str, Result]]) -> str:
    """Each case has a scale of its own."""
    shapes = [_text(12, 22, _TITLE, 'font-size="14" font-weight="600"')]
    for number, (way, colour) in enumerate(_COLOURS.items()):
        x = _LEFT + 130 * number
        shapes += [
            f'<rect x="{x}" y="32" width="11" height="11" fill="{colour}"/>',
            _text(x + 16, 42, way.replace("book", "book salting")),
        ]
    y = _TOP
    for name, ways in results.items():
        shapes.append(_text(_LEFT - 10, y + 1.8 * _BAR, name, 'text-anchor="end" font-size="12"'))
        longest = max(ways[way].largest_rows for way in _COLOURS)
        for way, colour in _COLOURS.items():
            result = ways[way]
            width = max(1, _BAR_SPACE * result.largest_rows / longest)
            shapes.append(f'<rect x="{_LEFT}" y="{y}" width="{width:.1f}" height="{_BAR - 2}" fill="{colour}"/>')
            label = f"{result.largest_rows:,}" + ("" if result.same_rows else ", but wrong rows")
            shapes.append(_text(_LEFT + width + 5, y + _BAR - 3, label, "" if result.same_rows else 'fill="#cf222e"'))
            y += _BAR
        y += 10
    font = 'font-family="sans-serif" font-size="11" fill="#1f2328"'
    frame = f'<svg xmlns="http://www.w3.org/2000/svg" width="790" height="{y}" {font}>'
    return "\n".join([frame, '<rect width="100%" height="100%" rx="6" fill="#fff"/>', *shapes, "</svg>\n"])
