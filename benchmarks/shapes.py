"""Generates LLVM assembly for one large function, in each shape that is hard on an optimiser.

Each generator takes a count of its repeated part, and yields the lines of the function's body.
The function has two arguments: a number %x, and the address %p of some words.
"""
from collections.abc import Callable, Iterator

Lines = Iterator[str]


def work(name: str, value: str, number: int) -> Lines:
    """Computes %NAME from a value and a word of memory, and changes another word."""
    yield f"%{name}.from = add i32 %p, {4 * (number % 64)}"
    yield f"%{name}.source = inttoptr i32 %{name}.from to ptr"
    yield f"%{name}.word = load i32, ptr %{name}.source, align 1"
    yield f"%{name}.product = mul i32 {value}, {2 * number + 3}"
    yield f"%{name} = add i32 %{name}.product, %{name}.word"
    yield f"%{name}.to = add i32 %p, {4 * ((7 * number + 1) % 64)}"
    yield f"%{name}.target = inttoptr i32 %{name}.to to ptr"
    yield f"store i32 %{name}, ptr %{name}.target, align 1"


def interpreter(count: int, spacing: int) -> Lines:
    yield "br label %top\ntop:"
    yield "%state = phi i32 [ %x, %entry ], [ %next, %join ]"
    yield f"%opcode = urem i32 %state, {spacing * count + 1}"
    cases = " ".join(f"i32 {spacing * i}, label %case{i}" for i in range(count))
    yield f"switch i32 %opcode, label %join [ {cases} ]"
    for i in range(count):
        yield f"case{i}:"
        yield from work(f"v{i}", "%state", i)
        yield "br label %join"
    results = "".join(f", [ %v{i}, %case{i} ]" for i in range(count))
    yield f"join:\n%result = phi i32 [ %state, %top ]{results}"
    yield from work("next", "%result", 0)
    yield "%is_done = icmp eq i32 %next, 0"
    yield "br i1 %is_done, label %end, label %top\nend:\nret i32 %result"


def early_exits(count: int) -> Lines:
    yield "%v0 = add i32 %x, 1\nbr label %test0"
    for i in range(count):
        yield f"test{i}:"
        yield from work(f"v{i + 1}", f"%v{i}", i)
        yield f"%fails{i} = icmp ult i32 %v{i + 1}, %x"
        yield f"br i1 %fails{i}, label %failed, label %test{i + 1}"
    yield f"test{count}:\nret i32 0\nfailed:"
    yield "%culprit = phi i32 " + ", ".join(f"[ %v{i}, %test{i} ]" for i in range(count))
    yield from work("status", "%culprit", 0)
    yield "ret i32 %status"


def loop_variables(count: int) -> Lines:
    yield "br label %top\ntop:"
    for i in range(count):
        yield f"%old{i} = phi i32 [ {i}, %entry ], [ %new{i}, %top ]"
    for i in range(count):
        yield from work(f"new{i}", f"%old{(i + 1) % count}", i)
    yield "%is_done = icmp eq i32 %new0, %x"
    yield "br i1 %is_done, label %end, label %top\nend:\nret i32 0"


def straight_line(count: int) -> Lines:
    yield "%v0 = add i32 %x, 1"
    for i in range(count):
        yield from work(f"v{i + 1}", f"%v{i}", i)
    yield f"ret i32 %v{count}"


def chain(count: int, repeats: bool) -> Lines:
    """Blocks that may each be skipped, and perhaps repeated."""
    yield "br label %test0\ntest0:\n%v0 = add i32 %x, 1"
    for i in range(count):
        yield f"%skips{i} = icmp ult i32 %v{i}, %x"
        yield f"br i1 %skips{i}, label %test{i + 1}, label %body{i}\nbody{i}:"
        back_edge = f", [ %w{i}, %body{i} ]" if repeats else ""
        yield f"%u{i} = phi i32 [ %v{i}, %test{i} ]{back_edge}"
        yield from work(f"w{i}", f"%u{i}", i)
        yield f"%again{i} = icmp ugt i32 %w{i}, %p"
        yield f"br i1 %again{i}, label %body{i}," if repeats else "br"
        yield f"label %test{i + 1}\ntest{i + 1}:"
        yield f"%v{i + 1} = phi i32 [ %v{i}, %test{i} ], [ %w{i}, %body{i} ]"
    yield f"ret i32 %v{count}"


SHAPES: dict[str, Callable[[int], Lines]] = {
    "switch": lambda count: interpreter(count, spacing=1),
    "sparse-switch": lambda count: interpreter(count, spacing=1000),
    "early-exits": early_exits,
    "loop-variables": loop_variables,
    "straight-line": straight_line,
    "branches": lambda count: chain(count, repeats=False),
    "loops": lambda count: chain(count, repeats=True),
}


def generate_shape(shape: str, count: int) -> str:
    """As in synthetic.py, the function is there to be translated: `_start` does not call it."""
    return "\n".join(["@kept = internal global ptr @large",
                      "define internal i32 @large(i32 %x, i32 %p) {\nentry:",
                      *SHAPES[shape](count), "}",
                      "define void @_start(i32 %info) {\nret void\n}\n"])
