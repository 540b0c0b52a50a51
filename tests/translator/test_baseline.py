"""What only the baseline compiler has. The other files here test it beside the levels of LLVM."""
import json
import re
from functools import partial
from pathlib import Path

import pytest

from abi_guest import Guest, Request, finalize_with_names
from abi_values import I32, I64, TYPES, Body
from harness import is_32_bit, tool
from image_code import disassemble, translate
from test_operations import family_guest


@pytest.fixture
def run_baseline(run):
    if is_32_bit(run.target):
        pytest.skip("the baseline compiler makes no 32-bit code")
    return partial(run, level="baseline")


def guest_with(name, text, call, expected):
    """Its one request makes a call that gives an i32."""
    guest, body = Guest(name, text), Body()
    body.store(I32, body.value(f"call i32 {call}"), "%results")
    guest.requests.append(Request(name, guest.add_kernel(body), b"", I32, [expected]))
    return guest


@pytest.mark.parametrize("family", ["arithmetic", "lanes", "intrinsics"])
def test_operations_without_the_extensions_of_x86_64(family):
    """The code may use SSE4.1 and popcnt, and has other ways for the first processors."""
    guest = family_guest(family)
    Path("image").write_bytes(translate(guest.pexe, "--baseline", "-mcpu=x86-64"))
    guest.check_results(lambda _, stdin: tool("pnacl-run", "--image", "image", stdin=stdin))
    mnemonics = {line.split()[0] for lines in
                 disassemble(Path("image").read_bytes(), "x86-64").values() for line in lines}
    assert "mov" in mnemonics and not mnemonics & {"popcnt", "pinsrb", "pinsrd", "pmulld"}


@pytest.mark.portable
def test_tail_calls_take_no_stack(run_baseline):
    """Optimised code makes them jumps, so a guest must not overflow only when its cache is cold."""
    guest_with("tail_calls", """
        define internal i32 @even(i32 %count, ptr %other) {
          %is_last = icmp eq i32 %count, 0
          br i1 %is_last, label %end, label %more
        more:
          %next = sub i32 %count, 1
          %deeper = tail call i32 %other(i32 %next)
          br label %end
        end:
          %result = phi i32 [7, %0], [%deeper, %more]
          ret i32 %result
        }
        define internal i32 @odd(i32 %count) {
          %result = tail call i32 @even(i32 %count, ptr @odd)
          ret i32 %result
        }""", "@odd(i32 10000000)", 7).check_results(run_baseline)


@pytest.mark.portable
def test_function_too_large_for_near_branches(run_baseline):
    """On AArch64 it has 2 MB of code between its switch and the end."""
    steps = "".join(f"%s{step + 1} = udiv <16 x i8> %s{step}, %ones\n" for step in range(4000))
    cases = " ".join(f"i32 {number}, label %end" for number in range(1, 5))
    guest_with("far", f"""
        define internal i32 @far(i32 %choice) {{
          %zeros = icmp eq <16 x i8> undef, undef
          %ones = zext <16 x i1> %zeros to <16 x i8>
          %s0 = add <16 x i8> %ones, %ones
          switch i32 %choice, label %long [{cases}]
        long:
          {steps}
          %lane = extractelement <16 x i8> %s4000, i32 9
          %wide = zext i8 %lane to i32
          %again = call i32 @far(i32 3)
          %sum = add i32 %wide, %again
          br label %end
        end:
          %result = phi i32 [%sum, %long] {", [40, %0]" * 4}
          ret i32 %result
        }}""", "@far(i32 0)", 42).check_results(run_baseline)


@pytest.mark.parametrize("arch, probe", [("x86-64", r"mov dword ptr \[rsp - (\d+)\], 0"),
                                         ("aarch64", r"mov x13, #-(\d+)")])
def test_large_native_frame_is_probed(arch, probe):
    """Otherwise it could jump the stack's guard. This frame has a slot for each argument."""
    pexe = finalize_with_names(f"""
        define void @_start({", ".join(["i32"] * 600)}) {{
          call i32 @llvm.nacl.setjmp(ptr null)
          ret void
        }}""", "large")
    code = disassemble(translate(pexe, "--baseline", "-arch", arch), arch)["_start"]
    assert re.findall(probe, "\n".join(code))[:2] == ["4096", "8192"]


def handed_values():
    """A loop keeps more values of each type than there are registers, a variable, a member of its
    guest frame and an address that is folded. It sleeps 20 times, so that the JIT can compile."""
    body, kinds = Body(), TYPES * 4
    body.add("%variable = alloca i64 %member = alloca i8, i32 64 %time = alloca i8, i32 16")
    body.add("%base = ptrtoint ptr %member to i32 %place = add i32 %base, 24")
    body.add("store i64 5, ptr %variable store i64 0, ptr %time")
    body.store(I32, body.load(I32, "%operands", 44), body.value("ptrtoint ptr %time to i32"), 8)
    body.store(I32, "0", "%place")
    body.add("%nanosleep = call ptr @irt(ptr @basic, i32 3)")
    values = [body.load(kind, "%operands", number % 29) for number, kind in enumerate(kinds)]
    body.add("""br label %loop
        loop: %count = phi i32 [0, %0], [%next, %again]
        %phase = and i32 %count, 1048575 %is_time = icmp eq i32 %phase, 0
        br i1 %is_time, label %sleep, label %again
        sleep: call i32 %nanosleep(ptr %time, i32 0) br label %again
        again: %old = load i64, ptr %variable %new = mul i64 %old, 3 store i64 %new, ptr %variable
        %next = add i32 %count, 1""")
    body.store(I32, body.value(f"add i32 {body.load(I32, '%place')}, %count"), "%place")
    body.add("%more = icmp ult i32 %next, 20000000 br i1 %more, label %loop, label %end end:")
    for number, (kind, value) in enumerate([*zip(kinds, values), (I32, body.load(I32, "%place")),
                                            (I64, body.value("load i64, ptr %variable"))]):
        body.store(kind, value, "%results", 16 * number)
    return body, len(kinds) + 2


def test_a_loop_entry_takes_over_every_kind_of_value(run):
    guest = Guest("hand_over", '@basic = internal constant [19 x i8] c"nacl-irt-basic-0.1\\00"')
    body, count = handed_values()
    kernel = guest.add_kernel(body)

    def results(pause, **way):
        operands = bytes(range(131, 175)) + I32.pack(int(pause * 1e9))
        stdin = Request("", kernel, operands, I32, [None] * count).encode()
        return run(guest.pexe, stdin=stdin, **way).expect_success().stdout

    expected = results(0, level=2)
    for pause in [0.02, 0.2, 0.9]:  # a busy machine needs the longer ones
        assert results(pause, options=["--no-cache", "--tier-log", "log"]) == expected
        entries = map(json.loads, Path("log").read_text().splitlines())
        if any(entry["loop_entry"] and entry["seconds"] < 15 * pause for entry in entries):
            return
    pytest.fail("no loop entry came while the loop was running")
