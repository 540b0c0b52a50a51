"""What pnacl-translate writes: the same image each time, text, and code for a chosen processor."""
import re
from functools import cache

import pytest

from abi_guest import Guest, Request, finalize_with_names
from abi_operations import FAMILIES
from abi_values import I32, Body
from harness import LLVM_BIN, execute, tool
from image_code import TARGETS, code_of, disassemble, translate, unit_offsets
from random_module import RandomModule

each_target = pytest.mark.parametrize("arch", TARGETS)


@cache
def varied_pexe():
    return RandomModule(seed=0, is_portable=True, function_count=5).guest.pexe


@cache
def small_pexe():
    return finalize_with_names("""
        define void @_start(ptr %place) {
          %value = load <4 x float>, ptr %place
          %square = fmul <4 x float> %value, %value
          %sum = fadd <4 x float> %square, %value
          store <4 x float> %sum, ptr %place
          ret void
        }""", "small")


@each_target
def test_image_depends_only_on_the_input(arch):
    """Each loader links at another address, and its threads finish in any order."""
    first, *others = (translate(varied_pexe(), "-arch", arch, "-threads", count)
                      for count in (1, 2, 2))
    assert len(list(unit_offsets(code_of(first)))) > 2
    assert all(other == first for other in others)


@each_target
def test_assembly_can_be_assembled(arch):
    assembly = translate(small_pexe(), "-arch", arch, "-S")
    assert re.search(rb"^f\d+\._start:", assembly, re.M)
    execute(LLVM_BIN / "llvm-mc", *TARGETS[arch], "-filetype=null", stdin=assembly).expect_success()


@cache
def pexe_of_every_operation():
    guest = Guest("every_operation")
    for operations in FAMILIES.values():
        body = Body()
        for operation in operations:
            body.apply(operation, [body.load(kind, "%operands") for kind in operation.operands])
        guest.add_kernel(body)
    return guest.pexe


@each_target
@pytest.mark.parametrize("pexe", [pexe_of_every_operation, varied_pexe])
def test_lowered_code_promises_nothing(pexe, arch):
    text = translate(pexe(), "-arch", arch, "-emit-llvm").decode()
    promises = ("nsw nuw exact inbounds disjoint nneg undef poison noundef nonnull noalias "
                "dereferenceable fast nnan ninf nsz arcp contract afn reassoc constant "
                "invariant mustprogress").split()
    code = "\n".join(re.findall(r"^(?:define |@|  ).*", text, re.M))
    assert set(promises) & set(re.findall(r"\w+", code)) == set()
    groups = set(re.findall(r"^define .* (#\d+)", text, re.M))
    assert groups and all(re.search(rf"^attributes {group} .*null_pointer_is_valid", text, re.M)
                          for group in groups)


@each_target
def test_lowered_code_can_be_parsed(arch):
    text = translate(small_pexe(), "-arch", arch, "-emit-llvm")
    assert b"fmul <4 x float>" in text
    execute(LLVM_BIN / "llvm-as", "-o", "lowered.bc", stdin=text).expect_success()


@pytest.mark.parametrize("arch, cpu, expected", [  # never a fused multiply-add
    ("x86-64", "x86-64", "mulps addps"),
    ("x86-64", "nehalem", "mulps addps"),
    ("x86-64", "haswell", "vmulps vaddps"),
    ("x86-32", "prescott", "mulps addps"),
    ("x86-32", "haswell", "vmulps vaddps"),
    ("aarch64", "neoverse-n1", "fmul fadd"),
    ("armv7", "cortex-a15", "vmla.f32"),  # it rounds twice
])
def test_chosen_processor(arch, cpu, expected):
    code = disassemble(translate(small_pexe(), "-arch", arch, f"-mcpu={cpu}"), arch)["_start"]
    assert set(expected.split()) <= {line.split()[0] for line in code}


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_call_gives_booleans_with_avx_512(lanes, level):
    """They come back in a vector register, and live on in a mask register."""
    mask, vector = f"<{lanes} x i1>", f"<{lanes} x i{128 // lanes}>"
    pexe = finalize_with_names(f"""
        define void @_start(ptr %place) {{
          %mask = call {mask} %place()
          %word = load i32, ptr %place
          %is_zero = icmp eq i32 %word, 0
          br i1 %is_zero, label %end, label %use
        use:
          %wide = zext {mask} %mask to {vector}
          store {vector} %wide, ptr %place
          br label %end
        end:
          ret void
        }}""", "booleans")
    assembly = translate(pexe, "-arch", "x86-64", "-mcpu=x86-64-v4", f"-O{level}", "-S").decode()
    assert re.search(r"^f\d+\._start:", assembly, re.M)


