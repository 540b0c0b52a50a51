"""Tables of estimates, as Markdown and as JSON."""
import math
from dataclasses import asdict, dataclass, field

from .estimates import Estimate

Entry = Estimate | str


@dataclass
class Table:
    title: str
    rows: dict[str, dict[str, Entry]] = field(default_factory=dict)
    note: str = ""

    def put(self, row: str, column: str, entry: Entry) -> None:
        self.rows.setdefault(row, {})[column] = entry

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows.values() for column in row))

    def to_json(self) -> dict[str, object]:
        rows = {name: {column: entry if isinstance(entry, str) else asdict(entry)
                       for column, entry in row.items()} for name, row in self.rows.items()}
        return {"title": self.title, "note": self.note, "rows": rows}

    def to_markdown(self) -> str:
        lines = [["", *self.columns]]
        lines += [[name, *(format_entry(row.get(column, "")) for column in self.columns)]
                  for name, row in self.rows.items()]
        widths = [max(map(len, column)) for column in zip(*lines)]
        lines.insert(1, ["-" * width for width in widths])
        body = "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)
        return f"### {self.title}\n\n{body}" + (f"\n{self.note}\n" if self.note else "")


def format_number(number: float) -> str:
    """At least three significant digits, with no exponent."""
    magnitude = math.floor(math.log10(abs(number))) if number else 2
    return f"{number:.{max(0, 2 - magnitude)}f}"


def format_entry(entry: Entry) -> str:
    if isinstance(entry, str):
        return entry
    if not entry.low or not entry.high:
        return format_number(entry.value)
    spread = max(entry.high / entry.value, entry.value / entry.low) - 1
    return f"{format_number(entry.value)} ±{spread:.0%}"
