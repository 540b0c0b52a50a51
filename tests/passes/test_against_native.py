"""Each operation that the passes expand must give what LLVM's own back end gives natively."""
import math
import random
import re
import struct
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import CLANG, LLVM_VERSION, execute, tool

DRIVER = Path(__file__).parent / "guests" / "operations.c"
SLOT = 64
SAMPLES = 150
FLOATS = {"half": "e", "float": "f", "double": "d"}


def shape(type_):
    """Returns the number of lanes, the type of one, and its bits."""
    lanes, lane = re.fullmatch(r"(?:<(\d+) x )?(\w+)>?", type_).groups()
    bits = 8 * struct.calcsize(FLOATS[lane]) if lane in FLOATS else int(lane[1:])
    return int(lanes or 1), lane, bits


def with_lanes(type_, lane):
    return type_.replace(shape(type_)[1], lane)


def splat(type_, value):
    lanes, lane, _ = shape(type_)
    return f"<{', '.join([f'{lane} {value}'] * lanes)}>" if type_[0] == "<" else str(value)


@dataclass
class Case:
    """The body computes %r from %a, %b and %c. In it, T is their type and R the result's."""
    type: str
    body: str
    result: str = None

    def __post_init__(self):
        self.result = self.result or self.type

    def text(self, number):
        lanes, _, bits = shape(self.type)
        size = lanes * bits
        lines = []
        for name in "abc":
            if size % 8:
                lines += [f"%{name}.word = load i{size + -size % 8}, ptr %{name}.in, align 1",
                          f"%{name}.bits = trunc i{size + -size % 8} %{name}.word to i{size}",
                          f"%{name} = bitcast i{size} %{name}.bits to T"]
            else:
                lines += [f"%{name} = load T, ptr %{name}.in, align 1"]
        lines += self.body.split("; ") + self.store()
        text = "\n  ".join(lines)
        text = re.sub(r"#(-?[\w.]+)", lambda match: splat(self.type, match[1]), text)
        for letter, type_ in zip("TRB", (self.type, self.result, with_lanes(self.type, "i1"))):
            text = re.sub(rf"\b{letter}\b", type_, text)
        return (f"define void @operation{number}(ptr %a.in, ptr %b.in, ptr %c.in, ptr %out) {{\n"
                f"start:\n  {text}\n  ret void\n}}\n")

    def store(self):
        lanes, lane, bits = shape(self.result)
        if lane in FLOATS:  # the payload of a NaN is not specified
            return ["%nan = fcmp uno R %r, %r",
                    f"%plain = select {with_lanes(self.result, 'i1')} %nan, "
                    f"R {splat(self.result, 77.0)}, R %r",
                    "store R %plain, ptr %out, align 1"]
        if lanes * bits % 8:
            wide = with_lanes(self.result, f"i{bits + -bits % 8}")
            return [f"%wide = zext R %r to {wide}", f"store {wide} %wide, ptr %out, align 1"]
        return ["store R %r, ptr %out, align 1"]


def call(name, operands="T %a, T %b", result="R"):
    return f"%r = call {result} @llvm.{name}({operands})"


def count_in_range(type_):
    return f"%n = urem T %b, #{shape(type_)[2]}; "


def integer_cases(type_):
    bits = shape(type_)[2]
    flags = with_lanes(type_, "i1")
    yield from (Case(type_, f"%r = {op} T %a, %b") for op in ("add", "sub", "mul", "xor"))
    yield from (Case(type_, f"%r = icmp {relation} T %a, %b", flags)
                for relation in ("eq", "ne", "ult", "uge", "slt", "sle"))
    yield Case(type_, "%less = icmp slt T %a, %b; %r = select B %less, T %c, T %a")
    if bits == 1:
        return
    for op in "shl", "lshr", "ashr":
        yield Case(type_, count_in_range(type_) + f"%r = {op} T %a, %n")
        yield Case(type_, f"%r = {op} T %a, #{bits * 2 // 3}")
    for op in "udiv", "urem", "sdiv", "srem":
        yield Case(type_, "%next = add T %b, #1; %bad = icmp ult T %next, #2; "
                          f"%d = select B %bad, T #1, T %b; %r = {op} T %a, %d")


