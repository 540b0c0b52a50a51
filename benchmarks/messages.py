#!/usr/bin/env python3
"""Measure Pepper messages through pnacl-run, with a module that sends each one back."""
import argparse
import base64
import filecmp
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterable

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("PNACL_BUILD", ROOT / "build")) / "bin"
MIB = 2**20


def build_module(folder: Path) -> Path:
    pexe, image = folder / "echo.pexe", folder / "echo.image"
    sources = sorted((ROOT / "tests/pepper/guest").glob("*.c"))
    subprocess.run([BIN / "pnacl-cc", "-O2", "-pthread", *sources, "-o", pexe], check=True)
    subprocess.run([BIN / "pnacl-translate", pexe, "-o", image], check=True)
    return image


def echo(image: Path, pieces: Iterable[bytes], *arguments: str) -> Any:
    """Checks that the input comes back through a pipe, and returns the run's report."""
    sent, received, report = (image.with_name(name) for name in ("sent", "received", "report"))
    with sent.open("wb") as file:
        file.writelines(pieces)
    subprocess.run(["bash", "-o", "pipefail", "-c", 'cat "$1" | "${@:3}" | cat >"$2"', "echo",
                    sent, received, BIN / "pnacl-run", "--report", report, "--image", image,
                    *arguments], check=True)
    if not filecmp.cmp(sent, received, shallow=False):
        sys.exit("the replies differ from the messages")
    return json.loads(report.read_text())


def small_messages(count: int) -> Iterable[bytes]:
    return (b'{"command":"add","values":[%d,0.5]}\n' % number for number in range(count))


def buffer_message(size: int) -> Iterable[bytes]:
    yield b'{"$bytes":"'
    for start in range(0, size, 3 * MIB):
        yield base64.b64encode(os.urandom(min(3 * MIB, size - start)))
    yield b'"}\n'


def show(name: str, count: int, report: Any) -> None:
    print(f"| {name} | {count:,} | {report['wall_seconds']:.2f} | {report['cpu_seconds']:.2f} | "
          f"{count / report['wall_seconds']:,.0f} | {report['peak_memory_bytes'] / MIB:.1f} | "
          f"{report['peak_resident_bytes'] / MIB:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000, help="of small messages")
    count = parser.parse_args().count
    with tempfile.TemporaryDirectory() as folder:
        image = build_module(Path(folder))
        print("| Messages | Count | Seconds | CPU seconds | Round trips a second | Counted MiB "
              "| Resident MiB |\n|---|---|---|---|---|---|---|")
        show("small", count // 100, echo(image, small_messages(count // 100)))
        show("small", count, echo(image, small_messages(count)))
        show("small, to a handler's thread", count, echo(image, small_messages(count), "handler"))
        show("a 64 MiB buffer", 1, echo(image, buffer_message(64 * MIB)))


if __name__ == "__main__":
    main()
