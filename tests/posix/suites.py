"""Runs the Open POSIX Test Suite, or libc++'s tests of <filesystem>, as pexes and natively.

Linking a pexe costs far more than compiling a small test. So all tests go into one pexe, whose
first argument names the one to run; a test that fails there gets a second try by itself. Verdicts
are kept, and a later run repeats only the failures.
"""
import argparse
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
PASSED = "passed"
PATIENCE = 90  # seconds; some tests sleep for most of a minute
SLEEPERS = 24  # tests that run at once
# Root would never be refused a file, and could do harm.
ORDINARY_USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
LIBRARY_NAMES = "_ZNSt*,_ZNKSt*,_ZSt*,_ZT?NSt*,__clang_call_terminate"


class OpenPosix:
    goal = 0.95
    driver = "pnacl-cc"
    topics = (r"pthread_\w+|sig\w+|raise|kill|killpg|clock\w*|nanosleep|timer_\w+|time|sem_\w+"
              r"|mmap|munmap|m(un)?lock(all)?|shm_\w+")
    # The last two aim at other processes, and at the machine's own clock.
    out_of_scope = (r"\b(fork|execl|system)\s*\(|\b(kill|killpg|sigqueue)\s*\(\s*-?\d"
                    r"|\b(clock_settime|settimeofday)\s*\(")

    def __init__(self, options):
        self.top = options.sources / "conformance/interfaces"
        self.flags = ["-std=gnu99", "-D_GNU_SOURCE", "-Wno-everything",
                      "-Werror=implicit-function-declaration", f"-I{options.sources}/include"]
        self.native_libraries = ["-pthread"]
        self.guest_extras = []
        self.common_headers = []

    def tests(self):
        return [path for path in self.top.glob("*/[0-9]*-[0-9]*.c")
                if re.fullmatch(self.topics, path.parent.name)]


class Filesystems:
    goal = 0.98
    driver = "pnacl-c++"
    out_of_scope = r"// (REQUIRES: .*(windows|hardening)|UNSUPPORTED: .*c\+\+20)"

    def __init__(self, options):
        self.top = options.sources / "std/input.output/filesystems"
        self.flags = ["-std=c++20", "-w", f"-I{options.sources}/support"]
        self.native_libraries = options.native_libraries
        self.guest_extras = [HERE / "suites/shell_commands.cc"]
        self.common_headers = ["algorithm", "chrono", "filesystem", "fstream", "ranges", "sstream",
                               "string", "system_error", "vector"]

    def tests(self):
        return [path for path in self.top.rglob("*.pass.cpp") if ".compile." not in path.name]


SUITES = {"open-posix": OpenPosix, "filesystems": Filesystems}


def attempt(step, command, **options):
    """Returns None, or a line that says how the command failed."""
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                 stdout=log, stderr=log, start_new_session=True, **options)
        try:
            ending = child.wait(PATIENCE if step == "running" else None)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            ending = "no end"
        log.seek(0)
        lines = log.read().decode(errors="replace").strip().splitlines() or [""]
    reason = next((line for line in lines if re.search("error|Assertion|FAIL", line)), lines[-1])
    return None if ending == 0 else f"{step} gave {ending}: {reason[-200:]}"


