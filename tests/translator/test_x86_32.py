"""The machine code for x86-32. These tests only read it, so they run on any machine."""
import re
from functools import cache

import pytest

from abi_guest import HERE, Guest, finalize_with_names
from abi_operations import FAMILIES
from abi_values import PASSABLE, SLOT_SIZE, Body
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
def test_no_x87_mmx_or_gs(pexe, flags):
    """Assembly also has the adapters and packers. Only the x87's mnemonics begin with an f."""
    assembly = translate(pexe(), "-arch", "x86-32", "-S", *flags.split()).decode()
    assert "%xmm" in assembly and "%fs:" in assembly
    assert re.findall(r"^\t(?:f|\w.*%(?:st|mm\d|gs)).*", assembly, re.M) == []
    # Any other function of the C library might return a float on the x87's stack.
    called = set(re.findall(r"^\t(?:calll|jmp)\t(?!f\d|support_)(\w+)", assembly, re.M))
    assert called <= {"memcpy", "memmove", "memset",
                      "__divdi3", "__udivdi3", "__moddi3", "__umoddi3"}
