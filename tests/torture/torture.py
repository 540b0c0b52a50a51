"""Runs one of GCC's test suites as pexes, against its native build with clang."""
import argparse
import re
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

PASSED = "passed"
PATIENCE = 120  # seconds


@dataclass
class Suite:
    patterns: list
    marker: str  # in the text of each test that is meant to be run
    goal: float
    driver: str
    flags: list  # the tests are old code, some of which clang refuses by default


SUITES = {
    "execute": Suite(
        ["gcc.c-torture/execute/*.c", "gcc.c-torture/execute/ieee/*.c"], "", 0.99,
        "pnacl-cc",
        ["-Wno-implicit-int", "-Wno-implicit-function-declaration", "-Wno-int-conversion",
         "-Wno-incompatible-pointer-types", "-Wno-return-type"]),
    "exceptions": Suite(
        ["g++.dg/eh/*.C", "g++.old-deja/g++.eh/*.C"], "dg-do run", 0.95,
        "pnacl-c++", ["-std=gnu++14"]),
}


def own_arguments(source):
    """The language options and other sources that a test asks for on every target."""
    text = source.read_text(errors="replace")
    directives = re.findall(r'dg-(?:additional-)?options\s+\{?\s*"([^"]*)"\s*\}', text)
    wanted = r"-std=.*|-f(wrapv|gnu89-inline|no-strict-\w+|no-builtin.*|signed-char|common)"
    flags = [flag for flags in directives for flag in flags.split() if re.fullmatch(wanted, flag)]
    if "dg-do run { target { ! c++11 } }" in text:
        flags.append("-std=gnu++98")
    return [*flags, *map(source.with_name, re.findall(r'dg-additional-sources "(.*)"', text))]


def attempt(step, command, folder):
    """Returns None, or a line that says how the command failed."""
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode == 0:
        return None
    lines = done.stderr.decode(errors="replace").splitlines() or [""]
    reason = next((line for line in lines if "error" in line), lines[0])
    return f"{step} gave {done.returncode}: {reason[-200:]}"


class Trial:
    def __init__(self, options, level):
        self.options, self.level = options, level
        self.suite = SUITES[options.suite]

    def build_and_run(self, name, compiler, runner):
        source = self.options.sources / name
        command = [*compiler, self.level, "-w", *self.suite.flags, *own_arguments(source), source,
                   "-lm", "-o", "test"]
        with tempfile.TemporaryDirectory() as folder:
            return (attempt("compiling", command, folder)
                    or attempt("running", ["timeout", str(PATIENCE), *runner, "./test"], folder)
                    or PASSED)

    def passes_natively(self, name):
        record = self.options.work / f"native{self.level}" / name
        if not record.exists():
            record.parent.mkdir(parents=True, exist_ok=True)
            record.write_text(self.build_and_run(name, self.options.clang, []))
        return record.read_text() == PASSED

    def judge(self, name):
        """Returns the pexe's verdict, or None if the test does not count."""
        if not self.passes_natively(name):
            return None
        programs = self.options.bin
        return self.build_and_run(name, [programs / self.suite.driver, *self.options.flags],
                                  [programs / "pnacl-run", "--no-cache", "--dir", ".:/tmp"])

    def run(self, names, exclusions):
        """Excluded tests count against the goal too: the list only explains them."""
        counted = passed = unexplained = 0
        with ThreadPoolExecutor(self.options.jobs) as pool:
            for name, result in zip(names, pool.map(self.judge, names)):
                counted += result is not None
                passed += result == PASSED
                if result not in (None, PASSED) and name not in exclusions:
                    unexplained += 1
                    print(f"{name} {self.level}: {result}", flush=True)
        print(f"{self.level}: {passed} of {counted} pass ({passed / max(counted, 1):.2%}); "
              f"{counted - passed - unexplained} excluded, {unexplained} unexplained; "
              f"{len(names) - counted} more fail natively", flush=True)
        return unexplained == 0 and passed >= self.suite.goal * counted


def find_tests(options):
    suite = SUITES[options.suite]
    return sorted(str(path.relative_to(options.sources))
                  for pattern in suite.patterns for path in options.sources.glob(pattern)
                  if suite.marker in path.read_text(errors="replace")
                  and re.search(options.only, str(path)))


def read_exclusions(suite):
    lines = Path(__file__).with_name(f"{suite}_exclusions.txt").read_text().splitlines()
    return {line.split()[0] for line in lines if line.strip() and not line.startswith("#")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    for folder in "sources", "bin", "work":
        parser.add_argument(f"--{folder}", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--clang", required=True, type=str.split,
                        help="the native compiler, and its flags")
    parser.add_argument("-O", dest="levels", action="append", help="default: 0 and 2")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", help="a regular expression for the tests' paths")
    parser.add_argument("--flags", type=str.split, default=[], help="more, for our compiler")
    options = parser.parse_args()

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    names = find_tests(options)
    if not names:
        parser.error(f"there are no such tests in {options.sources}")
    exclusions = read_exclusions(options.suite)
    results = [Trial(options, f"-O{level}").run(names, exclusions)
               for level in options.levels or "02"]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
