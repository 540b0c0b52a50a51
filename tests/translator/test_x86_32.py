"""The machine code for x86-32. These tests only read it, so they run on any machine."""
from functools import cache

import pytest

from abi_guest import HERE, Guest, finalize_with_names
from abi_operations import FAMILIES
from abi_values import PASSABLE, SLOT_SIZE, Body
from cross.x87 import expect_no_x87
from harness import file_check
from image_code import disassemble, translate
from random_module import RandomModule

ATOMICS = """
    define internal i64 @atomics(ptr %place, i64 %value) {
      %loaded = call i64 @llvm.nacl.atomic.load.i64(ptr %place, i32 6)
      call void @llvm.nacl.atomic.store.i64(i64 %value, ptr %place, i32 4)
      call void @llvm.nacl.atomic.store.i64(i64 %loaded, ptr %place, i32 6)
      %old = call i64 @llvm.nacl.atomic.rmw.i64(i32 1, ptr %place, i64 %value, i32 6)
      %seen = call i64 @llvm.nacl.atomic.cmpxchg.i64(ptr %place, i64 %old, i64 5, i32 6, i32 6)
      ret i64 %seen
    }"""


def test_loads_fold_but_never_across_a_fence():
    source = HERE / "folded_loads.ll"
    pexe = finalize_with_names(source.read_text(), "folded_loads")
    code = disassemble(translate(pexe, "-arch", "x86-32"), "x86-32")
    file_check(source, "\n".join(line for name, body in code.items()
                                 for line in [f"{name}:", *body]))


@cache
def pexe_that_uses_every_operation():
    """It also passes and returns each type."""
    guest = Guest("used_operations", ATOMICS)
    for operations in FAMILIES.values():
        for operation in operations:
            body = Body()
            operands = [body.load(kind, "%operands", SLOT_SIZE * index)
                        for index, kind in enumerate(operation.operands)]
            body.store(operation.result, body.apply(operation, operands), "%results")
            guest.add_kernel(body)
    for kind in PASSABLE:
        body = Body()
        argument = body.load(kind, "%operands")
        body.store(kind, body.value(f"call {kind} @identity.{kind.suffix}({kind} {argument})"),
                   "%results")
        guest.add_kernel(body)
    return guest.pexe


def random_pexe():
    return RandomModule(seed=0, is_portable=True, function_count=2).guest.pexe


@pytest.mark.parametrize("pexe, flags", [
    (pexe_that_uses_every_operation, "-O0"),
    (pexe_that_uses_every_operation, "-O2"),
    (pexe_that_uses_every_operation, "-O2 -mcpu=skylake-avx512"),
    (random_pexe, "-O1"),
    (random_pexe, "-O3"),
])
def test_no_x87(pexe, flags):
    expect_no_x87(pexe(), *flags.split())


def test_nearby_accesses_share_a_mask():
    code = disassemble(translate(finalize_with_names("""
        define void @_start(i32 %base, i32 %word) {
          %index = and i32 %word, 255
          %before = add i32 %base, -8
          %after = add i32 %base, %index
          %first = inttoptr i32 %before to ptr
          %second = inttoptr i32 %after to ptr
          %value = load i8, ptr %first
          store i8 %value, ptr %second
          ret void
        }""", "nearby"), "-arch", "x86-32"), "x86-32")["_start"]
    assert sum(line.endswith(f", {2**30 - 1}") for line in code) == 1, code
