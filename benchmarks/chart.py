"""Draws the main results as SVG."""
from dataclasses import dataclass, field
from html import escape

from .analysis import AOT_RUN, JIT_RUN, MEANS, TRANSLATION
from .estimates import Estimate
from .tables import Entry, Table, format_number
from .workloads import WORKLOADS, Group

WIDTH, MARGIN, LEFT, LINE = 1000, 16, 116, 20
PITCH, NUMBER, UNIT = 125, 34, 27  # the widths of a column, its figure, and a bar for 1
LARGEST_RATIO = 3  # longer bars are cut; their numbers stay
OURS, PALE, JIT, PEER, DEBIAN = "#2166ac", "#b9d3ea", "#5b9bd0", "#8a8a8a", "#b5651d"
INK, FAINT = "#222", "#666"

COLUMNS = {"aot": ("pnacl-run", OURS), "jit": ("pnacl-run, cold", JIT),
           "wasm2c": ("wasm2c", PEER), "wasmer-llvm": ("Wasmer, LLVM", PEER),
           "wasmer-cranelift": ("Wasmer, Cranelift", PEER), "node": ("Node", PEER),
           "debian": ("Debian's build", DEBIAN)}
TITLES = {Group.SCALAR: "Scalar code",
          Group.INTRINSICS: "Code with intrinsics, against a native build with the same ones",
          Group.GIVEN: "Other pexes"}


@dataclass
class Canvas:
    """Shapes are placed on the current line."""
    shapes: list[str] = field(default_factory=list)
    top: float = MARGIN

    def advance(self, lines: float = 1) -> None:
        self.top += lines * LINE

    def text(self, left: float, words: str, colour: str = INK, bold: bool = False) -> None:
        weight = ' font-weight="bold"' if bold else ""
        self.shapes.append(f'<text x="{left:.1f}" y="{self.top + 14:.1f}" fill="{colour}"{weight}>'
                           f'{escape(words)}</text>')

    def box(self, left: float, width: float, colour: str, height: float = 13) -> None:
        self.shapes.append(f'<rect x="{left:.1f}" y="{self.top + (LINE - height) / 2:.1f}" '
                           f'width="{width:.1f}" height="{height}" fill="{colour}"/>')

    def to_svg(self) -> str:
        height = round(self.top + MARGIN)
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">',
            f'<rect width="{WIDTH}" height="{height}" fill="white"/>', *self.shapes, "</svg>\n"])


def draw_ratio(canvas: Canvas, left: float, entry: Entry, colour: str, bold: bool) -> None:
    def length(ratio: float) -> float:
        return UNIT * min(ratio, LARGEST_RATIO)

    if isinstance(entry, str):
        canvas.text(left, entry, FAINT)
        return
    canvas.text(left, f"{entry.value:.2f}", bold=bold)
    left += NUMBER
    canvas.box(left, length(entry.value), colour)
    canvas.box(left + UNIT, 1, INK, LINE)
    if entry.low and entry.high:
        canvas.box(left + length(entry.low), length(entry.high) - length(entry.low), INK, 2)


def draw_group(canvas: Canvas, title: str, lines: dict[str, dict[str, Entry]]) -> None:
    canvas.text(MARGIN, title, bold=True)
    canvas.advance()
    engines = [engine for engine in COLUMNS if any(engine in line for line in lines.values())]
    lefts = {engine: LEFT + index * PITCH for index, engine in enumerate(engines)}
    for engine, left in lefts.items():
        canvas.text(left, *COLUMNS[engine])
    for name, line in lines.items():
        is_mean = name in MEANS.values()
        canvas.advance(1.2 if is_mean else 1)
        canvas.text(MARGIN, "mean" if is_mean else name, bold=is_mean)
        for engine in filter(line.__contains__, engines):
            draw_ratio(canvas, lefts[engine], line[engine], COLUMNS[engine][1], is_mean)
    canvas.advance(1.8)


def group_of(line: str) -> Group:
    for group, mean in MEANS.items():
        if line == mean:
            return group
    workload = WORKLOADS.get(line.split()[0])
    return workload.group if workload else Group.GIVEN


def draw_ratios(canvas: Canvas, shared: Table, alone: Table) -> None:
    canvas.text(MARGIN, shared.title + ". Shorter is faster.", bold=True)
    canvas.advance(1.6)
    for group, title in TITLES.items():
        lines = {name: alone.rows.get(name, {}) | line for name, line in shared.rows.items()
                 if group_of(name) is group}
        if lines:
            draw_group(canvas, title, lines)
    canvas.text(MARGIN, f"Upright line: 1. Level line: the noise. Bars end at {LARGEST_RATIO}. A "
                "cold run is the JIT's first, of about a second, by the wall clock, with all its "
                "compiling.", FAINT)
    canvas.advance()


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
        draw_ratios(canvas, tables["ratio"], tables.get("alone", Table("")))
    elif "jit" in tables:
        draw_first_runs(canvas, tables["jit"])
    return canvas.to_svg()
