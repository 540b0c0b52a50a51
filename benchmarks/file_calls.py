"""Compare readdir, stat and open in a pexe with the same program built natively.

`make benchmark-files` builds what this needs. Each figure is the wall-clock time of one call in the
best of many short batches, from runs that take turns.
"""
import subprocess
import tempfile
from pathlib import Path

from .messages import BIN

PROGRAMS = BIN.parent / "benchmarks/file_calls"
RUNS = 3
ENTRIES = 2000
DEPTHS = 1, 8, 64


def seconds(command: list[str | Path], folder: str) -> float:
    return float(subprocess.check_output(command, cwd=folder))


def describe(name: str, call: str, path: str, goal: int, folder: str) -> str:
    native: list[str | Path] = [PROGRAMS / "native", call, path]
    guest: list[str | Path] = [BIN / "pnacl-run", "--dir", ".", "--image", PROGRAMS / "image",
                               call, path]
    runs = [(seconds(native, folder), seconds(guest, folder)) for _ in range(RUNS)]
    theirs, ours = (min(column) for column in zip(*runs))
    remark = f" (over {goal})" if ours > goal * theirs else ""
    return f"| {name} | {theirs * 1e6:.2f} | {ours * 1e6:.2f} | {ours / theirs:.1f}{remark} |"


def main() -> None:
    print("| Call | Native, µs | Pexe, µs | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "many").mkdir()
        for number in range(ENTRIES):
            Path(folder, "many", f"file-{number}").touch()
        print(describe(f"`readdir`, of {ENTRIES:,} entries", "readdir", "many", 2, folder))
        for call, name in ("stat", "`stat`"), ("open", "`open` and `close`"):
            for depth in DEPTHS:
                path = Path(folder, *(depth - 1) * ["folder"], "file")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
                print(describe(f"{name}, at depth {depth}", call, str(path.relative_to(folder)), 5,
                               folder), flush=True)


if __name__ == "__main__":
    main()
