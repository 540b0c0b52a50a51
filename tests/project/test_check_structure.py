"""Each check of scripts/check-structure passes a good tree, and fails a bad one."""
from pathlib import Path

import pytest

from harness import ROOT, execute

GOOD_TREE = {
    "base/text.h": "",
    "base/text.c": "void trim(void) {}",
    "pexe/module.h": '#include "base/text.h"',
    "runtime/pnacl.h": "",
    "runtime/api.h": "",
    "runtime/module/cache.h": "",
    "runtime/instance/instance.h": '#include "runtime/module/cache.h"',
    "translator/frame.h": '#include "pexe/module.h"',
    "translator/llvm/machine.h": '#include <llvm-c/Core.h>\n#include "translator/frame.h"',
    "programs/pnacl-run/command.h": '#include "runtime/pnacl.h"',
}


def calling(caller, callee):
    return f"void {callee}(void); void {caller}(void) {{ {callee}(); }}"


def check(changes):
    for name, text in (GOOD_TREE | changes).items():
        path, product = Path(name), Path("build", name).with_suffix(".o")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
        if path.suffix == ".c":
            product.parent.mkdir(parents=True, exist_ok=True)
            execute("cc", "-c", path, "-o", product).expect_success()
    return execute(ROOT / "scripts/check-structure", "build")


@pytest.mark.parametrize("changes", [
    {},
    {"sandbox/a.c": calling("a", "b"), "sandbox/b.c": calling("b", "trim")},
    {"pexe/read_a.c": calling("a", "b"), "pexe/read_b.c": calling("b", "a")},
])
def test_a_good_tree_passes(changes):
    check(changes).expect_success()


@pytest.mark.parametrize("changes, complaint", [
    ({"base/text.h": '#include "pexe/module.h"'}, "base/ may not include pexe/module.h"),
    ({"base/text.h": '#include "../pexe/module.h"'}, "base/ may not include pexe/module.h"),
    ({"runtime/module/cache.h": '#include "runtime/instance/instance.h"'}, "module/ may not"),
    ({"translator/baseline/a.h": '#include "translator/llvm/machine.h"'}, "may not include"),
    ({"programs/pnacl-run/command.h": '#include "runtime/api.h"'}, "may not include runtime/api.h"),
    ({"image/write.h": "#include <llvm-c/Core.h>"}, "image/ may not see LLVM"),
    ({"pexe/module.h": "#include <llvm-c/Core.h>"}, "includes pexe/module.h > llvm-c/Core.h"),
    ({"novel/a.h": ""}, "no row in the table"),
    ({"irt/a.c": calling("a", "b"), "irt/b.c": calling("b", "a")}, "irt/b.c calls a in irt/a.c"),
    ({"irt/a.c": calling("a", "b"), "irt/b.c": calling("b", "c"), "irt/c.c": calling("c", "a")},
     "3 files call each other"),
    ({"pexe/read_a.c": calling("a", "b"), "pexe/write.c": calling("b", "a")}, "2 files call"),
])
def test_a_bad_tree_fails(changes, complaint):
    result = check(changes)
    assert result.status == 1 and complaint in result.stderr, result.stderr
