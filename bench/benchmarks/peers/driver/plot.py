"""CPU per executor as an SVG dot plot. Bars would mislead on a log scale, which has no zero."""

import math
from dataclasses import dataclass
from html import escape

from .report import rounded, times
from .results import Results, Row
from .runtimes import Kind
from .scenarios import Figure

WIDTH, LEFT, RIGHT, TOP, ROW_HEIGHT = 800, 200, 620, 68, 30

# The plot has its own background, since a page's theme need not be the one the browser prefers.
# The colours are not CSS variables, which librsvg and many other viewers do not read.
COLOURS = """
rect {{ fill: {paper} }}
text {{ fill: {ink} }}
line {{ stroke: {rule} }}
circle, .soft {{ fill: {soft} }}
.leader {{ stroke: {soft} }}
.tine circle, .tine text {{ fill: {tine} }}
"""
LIGHT = COLOURS.format(paper="#fff", ink="#1f2328", soft="#59636e", rule="#d1d9e0", tine="#0969da")
DARK = COLOURS.format(paper="#0d1117", ink="#fff", soft="#9198a1", rule="#3d444d", tine="#4493f8")
STYLE = f"""
text {{ font-family: system-ui, sans-serif; font-size: 14px }}
.title {{ font-size: 16px }}
.title, .tine text {{ font-weight: bold }}
.leader {{ stroke-dasharray: 1 4 }}
{LIGHT}
@media (prefers-color-scheme: dark) {{{DARK}}}
"""


@dataclass(frozen=True)
class LogAxis:
    first_power: int
    last_power: int

    @staticmethod
    def around(values: list[float]) -> "LogAxis":
        first = math.floor(math.log10(min(values, default=1)))
        return LogAxis(first, max(first + 1, math.ceil(math.log10(max(values, default=1)))))

    def x(self, value: float) -> float:
        share = (math.log10(value) - self.first_power) / (self.last_power - self.first_power)
        return round(LEFT + share * (RIGHT - LEFT), 1)


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" class="{style}">{escape(words)}</text>'


def grid(axis: LogAxis, bottom: int, unit: str) -> list[str]:
    shapes = []
    for power in range(axis.first_power, axis.last_power + 1):
        x = axis.x(10**power)
        shapes.append(f'<line x1="{x}" y1="{TOP}" x2="{x}" y2="{bottom}"/>')
        shapes.append(text(x, bottom + 20, f"{10**power:g} {unit}", "middle", "soft"))
    return shapes


def row_shapes(results: Results, row: Row, figure: Figure, axis: LogAxis, y: int) -> str:
    value, ratio = row.value(figure), results.ratio_to_tine(row, figure)
    shapes = [text(LEFT - 14, y + 5, row.runtime.title, "end")]
    if value:
        x = axis.x(value)
        shapes.append(f'<line class="leader" x1="{LEFT}" y1="{y}" x2="{x}" y2="{y}"/>')
        shapes.append(f'<circle cx="{x}" cy="{y}" r="6"/>')
    label = "failed" if value is None else f"{rounded(value)} {figure.unit}"
    shapes.append(text(WIDTH - 80, y + 5, label, "end"))
    if ratio is not None and row is not results.tine:
        shapes.append(text(WIDTH - 14, y + 5, times(ratio), "end", "soft"))
    return f'<g class="{"tine" if row.runtime.kind is Kind.TINE else "peer"}">{"".join(shapes)}</g>'


def as_svg(results: Results) -> str:
    figure = results.figures[0]
    rows = sorted(results.rows, key=lambda row: row.value(figure) or math.inf)
    axis = LogAxis.around([value for row in rows if (value := row.value(figure))])
    bottom = TOP + ROW_HEIGHT * len(rows)
    size = f'width="{WIDTH}" height="{bottom + 36}"'
    view = f'viewBox="0 0 {WIDTH} {bottom + 36}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {view} role="img">',
        f"<title>{escape(figure.title)}</title>",
        f"<style>{STYLE}</style>",
        f'<rect {size} rx="6"/>',
        text(16, 28, figure.title, style="title"),
        text(16, 50, "Log scale; less is better. At the right: the ratio to Tine.", style="soft"),
        *grid(axis, bottom, figure.unit),
    ]
    for index, row in enumerate(rows):
        y = TOP + ROW_HEIGHT * index + ROW_HEIGHT // 2
        lines.append(row_shapes(results, row, figure, axis, y))
    return "\n".join([*lines, "</svg>\n"])
