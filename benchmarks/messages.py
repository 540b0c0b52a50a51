#!/usr/bin/env python3
"""Measure Pepper messages through pnacl-run's pipes: many small ones, and long ones each way."""
import argparse
import base64
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("PNACL_BUILD", ROOT / "build")) / "bin"
MB, MIB = 10**6, 2**20


class Kind(NamedTuple):
    """A long message of this kind is its unit, many times over."""
    name: str
    unit: bytes
    is_buffer: bool = False

    def whole_size(self, size: int) -> int:
        return size - size % len(self.unit)

    def line(self, size: int) -> bytes:
        data = self.unit * (size // len(self.unit))
        if self.is_buffer:
            return b'{"$bytes":"%s"}\n' % base64.b64encode(data)
        return json.dumps(data.decode(), ensure_ascii=False).encode() + b"\n"


ASCII = Kind("ASCII string", b"The quick brown fox jumps over the lazy dog. ")
KINDS = [ASCII,
         Kind("string with escapes", b'She said "move the knight", and the game went on.\n'),
         Kind("Greek and Japanese string", "Καλημέρα κόσμε, こんにちは世界。".encode()),
         Kind("array buffer", bytes(range(256)), is_buffer=True)]


def build_module(folder: Path) -> Path:
    """Makes an image of the tests' module, unless the folder has it already."""
    pexe, image = folder / "pepper.pexe", folder / "pepper.image"
    if not image.exists():
        sources = sorted((ROOT / "tests/pepper/guest").glob("*.c"))
        subprocess.run([BIN / "pnacl-cc", "-O2", "-pthread", *sources, "-o", pexe], check=True)
        subprocess.run([BIN / "pnacl-translate", pexe, "-o", image], check=True)
    return image


def exchange(image: Path, sent: bytes, expected: bytes, *arguments: str) -> Any:
    """Runs the module between two pipes, checks its output, and returns the run's report."""
    files = [image.with_name(name) for name in ("sent", "expected", "report")]
    files[0].write_bytes(sent)
    files[1].write_bytes(expected)
    subprocess.run(["bash", "-o", "pipefail", "-c", 'cat "$1" | "${@:3}" | cmp - "$2"', "exchange",
                    *files[:2], BIN / "pnacl-run", "--report", files[2], "--image", image,
                    *arguments], check=True)
    return json.loads(files[2].read_text())


def string_seconds(folder: Path, size: int) -> float:
    """The processor time that one string of that size takes to go in and come out."""
    line = ASCII.line(size)
    return float(exchange(build_module(folder), line, line)["cpu_seconds"])


def measure_small(image: Path, count: int) -> None:
    print("| Small messages, sent back | Count | Round trips a second | CPU seconds "
          "| Resident MiB |\n|---|---|---|---|---|")
    for name, total, arguments in (("by the main thread", count // 10, []),
                                   ("by the main thread", count, []),
                                   ("by a handler's thread", count, ["handler"])):
        lines = b"".join(b'{"command":"add","values":[%d,0.5]}\n' % n for n in range(total))
        report = exchange(image, lines, lines, *arguments)
        print(f"| {name} | {total:,} | {total / report['wall_seconds']:,.0f} | "
              f"{report['cpu_seconds']:.2f} | {report['peak_resident_bytes'] / MIB:.1f} |")


def move_long(image: Path, kind: Kind, size: int, count: int) -> dict[str, Any]:
    """Gives a report for each direction. The module uses the bytes that it gets, or makes them."""
    size = kind.whole_size(size)
    lines = kind.line(size) * count
    return {"in": exchange(image, lines, b"%d\n" % size * count, "measure"),
            "out": exchange(image, kind.line(len(kind.unit)) * count, lines, "repeat", str(size))}


def measure_long(image: Path, size: int) -> None:
    print(f"| Long message | Way | MB/s, ten of {size // 10 // MB} MB "
          f"| MB/s, one of {size // MB} MB | CPU time a byte, long to short | Resident MiB |\n"
          "|---|---|---|---|---|---|")
    for kind in KINDS:
        shorter, longer = move_long(image, kind, size // 10, 10), move_long(image, kind, size, 1)
        for way in "in", "out":
            short, long = shorter[way], longer[way]
            print(f"| {kind.name} | {way} | {size / MB / short['wall_seconds']:,.0f} | "
                  f"{size / MB / long['wall_seconds']:,.0f} | "
                  f"{long['cpu_seconds'] / short['cpu_seconds']:.2f} | "
                  f"{long['peak_resident_bytes'] / MIB:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500_000, help="of small messages")
    parser.add_argument("--size", type=int, default=80, help="of the longest message, in MB")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        image = build_module(Path(folder))
        measure_small(image, options.count)
        print()
        measure_long(image, options.size * MB)


if __name__ == "__main__":
    main()
