#!/usr/bin/env python3
"""Measure Pepper messages through pnacl-run's streams: many small ones, and long ones each way."""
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


def exchange(image: Path, sent: bytes, expected: bytes, *arguments: str, times: int = 1,
             uses_pipes: bool = True) -> Any:
    """Runs the module between two pipes or two files, checks its output, and returns its report."""
    folder = image.parent
    (folder / "sent").write_bytes(sent * times)
    (folder / "expected").write_bytes(expected * times)
    script = ('cat sent | "$@" | cmp - expected' if uses_pipes else
              '"$@" <sent >received && cmp received expected && rm received')
    subprocess.run(["bash", "-o", "pipefail", "-c", script, "exchange", BIN.resolve() / "pnacl-run",
                    "--report", "report", "--image", image.name, *arguments],
                   cwd=folder, check=True)
    return json.loads((folder / "report").read_text())


def string_seconds(folder: Path, size: int) -> float:
    """The processor time that one string of that size takes to go in and come out."""
    line = ASCII.line(size)
    return float(exchange(build_module(folder), line, line)["cpu_seconds"])


def measure_small(image: Path, count: int) -> None:
    print("| Small messages, sent back | Count | Round trips a second | CPU seconds "
          "| Resident MiB |\n|---|---|---|---|---|")
    rows: list[tuple[str, int, list[str]]] = [("by the main thread", count // 10, []),
                                              ("by the main thread", count, []),
                                              ("by a handler's thread", count, ["handler"])]
    for name, total, arguments in rows:
        lines = b"".join(b'{"command":"add","values":[%d,0.5]}\n' % n for n in range(total))
        report = exchange(image, lines, lines, *arguments)
        print(f"| {name} | {total:,} | {total / report['wall_seconds']:,.0f} | "
              f"{report['cpu_seconds']:.2f} | {report['peak_resident_bytes'] / MIB:.1f} |")


def move_long(image: Path, kind: Kind, size: int, times: int, uses_pipes: bool) -> dict[str, Any]:
    """Gives a report for each way. Going in, the module maps the bytes and answers with their
    count. Coming out, it makes each message from bytes that it keeps."""
    size = kind.whole_size(size)
    line, unit = kind.line(size), kind.line(len(kind.unit))
    return {"in": exchange(image, line, b"%d\n" % size, "measure", times=times,
                           uses_pipes=uses_pipes),
            "out": exchange(image, unit, line, "repeat", str(size), times=times,
                            uses_pipes=uses_pipes)}


def measure_long(image: Path, size: int) -> None:
    """Through pipes, much of the time goes in waking `cat` and `cmp` for each 64 KiB."""
    print(f"| Long messages, MB/s | Way | Files, 30 of {size / 10 / MB:g} MB "
          f"| Files, 3 of {size / MB:g} MB | Pipes, 3 of {size / MB:g} MB | Resident MiB |\n"
          "|---|---|---|---|---|---|")
    for kind in KINDS:
        runs = [move_long(image, kind, size // 10, 30, uses_pipes=False),
                move_long(image, kind, size, 3, uses_pipes=False),
                move_long(image, kind, size, 3, uses_pipes=True)]
        for way in "in", "out":
            rates = [f"{3 * size / MB / run[way]['wall_seconds']:,.0f}" for run in runs]
            print(f"| {kind.name} | {way} | {' | '.join(rates)} | "
                  f"{runs[1][way]['peak_resident_bytes'] / MIB:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500_000, help="of small messages")
    parser.add_argument("--size", type=int, default=50, help="of the longest message, in MB")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        image = build_module(Path(folder))
        measure_small(image, options.count)
        print()
        measure_long(image, options.size * MB)


if __name__ == "__main__":
    main()