class Trial:
    def __init__(self, options, public):
        self.options, self.suite = options, SUITES[options.suite](options)
        self.public = public
        public.chmod(0o755)
        for program in "pnacl-run", "../libexec/pnacl/pnacl-sandbox":
            shutil.copy(options.bin / program, public)
        self.compiler = [options.bin / self.suite.driver, *self.suite.flags]
        self.native_compiler = [*options.clang, *self.suite.flags]
        self.builders = ThreadPoolExecutor(options.jobs)

    def name_of(self, test):
        return str(test.relative_to(self.suite.top))

    def file_of(self, kind, test):
        path = self.options.work / kind / self.name_of(test)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def verdict(self, kind, test):
        record = self.file_of(kind, test)
        return record.read_text() if record.exists() else None

    def judge_all(self, kind, judge, tests):
        with ThreadPoolExecutor(SLEEPERS) as pool:
            for test, problem in zip(tests, pool.map(judge, tests)):
                self.file_of(kind, test).write_text(problem or PASSED)

    def build(self, command):
        return self.builders.submit(attempt, "building", command).result()

    def precompile(self, kind, compiler):
        """Reading the library's headers is most of the work of compiling a C++ test."""
        if self.suite.common_headers:
            header = self.options.work / "common.h"
            header.write_text("".join(f"#include <{name}>\n" for name in self.suite.common_headers))
            if problem := self.build([*compiler, "-fpch-instantiate-templates", "-x", "c++-header",
                                      "-c", header, "-o", self.options.work / f"{kind}.pch"]):
                sys.exit(problem)

    def own_flags(self, kind, test):
        text = test.read_text(errors="replace")
        flags = " ".join(re.findall(r"// ADDITIONAL_COMPILE_FLAGS: (.*)", text)).split()
        if flags or kind is None or not self.suite.common_headers:
            return flags
        return ["-include-pch", self.options.work / f"{kind}.pch"]

    def run_natively(self, test):
        with tempfile.TemporaryDirectory() as folder:
            os.chmod(folder, 0o777)
            return (self.build([*self.native_compiler, *self.own_flags("native", test), test,
                                *self.suite.native_libraries, "-o", f"{folder}/test"])
                    or attempt("running", ["./test"], cwd=folder, **ORDINARY_USER))

    def translate(self, pexe):
        """The image goes where an ordinary user can read it."""
        image = Path(tempfile.mkdtemp(dir=self.public), "image")
        image.parent.chmod(0o755)
        translator = self.options.bin / "pnacl-translate"
        problem = self.build([translator, "--baseline", pexe, "-o", image])
        if problem:
            sys.exit(problem)
        image.chmod(0o644)
        return image

    def run_guest(self, image, *arguments):
        return attempt("running", [self.public / "pnacl-run", "--tmp", "--cwd", "/tmp", "--image",
                                   image, *arguments],
                       cwd="/", env={"PNACL_HELPER_DIR": self.public}, **ORDINARY_USER)

    def compile_for_bundle(self, test, symbol):
        """Only the test's main, under a new name, and the library's templates stay visible."""
        product = self.file_of("objects", test).with_suffix(".o")
        command = [*self.compiler, *self.own_flags("pexe", test), "-c", test, "-o", product]
        rename = ["-Dmain=" + symbol] if test.suffix == ".c" else [
            f'-Dmain(...)={symbol}(int, char **) __asm__("{symbol}"); int {symbol}(__VA_ARGS__)']
        return (self.build([*command, *rename])
                or self.build([self.options.llvm / "opt", "-passes=internalize", product, "-o",
                               product, f"-internalize-public-api-list={symbol},{LIBRARY_NAMES}"]))

    def make_bundle(self, tests):
        """Returns the image, and the number in it of each test that compiles."""
        work = self.options.work
        self.precompile("pexe", self.compiler)
        with ThreadPoolExecutor(self.options.jobs) as pool:
            problems = list(pool.map(self.compile_for_bundle, tests,
                                     (f"test_{number}" for number in range(len(tests)))))
        numbers = {test: number for number, test in enumerate(tests) if not problems[number]}
        (work / "bundle.c").write_text(
            "#include <stdlib.h>\n" +
            "".join(f"int test_{number}(int, char **);\n" for number in numbers.values()) +
            "int main(int count, char **words) {\nint number = atoi(words[1]);\nwords[1] = 0;\n" +
            "".join(f"if (number == {number}) return test_{number}(1, words);\n"
                    for number in numbers.values()) + "return 2; }\n")
        objects = [self.file_of("objects", test).with_suffix(".o") for test in numbers]
        for command in ([self.options.bin / "pnacl-cc", "-c", work / "bundle.c", "-o",
                         work / "bundle.o"],
                        [*self.compiler, work / "bundle.o", *objects, *self.suite.guest_extras,
                         "-o", work / "bundle.pexe"]):
            if problem := self.build(command):
                sys.exit(problem)
        return self.translate(work / "bundle.pexe"), numbers

    def run_alone(self, test):
        with tempfile.TemporaryDirectory() as folder:
            pexe = f"{folder}/test.pexe"
            return (self.build([*self.compiler, *self.own_flags(None, test), test,
                                *self.suite.guest_extras, "-o", pexe])
                    or self.run_guest(self.translate(pexe)))

    def run(self, tests):
        def failing():
            return [test for test in counted if self.verdict("pexe", test) != PASSED]

        if new := [test for test in tests if not self.verdict("native", test)]:
            self.precompile("native", self.native_compiler)
            self.judge_all("native", self.run_natively, new)
        counted = [test for test in tests if self.verdict("native", test) == PASSED]
        if new := [test for test in counted if not self.verdict("pexe", test)]:
            image, numbers = self.make_bundle(new)
            self.judge_all("pexe", lambda test: self.run_guest(image, numbers[test]), list(numbers))
        self.judge_all("pexe", self.run_alone, failing())
        return counted, failing()


def read_exclusions(suite):
    """Each line has a pattern for tests' names, and then the reason."""
    lines = (HERE / f"suites/{suite}.exclusions").read_text().splitlines()
    return [line.split()[0] for line in lines if line.strip() and not line.startswith("#")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    for folder in "sources", "bin", "llvm", "work":
        parser.add_argument(f"--{folder}", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--clang", required=True, type=str.split,
                        help="the native compiler, and its flags")
    parser.add_argument("--native-libraries", type=str.split, default=[])
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", help="a regular expression for the tests' names")
    options = parser.parse_args()

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    public = tempfile.TemporaryDirectory()
    trial = Trial(options, Path(public.name))
    found = sorted(test for test in trial.suite.tests()
                   if re.search(options.only, trial.name_of(test)))
    tests = [test for test in found
             if not re.search(trial.suite.out_of_scope, test.read_text(errors="replace"))]
    counted, failed = trial.run(tests)
    exclusions = read_exclusions(options.suite)
    unexplained = [test for test in failed if not any(
        re.fullmatch(pattern, trial.name_of(test)) for pattern in exclusions)]
    for test in unexplained:
        print(f"{trial.name_of(test)}: {trial.verdict('pexe', test)}")
    passed = len(counted) - len(failed)
    # Excluded tests count against the goal too: the list only explains them.
    print(f"{passed} of {len(counted)} pass ({passed / max(len(counted), 1):.2%}); "
          f"{len(failed) - len(unexplained)} excluded, {len(unexplained)} unexplained; "
          f"{len(tests) - len(counted)} more fail natively, "
          f"and {len(found) - len(tests)} are out of scope")
    return 0 if counted and not unexplained and passed >= trial.suite.goal * len(counted) else 1


if __name__ == "__main__":
    sys.exit(main())