def test_code_for_the_first_x86_64_uses_no_avx():
    assembly = translate(varied_pexe(), "-arch", "x86-64", "-mcpu=x86-64", "-S").decode()
    assert "xmm" in assembly
    assert not re.findall(r"^\t(v\w+|popcnt\w|lzcnt\w|sh[lr]x\w|pshufb|pmulld)\t", assembly, re.M)


@pytest.mark.parametrize("arch, cpu", [("x86-64", "pentium9"), ("x86-64", "cortex-a53"),
                                       ("aarch64", "haswell"), ("armv7", "x"),
                                       ("x86-32", "pentium3")])
def test_unknown_processor(arch, cpu):
    result = tool("pnacl-translate", "-arch", arch, f"-mcpu={cpu}", small_pexe(), "-o", "image")
    assert result.status == 125
    assert f"'{cpu}' is not a known {arch} processor" in result.stderr


@pytest.mark.parametrize("arch, step", [("x86-64", "subq $4096, %rsp"),
                                        ("x86-32", "subl $4096, %esp"),
                                        ("aarch64", "sub sp, sp, #1, lsl #12")])
def test_large_native_frame_grows_a_page_at_a_time(arch, step):
    """Otherwise it could jump the stack's guard. This frame has a slot for each argument."""
    pexe = finalize_with_names(f"""
        define void @_start({", ".join(["i32"] * 600)}) {{
          call i32 @llvm.nacl.setjmp(ptr null)
          ret void
        }}""", "large")
    assembly = translate(pexe, "-arch", arch, "-O0", "-S").decode()
    assert step in " ".join(assembly.split())


def nested_loops(depth):
    """Each loop has two blocks. Only the innermost repeats, so the sum is depth + 1."""
    body = Body()
    body.add("%sum = inttoptr i32 %results to ptr br label %head0")
    for level in range(depth):
        inner = f"head{level + 1}" if level + 1 < depth else f"tail{level}"
        old = f"%old{level}"
        body.add(f"head{level}: {old} = load i32, ptr %sum {old}.new = add i32 {old}, 1 "
                 f"store i32 {old}.new, ptr %sum br label %{inner}")
    for level in reversed(range(depth)):
        now = f"%now{level}"
        body.add(f"tail{level}: {now} = load i32, ptr %sum "
                 f"{now}.more = icmp ule i32 {now}, {depth} "
                 f"br i1 {now}.more, label %head{level}, label %tail{level - 1}")
    body.add("tail-1:")
    guest = Guest(f"nested{depth}")
    guest.requests.append(Request(guest.name, guest.add_kernel(body), b"", I32, [depth + 1]))
    return guest


@pytest.mark.parametrize("depth, level", [(10, 2), (100, 1), (1000, 0)])
def test_tangled_function_gets_a_cheaper_level(depth, level):
    pexe = nested_loops(depth).pexe
    kernels = [disassemble(translate(pexe, "-arch", "aarch64", f"-O{asked}"), "aarch64")["kernel0"]
               for asked in range(3)]
    assert kernels.index(kernels[2]) == level


@pytest.mark.parametrize("way", [{"level": 2}, {"options": ["--mode", "jit"]}], ids=["O2", "jit"])
def test_50000_blocks_in_nested_loops(run, way):
    nested_loops(25000).check_results(lambda pexe, stdin: run(pexe, stdin=stdin, **way))