def intrinsic_cases(type_):
    bits = shape(type_)[2]
    for name in "smax", "umin", "sadd.sat", "ssub.sat", "uadd.sat", "usub.sat":
        yield Case(type_, call(name))
    for name in "abs", "ctlz", "cttz":
        yield Case(type_, call(name, "T %a, i1 false"))
    for name in ["ctpop", "bitreverse"] + ["bswap"] * (bits % 16 == 0):
        yield Case(type_, call(name, "T %a"))
    for name in "fshl", "fshr":
        yield from (Case(type_, call(name, f"T %a, T {rest}"))
                    for rest in ("%b, T %c", "%a, T %c", "%b, T #3"))
    for name in "sshl.sat", "ushl.sat":
        yield Case(type_, count_in_range(type_) + call(name, "T %a, T %n"))
    for name in "scmp", "ucmp":
        yield Case(type_, call(name), with_lanes(type_, "i8"))
    for name in "sadd", "ssub", "smul", "uadd", "usub", "umul":
        yield Case(type_, f"%pair = call {{T, B}} @llvm.{name}.with.overflow(T %a, T %b); "
                          "%value = extractvalue {T, B} %pair, 0; "
                          "%flag = extractvalue {T, B} %pair, 1; "
                          "%r = select B %flag, T %c, T %value")


def cast_cases():
    widths = [f"i{bits}" for bits in (1, 5, 32, 33, 64, 65, 128, 200)]
    for index, narrow in enumerate(widths):
        for wide in widths[index + 1:]:
            yield Case(wide, "%r = trunc T %a to R", narrow)
            yield from (Case(narrow, f"%r = {op} T %a to R", wide) for op in ("zext", "sext"))
    for real in FLOATS:
        for integer in "i5", "i33", "i64", "i65", "i128":
            for sign in "su":
                yield Case(integer, f"%r = {sign}itofp T %a to R", real)
                yield Case(real, call(f"fpto{sign}i.sat", "T %a"), integer)
    for narrow, wide in ("half", "float"), ("half", "double"), ("<2 x float>", "<2 x double>"):
        yield Case(narrow, "%r = fpext T %a to R", wide)
        yield Case(wide, "%r = fptrunc T %a to R", narrow)
    for one, other in [("<2 x i64>", "<4 x i32>"), ("<4 x float>", "i128"), ("<16 x i1>", "i16"),
                       ("<3 x i16>", "<2 x i24>"), ("<2 x half>", "float"), ("<8 x i8>", "double")]:
        yield Case(one, "%r = bitcast T %a to R", other)
        yield Case(other, "%r = bitcast T %a to R", one)


def float_cases(type_):
    flags = with_lanes(type_, "i1")
    yield from (Case(type_, f"%r = {op} T %a, %b") for op in ("fadd", "fmul", "fdiv"))
    yield from (Case(type_, f"%r = fcmp {relation} T %a, %b", flags) for relation in ("olt", "une"))
    yield Case(type_, "%r = fneg T %a")
    for name in "fabs", "sqrt", "floor", "ceil", "trunc", "round", "roundeven", "rint":
        yield Case(type_, call(name, "T %a"))
    yield from (Case(type_, call(name)) for name in ("copysign", "minimum", "maximum"))
    for name in "minnum", "maxnum":  # either zero may win, and adding 0.0 makes them one
        yield Case(type_, f"%best = call T @llvm.{name}(T %a, T %b); %r = fadd T %best, #0.0")
    for mask in [1 << bit for bit in range(10)] + [0x1f8, 0x207]:
        yield Case(type_, call("is.fpclass", f"T %a, i32 {mask}"), flags)


def library_cases(type_):
    yield Case(type_, call("fma", "T %a, T %b, T %c"))
    yield from (Case(type_, call("powi", f"T %a, i32 {power}")) for power in (0, 5, -2))
    yield Case(type_, call("ldexp", "T %a, i32 -9"))
    yield Case(type_, "%pair = call {T, i32} @llvm.frexp(T %a); "
                      "%r = extractvalue {T, i32} %pair, 0")
    for name in "llround", "llrint":
        yield Case(type_, "%size = call T @llvm.fabs(T %a); %fits = fcmp olt T %size, 1.0e9; "
                          "%x = select i1 %fits, T %a, T 2.5; " + call(name, "T %x"), "i64")


