"""Fences and atomic accesses, in the machine code of the linked image.

Emulation cannot show how ARM orders memory, so these checks stand in for it.
"""
import re
from functools import cache
from itertools import product

import pytest

from abi_guest import HERE, finalize_with_names
from abi_values import SCALAR_INTEGERS
from harness import level_flag, tool
from image_code import TARGETS, disassemble, memory_events, translate

FENCES = (HERE / "fences.ll").read_text()
START = "define void @_start() { ret void }\n"
ACQUIRE, RELEASE, ACQUIRE_RELEASE, SEQUENTIAL = 3, 4, 5, 6

each_target = pytest.mark.parametrize("arch", TARGETS)
each_way = pytest.mark.parametrize("arch, level", [
    *product(TARGETS, range(4)), ("x86-64", "baseline"), ("aarch64", "baseline")])


@cache
def pexe_of(text):
    return finalize_with_names(text, f"module{pexe_of.cache_info().currsize}")


@cache
def machine_code(text, arch, level):
    return disassemble(translate(pexe_of(text), "-arch", arch, level_flag(level)), arch)


def check_events(code, arch, patterns, ignored=()):
    wrong = []
    for name, pattern in patterns.items():
        events = " ".join(event for event in memory_events(code[name], arch)
                          if event not in ignored)
        if not re.fullmatch(pattern, events):
            wrong.append(f"{name} has '{events}', not '{pattern}': {'; '.join(code[name])}")
    assert patterns and not wrong, "\n".join(wrong)


def annotations(word):
    return {name: pattern for pattern, name in
            re.findall(rf"^; {word} ?(.*)\n(?:;.*\n)*define .*@(\w+)", FENCES, re.M)}


@each_way
def test_nothing_crosses_a_full_fence(arch, level):
    check_events(machine_code(FENCES, arch, level), arch, annotations("ORDER"))


@each_target
def test_accesses_would_merge_without_the_fence(arch):
    unfenced = FENCES.replace("call void @llvm.nacl.atomic.fence.all()", "")
    check_events(machine_code(unfenced, arch, 2), arch, annotations("UNFENCED"))


@pytest.mark.parametrize("arch, level", [("x86-64", 2), ("x86-64", "baseline"), ("x86-32", 2)])
@pytest.mark.parametrize("name, folds", [
    ("fence_after_use", True),
    ("fence_before_load", True),
    ("use_must_follow_fence", False),
])
def test_load_folds_into_its_use_unless_a_fence_is_between(name, folds, arch, level):
    code = machine_code(FENCES, arch, level)[name]
    assert any(re.match(r"sub \w+, dword ptr", line) for line in code) == folds, code


def expected_events(arch, access, order, bits):
    """The usual mapping from C11. At -O0 an update is a load, then a loop of exchanges."""
    acquires, releases = order != RELEASE, order != ACQUIRE
    if arch == "x86-32" and bits == 64:  # SSE moves eight bytes at once
        return {"load": "load64",
                "store": "store64 fence" if order == SEQUENTIAL else "store64",
                }.get(access, "(load32 load32 )?locked64")
    if arch.startswith("x86"):
        return {"load": f"load{bits}",
                "store": f"locked{bits}" if order == SEQUENTIAL else f"store{bits}",
                }.get(access, f"(load{bits} )?locked{bits}")
    if arch == "aarch64":
        load, store = "ldaxr" if acquires else "lda?xr", "stlxr" if releases else "stl?xr"
        return {"load": f"ldar{bits}", "store": f"stlr{bits}",
                }.get(access, f"(load{bits} )?{load}{bits} {store}{bits}")

    before, after = "fence " * releases, " fence" * acquires
    loop = rf"(load\d+ )*ldrex{bits} strex{bits}"
    if access == "load":
        return "ldrex64 fence" if bits == 64 else f"load{bits} fence"
    if access == "store":
        return f"fence {loop if bits == 64 else f'store{bits}'}{after}"
    if access == "cmpxchg":  # a failure need not release, and may have a way out of its own
        late_release = f"ldrex{bits} fence strex{bits} ldrex{bits}"
        retry_apart = f"ldrex{bits} fence strex{bits} fence ldrex{bits}"  # laid out after the end
        return f"({before}{loop}|{late_release}) fence( fence)?|{retry_apart}"
    return before + loop + after


