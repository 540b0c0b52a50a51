"""Builds guests and runs the real programs on them."""
import hashlib
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PNACL_BUILD", ROOT / "build"))
BIN = BUILD / "bin"
LLVM_VERSION, LLVM_PREFIX = (BUILD / "llvm").read_text().split()
LLVM_BIN = Path(LLVM_PREFIX) / "bin"
CLANG = f"clang-{LLVM_VERSION}"
# The cross builds that guests run on, in place of this machine's own.
TARGETS = os.environ.get("PNACL_TARGETS", "").split()
PATIENCE = 300  # seconds; it only keeps a hang from stalling the suite


@dataclass
class Result:
    status: int
    stdout: bytes
    stderr: str

    @property
    def text(self):
        return self.stdout.decode(errors="replace")

    def expect_success(self):
        assert self.status == 0, f"status {self.status}\n{self.stderr}{self.text[-2000:]}"
        return self


def execute(*command, stdin=b"", **options):
    done = subprocess.run([str(word) for word in command], input=stdin, capture_output=True,
                          timeout=PATIENCE, **options)
    return Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))


def tool(name, *arguments, **options):
    """Runs one of our programs."""
    return execute(BIN / name, *arguments, **options)


def finalize(text, name="guest"):
    """Makes a pexe in the current folder from ABI-shaped LLVM assembly."""
    Path(f"{name}.ll").write_text(text)
    tool("pnacl-finalize", f"{name}.ll", "-o", f"{name}.pexe").expect_success()
    return Path(f"{name}.pexe").resolve()


def compile_c(source, *flags, name="guest"):
    """Makes a pexe in the current folder from a C file's path, or from C text."""
    if isinstance(source, str):
        Path(f"{name}.c").write_text(source)
        source = f"{name}.c"
    tool("pnacl-cc", "-O2", source, *flags, "-o", f"{name}.pexe").expect_success()
    return Path(f"{name}.pexe").resolve()


def file_check(patterns, text, *options):
    """Checks `text` against the CHECK lines in the file `patterns`."""
    execute(LLVM_BIN / "FileCheck", *options, patterns, stdin=text.encode()).expect_success()


def is_32_bit(target):
    """Such a target has 1 GiB for a guest, and no baseline compiler."""
    return target in ("x86-32", "armv7")


def level_flag(level):
    """For pnacl-translate. A level is a number, or "baseline"."""
    return "--baseline" if level == "baseline" else f"-O{level}"


class Runner:
    """Runs guests on this machine. With `level`, it translates ahead at that level."""

    target = None  # a runner in cross/ names its own
    images = {}  # each is made once, in the folder of the first test that wants it

    def translate(self, pexe, level):
        digest = hashlib.sha256(Path(pexe).read_bytes()).hexdigest()[:12]
        name = f"{Path(pexe).stem}.{digest}.O{level}.image"
        if name not in self.images or not self.images[name].exists():
            tool("pnacl-translate", level_flag(level), pexe, "-o", name).expect_success()
            self.images[name] = Path(name).resolve()
        return self.images[name]

    def __call__(self, pexe, *arguments, options=(), level=None, stdin=b""):
        if level is not None:
            pexe, options = self.translate(pexe, level), [*options, "--image"]
        return tool("pnacl-run", *options, pexe, *arguments, stdin=stdin)
