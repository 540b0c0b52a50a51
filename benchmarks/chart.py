"""Draws the main results as SVG."""
from dataclasses import dataclass, field
from html import escape

from .analysis import AOT_RUN, JIT_RUN, MEAN, TRANSLATION
from .engines import ENGINES
from .estimates import Estimate
from .tables import Entry, Table, format_number

WIDTH, MARGIN, LEFT, LINE = 1200, 16, 140, 22
OURS, PEER, PALE, JIT, INK, FAINT = "#2166ac", "#9a9a9a", "#b9d3ea", "#e08214", "#222", "#777"
LARGEST_RATIO = 3  # longer bars are cut; their numbers stay


@dataclass
class Canvas:
    """Shapes are placed on the current line."""
    shapes: list[str] = field(default_factory=list)
    top: float = MARGIN

    def advance(self, lines: float = 1) -> None:
        self.top += lines * LINE

    def text(self, left: float, words: str, colour: str = INK, bold: bool = False) -> None:
        weight = ' font-weight="bold"' if bold else ""
        self.shapes.append(f'<text x="{left:.1f}" y="{self.top + 15:.1f}" fill="{colour}"{weight}>'
                           f'{escape(words)}</text>')

    def box(self, left: float, width: float, colour: str, height: float = 14) -> None:
        self.shapes.append(f'<rect x="{left:.1f}" y="{self.top + (LINE - height) / 2:.1f}" '
                           f'width="{width:.1f}" height="{height}" fill="{colour}"/>')

    def to_svg(self) -> str:
        height = round(self.top + MARGIN)
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">',
            f'<rect width="{WIDTH}" height="{height}" fill="white"/>', *self.shapes, "</svg>\n"])


def draw_ratio(canvas: Canvas, left: float, unit: float, entry: Entry, colour: str) -> None:
    def length(ratio: float) -> float:
        return unit * min(ratio, LARGEST_RATIO)

    if isinstance(entry, str):
        canvas.text(left, entry, FAINT)
        return
    canvas.text(left, f"{entry.value:.2f}")
    left += 36
    canvas.box(left, length(entry.value), colour)
    canvas.box(left + unit, 1, INK, LINE)
    if entry.low and entry.high:
        canvas.box(left + length(entry.low), length(entry.high) - length(entry.low), INK, 2)


def draw_ratios(canvas: Canvas, table: Table) -> None:
    canvas.text(MARGIN, table.title, bold=True)
    canvas.text(320, "Shorter is faster. Upright line: 1. Level line: 95% interval. "
                f"Bars are cut at {LARGEST_RATIO}.", FAINT)
    canvas.advance(1.3)
    pitch = min(240, (WIDTH - LEFT - MARGIN) / len(table.columns))
    lefts = {engine: LEFT + index * pitch for index, engine in enumerate(table.columns)}
    for engine, left in lefts.items():
        canvas.text(left, engine, bold=True)
    for name, row in table.rows.items():
        canvas.advance(1.3 if name == MEAN else 1)
        canvas.text(MARGIN, name, bold=name == MEAN)
        for engine, entry in row.items():
            colour = PEER if ENGINES[engine].is_peer else JIT if engine == "jit" else OURS
            draw_ratio(canvas, lefts[engine], (pitch - 44) / LARGEST_RATIO, entry, colour)
    canvas.advance(2)


def draw_first_runs(canvas: Canvas, table: Table) -> None:
    canvas.text(MARGIN, "The first run of a pexe, in seconds", bold=True)
    for index, (colour, words) in enumerate([(PALE, "translating"), (OURS, "then running"),
                                             (JIT, "JIT, cold")]):
        canvas.box(320 + index * 130, 14, colour)
        canvas.text(340 + index * 130, words)
    canvas.advance(1.3)

    times = {name: {column: entry.value for column, entry in row.items()
                    if isinstance(entry, Estimate)} for name, row in table.rows.items()}
    longest = max(max(row[TRANSLATION] + row[AOT_RUN], row[JIT_RUN]) for row in times.values())
    unit = (WIDTH - LEFT - 70) / longest
    for name, row in times.items():
        canvas.text(MARGIN, name)
        for bar in [[(row[TRANSLATION], PALE), (row[AOT_RUN], OURS)], [(row[JIT_RUN], JIT)]]:
            end = 0.0
            for seconds, colour in bar:
                canvas.box(LEFT + end * unit, seconds * unit, colour, 11)
                end += seconds
            canvas.text(LEFT + end * unit + 5, format_number(end))
            canvas.advance(0.6)
        canvas.advance(0.35)


def draw(tables: dict[str, Table]) -> str:
    canvas = Canvas()
    if "ratio" in tables:
        draw_ratios(canvas, tables["ratio"])
    if "jit" in tables:
        draw_first_runs(canvas, tables["jit"])
    return canvas.to_svg()
