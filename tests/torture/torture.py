"""Runs GCC's gcc.c-torture/execute tests as pexes, against their native builds with clang.

Each verdict is kept in the work folder, so a second run tries only what failed.
"""
import argparse
import random
import re
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GOAL = 0.99
PASSED = "passed"
EXCLUSIONS = Path(__file__).with_name("exclusions.txt")
# The tests are old C, some of which clang refuses by default.
FLAGS = ["-w", "-Wno-implicit-int", "-Wno-implicit-function-declaration", "-Wno-int-conversion",
         "-Wno-incompatible-pointer-types", "-Wno-return-type"]
PATIENCE = 120  # seconds


def own_flags(source):
    """The language options that a test asks for on every target."""
    directives = re.findall(r'dg-(?:additional-)?options\s+\{?\s*"([^"]*)"\s*\}',
                            source.read_text(errors="replace"))
    wanted = r"-std=.*|-f(wrapv|gnu89-inline|no-strict-\w+|no-builtin.*|signed-char|common)"
    return [flag for flags in directives for flag in flags.split() if re.fullmatch(wanted, flag)]


def attempt(step, command, folder):
    """Returns None, or a line that says how the command failed."""
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode == 0:
        return None
    lines = done.stderr.decode(errors="replace").splitlines() or [""]
    reason = next((line for line in lines if "error" in line), lines[0])
    return f"{step} gave {done.returncode}: {reason[-200:]}"


class Suite:
    def __init__(self, options):
        self.options = options

    def build_and_run(self, kind, name, level):
        source = self.options.sources / name
        compiler, runner = ["clang-19"], ["timeout", str(PATIENCE)]
        if kind == "pexe":
            compiler = [self.options.bin / "pnacl-cc"]
            runner += [self.options.bin / "pnacl-run", "--no-cache", "--dir", ".:/tmp"]
        command = [*compiler, level, *FLAGS, *own_flags(source), source, "-lm", "-o", "test"]
        with tempfile.TemporaryDirectory() as folder:
            return (attempt("compiling", command, folder)
                    or attempt("running", [*runner, "./test"], folder) or PASSED)

    def verdict(self, kind, name, level):
        record = self.options.work / f"{kind}{level}" / name
        if record.exists() and (kind == "native" or record.read_text() == PASSED):
            return record.read_text()
        result = self.build_and_run(kind, name, level)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(result)
        return result

    def judge(self, name, level):
        """Returns the pexe's verdict, or None if the test does not count."""
        def passes_natively():
            return self.verdict("native", name, level) == PASSED
        if not self.options.quick and not passes_natively():
            return None
        result = self.verdict("pexe", name, level)
        return result if result == PASSED or passes_natively() else None

    def run_level(self, names, level, exclusions):
        """Excluded tests count against the goal too: the list only explains them."""
        counted = passed = unexplained = 0
        with ThreadPoolExecutor(self.options.jobs) as pool:
            for name, result in zip(names, pool.map(lambda name: self.judge(name, level), names)):
                counted += result is not None
                passed += result == PASSED
                if result not in (None, PASSED) and name not in exclusions:
                    unexplained += 1
                    print(f"{name} {level}: {result}", flush=True)
        print(f"{level}: {passed} of {counted} pass ({passed / max(counted, 1):.2%}); "
              f"{counted - passed - unexplained} excluded, {unexplained} unexplained; "
              f"{len(names) - counted} more fail natively", flush=True)
        return unexplained == 0 and passed >= GOAL * counted


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in "sources", "bin", "work":
        parser.add_argument(f"--{folder}", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("-O", dest="levels", action="append", help="default: 0 and 2")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--sample", type=int, help="only this many tests, always the same ones")
    parser.add_argument("--quick", action="store_true",
                        help="build natively only what fails as a pexe, and count all that pass")
    parser.add_argument("names", nargs="*", help="default: all")
    options = parser.parse_args()

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    names = options.names or sorted(str(path.relative_to(options.sources))
                                    for pattern in ("*.c", "ieee/*.c")
                                    for path in options.sources.glob(pattern))
    if not names:
        parser.error(f"there are no tests in {options.sources}")
    if options.sample:
        names = sorted(random.Random(0).sample(names, min(options.sample, len(names))))
    exclusions = {line.split()[0] for line in EXCLUSIONS.read_text().splitlines()
                  if line.strip() and not line.startswith("#")}
    suite = Suite(options)
    results = [suite.run_level(names, f"-O{level}", exclusions) for level in options.levels or "02"]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