def lane_cases(type_):
    lanes, lane, _ = shape(type_)
    index = f"%word = load i32, ptr %c.in, align 1; %i = urem i32 %word, {lanes}; "
    yield Case(type_, index + "%r = extractelement T %a, i32 %i", lane)
    yield Case(type_, index + f"%x = extractelement T %b, i64 1; "
                              f"%r = insertelement T %a, {lane} %x, i32 %i")
    yield Case(type_, f"%r = shufflevector T %a, T %b, "
                      f"<4 x i32> <i32 1, i32 {lanes}, i32 0, i32 1>", f"<4 x {lane}>")
    if lane in FLOATS:
        yield Case(type_, call("vector.reduce.fadd", "R 1.0, T %a"), lane)
        yield Case(type_, call("vector.reduce.fmaximum", "T %a"), lane)
    else:
        for name in "add", "mul", "and", "or", "xor", "smin", "umax":
            yield Case(type_, call(f"vector.reduce.{name}", "T %a"), lane)


def flow_cases(type_):
    yield Case(type_, "br label %loop; loop:; %x = phi T [%a, %start], [%y, %loop]; "
                      "%y = phi T [%b, %start], [%r, %loop]; "
                      "%i = phi i32 [0, %start], [%j, %loop]; "
                      "%r = add T %x, %y; %j = add i32 %i, 1; %more = icmp ult i32 %j, 5; "
                      "br i1 %more, label %loop, label %end; end:")
    yield Case(type_, "%slot = alloca T; store volatile T %a, ptr %slot; "
                      "%r = load volatile T, ptr %slot, align 1")
    yield Case(type_, "%r = call T @subtract." + re.sub(r"\W", "", type_) + "(T %a, T %b)")
    if type_[0] != "<":
        yield Case(type_, "switch T %a, label %end [T -1, label %one T 0, label %two]; "
                          "one:; br label %end; two:; br label %end; end:; "
                          "%r = phi T [%a, %start], [%b, %one], [%c, %two]")


def llvm_22_cases():
    for type_ in "float", "double", "<4 x float>":
        yield from (Case(type_, call(name)) for name in ("minimumnum", "maximumnum"))
    for type_ in "float", "double":
        for field in 0, 1:
            yield Case(type_, "%pair = call {T, T} @llvm.modf(T %a); "
                              f"%r = extractvalue {{T, T}} %pair, {field}")
    yield from (Case(type_, call("clmul")) for type_ in ("i8", "i32", "i64"))
    for type_, update in [("i32", "usub_cond"), ("i32", "usub_sat"), ("float", "fmaximum"),
                          ("double", "fminimum")]:
        yield Case(type_, "%slot = alloca T; store T %a, ptr %slot; "
                          f"atomicrmw {update} ptr %slot, T %b seq_cst; %r = load T, ptr %slot")


def each(cases, *types):
    return [case for type_ in types for case in cases(type_)]


FLOW_TYPES = "i1", "i24", "i33", "i65", "i128", "<2 x i64>", "<4 x i1>", "<3 x i24>"
GROUPS = {
    "integers": each(integer_cases, "i1", "i5", "i24", "i33", "i56", "i72", "i128", "i200",
                     "<4 x i1>", "<2 x i33>", "<3 x i8>"),
    "intrinsics": each(intrinsic_cases, "i8", "i16", "i32", "i33", "i64", "i80", "i128",
                       "<4 x i32>"),
    "casts": list(cast_cases()),
    "floats": each(float_cases, "half", "float", "double", "<4 x float>", "<2 x double>")
    + each(library_cases, "float", "double"),
    "lanes and flow": each(lane_cases, "<4 x i32>", "<16 x i8>", "<4 x float>", "<2 x double>",
                           "<8 x i1>", "<3 x i24>") + each(flow_cases, *FLOW_TYPES),
}
if int(LLVM_VERSION) >= 22:
    GROUPS["new in LLVM 22"] = list(llvm_22_cases())


