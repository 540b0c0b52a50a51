"""Builds programs from Debian's sources with their own build files."""
import os

from harness import BIN, ROOT, execute

PNACL_CC = BIN / "pnacl-cc"


def build(package, folder, *commands):
    execute(ROOT / "scripts/debian-source", package, folder).expect_success()
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith("MAKE")}
    for command in commands:
        execute(*command, cwd=folder, env=environment).expect_success()
    return folder