ATOMIC_CALLS = [  # the access, its orders, and its arguments
    ("load", [ACQUIRE, SEQUENTIAL], "ptr %place, i32 {order}"),
    ("store", [RELEASE, SEQUENTIAL], "{kind} 5, ptr %place, i32 {order}"),
    ("cmpxchg", [ACQUIRE, ACQUIRE_RELEASE], "ptr %place, {kind} 5, {kind} 6, i32 {order}, i32 3"),
    ("cmpxchg", [SEQUENTIAL], "ptr %place, {kind} 5, {kind} 6, i32 {order}, i32 6"),
    *(("rmw", range(ACQUIRE, SEQUENTIAL + 1),
       f"i32 {number}, ptr %place, {{kind}} 5, i32 {{order}}")
      for number in range(1, 7)),
]


def atomic_functions():
    """Yields each function's name and text, and the facts that decide its code."""
    for (number, (access, orders, arguments)), kind in product(enumerate(ATOMIC_CALLS),
                                                               SCALAR_INTEGERS):
        for order in orders:
            name = f"{access}{number}.{kind}.order{order}"
            call = (f"@llvm.nacl.atomic.{access}.{kind}"
                    f"({arguments.format(kind=kind, order=order)})")
            body = (f"call void {call} ret i32 0" if access == "store" else
                    f"%old = call {kind} {call} %set = icmp ne {kind} %old, 1 "
                    "%result = zext i1 %set to i32 ret i32 %result")
            yield (name, f"define internal i32 @{name}(ptr %place) {{ {body} }}\n",
                   (access, order, kind.bits))


@each_way
def test_atomic_sequences(arch, level):
    names, texts, facts = zip(*atomic_functions())
    patterns = {name: expected_events(arch, *fact) for name, fact in zip(names, facts)}
    check_events(machine_code(START + "".join(texts), arch, level), arch, patterns, ["branch"])


PLAIN_FENCES = START + """
define internal void @adjacent() {
  call void @llvm.nacl.atomic.fence(i32 6)
  call void @llvm.nacl.atomic.fence(i32 6)
  ret void
}
define internal void @apart(ptr %place) {
  call void @llvm.nacl.atomic.fence(i32 6)
  store i32 1, ptr %place
  call void @llvm.nacl.atomic.fence(i32 6)
  ret void
}
define internal void @two_stores(ptr %first, ptr %second) {
  call void @llvm.nacl.atomic.store.i8(i8 1, ptr %first, i32 6)
  call void @llvm.nacl.atomic.store.i8(i8 1, ptr %second, i32 6)
  ret void
}
""" + "".join(
    f"define internal void @order{order}() {{ call void @llvm.nacl.atomic.fence(i32 {order})"
    " ret void }\n" for order in range(ACQUIRE, SEQUENTIAL + 1))


@each_way
def test_plain_fences(arch, level):
    acquire, release = {"x86-64": ("", ""), "x86-32": ("", ""),
                        "aarch64": ("load-fence", "fence"), "armv7": ("fence", "fence")}[arch]
    check_events(machine_code(PLAIN_FENCES, arch, level), arch, {
        "order3": acquire, "order4": release, "order5": release, "order6": "fence",
        "apart": "fence store32 fence",
        "adjacent": {1: "fence( fence)?", 2: "fence", 3: "fence"}.get(level, "fence fence")})


def test_arm_merges_the_barriers_of_adjacent_stores():
    """These come from atomic expansion, so only the barrier optimisation can merge them."""
    check_events(machine_code(PLAIN_FENCES, "armv7", 0), "armv7",
                 {"two_stores": "fence store8 fence fence store8 fence"})
    check_events(machine_code(PLAIN_FENCES, "armv7", 3), "armv7",
                 {"two_stores": "fence store8 fence store8 fence"})


def diagnostics(*flags):
    return tool("pnacl-translate", *flags, pexe_of(FENCES), "-o", "image").expect_success().stderr


def test_arm_pipeline_is_visible():
    steps = ["Translator passes at -O3", "Lower with defined behaviour", "instcombine",
             "Expand Atomic instructions", "ARM Instruction Selection", "optimise barriers pass"]
    pipeline, = [text for text in re.split("(?=Translator passes)",
                                           diagnostics("-arch", "armv7", "-O3",
                                                       "-debug-pass=Structure"))
                 if steps[0] in text]
    positions = [pipeline.index(step) for step in steps]
    assert positions == sorted(positions)


@pytest.mark.parametrize("name", ["InstCombinePass", "Instruction Selection"])
def test_passes_are_timed(name):
    assert re.search(rf"\d\.\d+ \( *[\d.]+%\) .*{name}", diagnostics("-time-passes"))