def sample_float(generator, lane, bits):
    edges = [0.0, 0.5, 1.0, 1.5, 2.5, 0.49999997, 0.49999999999999994, 2047.5, 65504.0, 65520.0,
             2.0**23 - 0.5, 2.0**52 - 0.5, 2.0**52 + 1, 2.0**63, 2.0**64, 2.0**127, 6e-8, 3e-8,
             1e-40, 1e-310, math.inf, math.nan]
    value = generator.choice([generator.choice(edges), 2.0**generator.uniform(-26, 130),
                              generator.uniform(0, 20)]) * generator.choice([1, -1])
    try:
        return int.from_bytes(struct.pack(FLOATS[lane], value), "little")
    except OverflowError:
        return generator.getrandbits(bits) & ~(1 << bits - 2)  # small, so not a signalling NaN


def sample(generator, type_):
    lanes, lane, bits = shape(type_)
    packed = 0
    for _ in range(lanes):
        if lane in FLOATS:
            value = sample_float(generator, lane, bits)
        else:
            edge = (1 << generator.choice([0, bits // 2, bits - 1, generator.randrange(bits)]))
            value = generator.choice([edge, edge - 1, -edge, generator.getrandbits(bits),
                                      generator.getrandbits(generator.randint(1, bits))])
        packed = packed << bits | value % (1 << bits)
    return packed.to_bytes(SLOT, "little")


def module_text(cases):
    table = ", ".join(f"ptr @operation{number}" for number in range(len(cases)))
    helpers = ["define {0} @subtract.{1}({0} %a, {0} %b) {{ %r = sub {0} %a, %b ret {0} %r }}\n"
               .format(type_, re.sub(r"\W", "", type_)) for type_ in FLOW_TYPES]
    text = "".join([case.text(number) for number, case in enumerate(cases)] + helpers)
    # LLVM declares an intrinsic from its call, but needs another name for each overload.
    text = re.sub(r"call (.*) @(llvm[\w.]+)\(([^%]*?)[ ][%\d<]",
                  lambda match: match[0].replace(
                      match[2], match[2] + "." + re.sub(r"\W", "", match[1] + match[3])), text)
    return f"@operations = constant [{len(cases)} x ptr] [{table}]\n{text}"


@pytest.mark.parametrize("group", GROUPS)
def test_operations_match_native_code(run, group):
    cases = GROUPS[group]
    Path("operations.ll").write_text(module_text(cases))
    execute(CLANG, "-w", DRIVER, "operations.ll", "-lm", "-o", "native").expect_success()
    tool("pnacl-opt", "-strip-metadata", "operations.ll", "-o", "operations.bc").expect_success()
    tool("pnacl-cc", "-O0", DRIVER, "operations.bc", "-o", "operations.pexe").expect_success()

    generator = random.Random(group)
    pools = {type_: [sample(generator, type_) for _ in range(SAMPLES)]
             for type_ in sorted({case.type for case in cases})}
    records = [(number, generator.choices(pools[case.type], k=3))
               for number, case in enumerate(cases) for _ in range(SAMPLES)]
    stdin = b"".join(struct.pack("<I", number) + b"".join(operands) for number, operands in records)
    expected = execute("./native", stdin=stdin).expect_success().stdout
    actual = run("operations.pexe", level=0, stdin=stdin).expect_success().stdout
    assert len(actual) == len(expected) == SLOT * len(records)

    def show(slot):
        return hex(int.from_bytes(slot.rstrip(b"\xa5"), "little"))

    wrong = {}
    for index, (number, operands) in enumerate(records):
        ours, theirs = (output[index * SLOT:(index + 1) * SLOT] for output in (actual, expected))
        if ours != theirs:
            wrong.setdefault(number, f"{cases[number]} of {[show(value) for value in operands]} "
                                     f"gave {show(ours)}, not {show(theirs)}")
    assert not wrong, "\n".join(wrong.values())
