"""Runs guests on a cross build."""
import errno
import hashlib
from functools import cache
from pathlib import Path

from harness import BUILD, execute, level_flag, tool


@cache
def kernel_runs_x86_32():
    try:
        execute(BUILD / "x86-32/bin/pnacl-run", "--version").expect_success()
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        return False
    return True


class ThisMachine:
    """Like EmulatedMachine, for x86-32."""

    execute = staticmethod(execute)

    def folder_of(self, target):
        return BUILD / target

    def run_program(self, target, program, *arguments, **options):
        command = [self.folder_of(target) / program]
        if program.startswith("tests/"):  # cmocka is a shared library
            root = BUILD / "cross" / target
            command[:0] = [next(root.glob("**/ld-linux.so.2")), "--library-path",
                           f"{root}/lib/i386-linux-gnu:{root}/usr/lib/i386-linux-gnu"]
        return execute(*command, *arguments, **options)

    def run_image(self, target, image, options, arguments, stdin):
        return self.run_program(target, "bin/pnacl-run", *options, "--image", image, *arguments,
                                stdin=stdin)


class CrossRunner:
    """Like harness.Runner, but it always translates ahead, with this machine's own translator."""

    def __init__(self, machine, target, images):
        self.machine, self.target, self.images = machine, target, images

    def __call__(self, pexe, *arguments, options=(), level=None, stdin=b""):
        flags = ["-arch", self.target, level_flag(2 if level is None else level)]
        digest = hashlib.sha256(Path(pexe).read_bytes()).hexdigest()
        image = self.images / (digest + "".join(flags)) / Path(pexe).name
        if not image.exists():
            image.parent.mkdir(exist_ok=True)
            translation = tool("pnacl-translate", *flags, pexe, "-o", image)
            if translation.status != 0:
                return translation
        return self.machine.run_image(self.target, image, options, arguments, stdin)
