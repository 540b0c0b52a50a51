"""What each instruction and intrinsic must compute, worked out without LLVM."""
import math
import operator
from dataclasses import dataclass
from itertools import product
from typing import Callable

from abi_values import (ANY_NAN, BOOLEANS, CONVERSION_EDGES, FLOATS, I1, I16, I32, I64, INTEGERS,
                        PASSABLE, SCALAR_INTEGERS, TYPES, VECTORS, Type)


class Trap(Exception):
    pass


@dataclass
class Operation:
    name: str
    text: str  # defines {r} from {0}, {1} and {2}; other names start with {r} or {label}
    operands: list[Type]
    result: Type
    compute: Callable
    samples: list[list] = None  # for each operand, if not the edge values of its type

    def __post_init__(self):
        self.samples = self.samples or [kind.edges for kind in self.operands]


def lanewise(result, compute):
    return compute if result.lanes == 1 else lambda *values: tuple(map(compute, *values))


def simple(instruction, operands, result, compute, samples=None):
    """One instruction that treats each lane by itself."""
    return Operation(instruction.format("a", "b", "c"), "{r} = " + instruction, operands, result,
                     lanewise(result, compute), samples)


def quotient(dividend, divisor):
    if divisor == 0:
        raise Trap("division by zero")
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


def signed_quotient(kind, a, b):
    result = quotient(kind.signed(a), kind.signed(b))
    if result == 1 << (kind.bits - 1):
        raise Trap("division overflow")
    return result


DIVISIONS = {
    "udiv": lambda t, a, b: quotient(a, b),
    "urem": lambda t, a, b: a - b * quotient(a, b),
    "sdiv": signed_quotient,
    "srem": lambda t, a, b: a - b * quotient(t.signed(a), t.signed(b)),
}
LOGIC = {"and": lambda t, a, b: a & b, "or": lambda t, a, b: a | b, "xor": lambda t, a, b: a ^ b}
ARITHMETIC = {
    "add": lambda t, a, b: a + b,
    "sub": lambda t, a, b: a - b,
    "mul": lambda t, a, b: a * b,
    "shl": lambda t, a, b: a << b % t.bits,
    "lshr": lambda t, a, b: a >> b % t.bits,
    "ashr": lambda t, a, b: t.signed(a) >> b % t.bits,
    **LOGIC,
}
# A double has enough bits that rounding its result again gives the right float.
FLOAT_ARITHMETIC = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": lambda a, b: a / b if b else a * math.copysign(math.inf, b),
    "frem": lambda a, b: math.nan if b == 0 or math.isinf(a) else math.fmod(a, b),
}
RELATIONS = {name: getattr(operator, name) for name in ["eq", "ne", "lt", "le", "gt", "ge"]}
FLOAT_PREDICATES = {  # the result for ordered operands, and for a NaN
    **{"o" + name: (relation, False) for name, relation in RELATIONS.items()},
    **{"u" + name: (relation, True) for name, relation in RELATIONS.items()},
    "ord": (lambda a, b: True, False), "true": (lambda a, b: True, True),
    "uno": (lambda a, b: False, True), "false": (lambda a, b: False, False),
}
ATOMIC_OPERATIONS = [*(ARITHMETIC[name] for name in ["add", "sub", "or", "and", "xor"]),
                     lambda t, a, b: b]


def float_result(kind, number):
    return ANY_NAN if math.isnan(number) else kind.from_float(number)


def integer_operation(name, compute, kind, samples=None):
    return simple(f"{name} {kind} {{0}}, {{1}}", [kind, kind], kind,
                  lambda a, b: kind.wrap(compute(kind, a, b)), samples)


def division(name, kind):
    divisors = kind.spread([bits for bits in kind.scalar_edges if bits])
    return integer_operation(name, DIVISIONS[name], kind, [kind.edges, divisors])


def float_operation(name, kind):
    return simple(f"{name} {kind} {{0}}, {{1}}", [kind, kind], kind, lambda a, b: float_result(
        kind, FLOAT_ARITHMETIC[name](kind.to_float(a), kind.to_float(b))))


def integer_comparison(name, kind):
    read = kind.signed if name[0] == "s" else int
    return simple(f"icmp {name} {kind} {{0}}, {{1}}", [kind, kind], kind.mask,
                  lambda a, b: int(RELATIONS[name[-2:]](read(a), read(b))))


def float_comparison(name, kind):
    def compare(*operands):
        a, b = map(kind.to_float, operands)
        relation, if_unordered = FLOAT_PREDICATES[name]
        return int(if_unordered if math.isnan(a) or math.isnan(b) else relation(a, b))
    return simple(f"fcmp {name} {kind} {{0}}, {{1}}", [kind, kind], kind.mask, compare)


def saturate(number, kind, is_signed):
    low = -(1 << (kind.bits - 1)) if is_signed else 0
    return 0 if math.isnan(number) else kind.wrap(int(max(low, min(number, low + kind.wrap(-1)))))


def round_once(number, kind):
    """Going through a double would round a 64-bit integer twice."""
    unit = 1 << max(abs(number).bit_length() - {32: 24, 64: 53}[kind.bits], 0)
    units, rest = divmod(number, unit)
    return kind.from_float((units + (2 * rest + units % 2 > unit)) * unit)


def lane_casts(source, target):
    def cast(name, compute, extra=()):
        samples = source.spread(list(dict.fromkeys([*source.scalar_edges, *extra])))
        return simple(f"{name} {source} {{0}} to {target}", [source], target, compute,
                      [samples] if extra else None)

    if source.is_float and target.is_float:
        yield cast("fpext" if source.bits < target.bits else "fptrunc",
                   lambda a: float_result(target, source.to_float(a)))
    elif source.is_float:
        bounds = [source.from_float(number) for number in CONVERSION_EDGES]
        yield cast("fptosi", lambda a: saturate(source.to_float(a), target, True), bounds)
        yield cast("fptoui", lambda a: saturate(source.to_float(a), target, False), bounds)
    elif target.is_float:
        ties = [(1 << top) + (1 << (top - precision)) + step for top in (30, 31, 62, 63)
                for precision in (24, 53) for step in (0, 1) if precision < top < source.bits]
        yield cast("sitofp", lambda a: round_once(source.signed(a), target), ties)
        yield cast("uitofp", lambda a: round_once(a, target), ties)
    elif source.bits > target.bits:
        yield cast("trunc", target.wrap)
    else:
        yield cast("zext", int)
        yield cast("sext", lambda a: target.wrap(source.signed(a)))


def bitcast(source, target):
    def compute(value):
        whole = sum(bits << (lane * source.bits) for lane, bits in enumerate(source.split(value)))
        return target.join([target.wrap(whole >> (lane * target.bits))
                            for lane in range(target.lanes)])
    return Operation(f"bitcast {source} to {target}",
                     f"{{r}} = bitcast {source} {{0}} to {target}", [source], target, compute)


def casts():
    for source, target in product(TYPES, TYPES):
        if source != target and source.lanes == target.lanes:
            yield from lane_casts(source, target)
        if source != target and source.lanes * source.bits == target.lanes * target.bits:
            yield bitcast(source, target)


def selections(kind):
    def choose(condition, a, b):
        return a if condition else b
    samples = [kind.edges[:4], kind.edges[-4:]]
    yield Operation(f"select i1, {kind}", f"{{r}} = select i1 {{0}}, {kind} {{1}}, {kind} {{2}}",
                    [I1, kind, kind], kind, choose, [I1.edges, *samples])
    if kind.lanes > 1:
        yield simple(f"select {kind.mask} {{0}}, {kind} {{1}}, {kind} {{2}}",
                     [kind.mask, kind, kind], kind, choose, [kind.mask.edges, *samples])


def lane_accesses(kind, lane):
    yield Operation(f"extractelement {kind}, {lane}",
                    f"{{r}} = extractelement {kind} {{0}}, i32 {lane}", [kind], kind.element,
                    lambda vector: vector[lane])
    yield Operation(f"insertelement {kind}, {lane}",
                    f"{{r}} = insertelement {kind} {{0}}, {kind.element} {{1}}, i32 {lane}",
                    [kind, kind.element], kind,
                    lambda vector, value: (*vector[:lane], value, *vector[lane + 1:]))


def intrinsic(name, kind, compute, flag=""):
    return simple(f"call {kind} @llvm.{name}.{kind.suffix}({kind} {{0}}{flag})", [kind], kind,
                  lambda a: compute(kind, a))


def square_root(kind, bits):
    number = kind.to_float(bits)
    return float_result(kind, math.sqrt(number) if number >= 0 else math.nan)


INTRINSICS = [
    *(intrinsic("bswap", kind,
                lambda t, a: int.from_bytes(a.to_bytes(t.bits // 8, "big"), "little"))
      for kind in (I16, I32, I64)),
    *(intrinsic("ctpop", kind, lambda t, a: a.bit_count()) for kind in (I32, I64)),
    *(intrinsic("ctlz", kind, lambda t, a: t.bits - a.bit_length(), f", i1 {flag}")
      for kind in (I32, I64) for flag in (0, 1)),
    *(intrinsic("cttz", kind, lambda t, a: t.wrap((a & -a) - 1).bit_count(), f", i1 {flag}")
      for kind in (I32, I64) for flag in (0, 1)),
    *(intrinsic("sqrt", kind, square_root) for kind in FLOATS if kind.lanes == 1),
    *(intrinsic("fabs", kind, lambda t, a: t.wrap(a << 1) >> 1) for kind in FLOATS),
]


def atomic(kind, name, arguments, count, compute):
    """The old value that it gives, and the new one that it leaves."""
    call = f"call {kind} @llvm.nacl.atomic.{name}.{kind}({arguments})"
    store = f"call void @llvm.nacl.atomic.store.{kind}({kind} {{0}}, ptr @scratch, i32 4)\n"
    load = f"\n{{r}} = call {kind} @llvm.nacl.atomic.load.{kind}(ptr @scratch, i32 3)"
    samples = [kind.edges[::3]] * count
    label = call.format("a", "b", "c")
    yield Operation(label, f"{store}{{r}} = {call}", [kind] * count, kind, lambda a, *_: a, samples)
    yield Operation(f"memory after {label}", f"{store}{{r}}.old = {call}{load}", [kind] * count,
                    kind, lambda *values: kind.wrap(compute(kind, *values)), samples)


def atomics(kind):
    for number, compute in enumerate(ATOMIC_OPERATIONS, 1):
        yield from atomic(kind, "rmw", f"i32 {number}, ptr @scratch, {kind} {{1}}, i32 6", 2,
                          compute)
    yield from atomic(kind, "cmpxchg", f"ptr @scratch, {kind} {{1}}, {kind} {{2}}, i32 6, i32 6", 3,
                      lambda t, old, expected, new: new if old == expected else old)


def transfers(kind):
    """The ways in which a value travels, and undef."""
    def same(name, text):
        return Operation(f"{name} {kind}", text, [kind], kind, lambda a: a)

    zero = kind.join([0] * kind.lanes)
    yield Operation(f"undef {kind}", f"{{r}} = select i1 {{0}}, {kind} undef, {kind} {{1}}",
                    [I1, kind], kind, lambda condition, a: zero if condition else a)
    yield Operation(f"phi {kind}", f"""br i1 {{0}}, label {{r}}.yes, label {{r}}.no
        {{label}}.yes: br label {{r}}.end
        {{label}}.no: br label {{r}}.end
        {{label}}.end: {{r}} = phi {kind} [{{1}}, {{r}}.yes], [undef, {{r}}.no]""",
                    [I1, kind], kind, lambda condition, a: a if condition else zero)
    if kind.bits > 1:
        yield same("misaligned store and load", f"""{{r}}.at = call ptr @misaligned()
            store {kind} {{0}}, ptr {{r}}.at
            {{r}}.again = call ptr @misaligned()
            {{r}} = load {kind}, ptr {{r}}.again""")
    if kind in PASSABLE:
        callee = f"@identity.{kind.suffix}"
        yield same("call", f"{{r}} = call {kind} {callee}({kind} {{0}})")
        yield same("call with an extra argument",
                   f"{{r}} = call {kind} {callee}({kind} {{0}}, i32 7)")
        yield Operation(f"call without its {kind}", f"{{r}} = call {kind} {callee}()", [I1], kind,
                        lambda _: zero)


def switch(kind):
    labels = list(dict.fromkeys([*kind.edges[::2], *range(3, 9)]))
    cases = " ".join(f"{kind} {kind.literal(bits)}, label {{r}}.{bits}" for bits in labels)
    blocks = "\n".join(f"{{label}}.{bits}: br label {{r}}.end" for bits in [*labels, "other"])
    values = "".join(f"[{number}, {{r}}.{bits}], " for number, bits in enumerate(labels))
    return Operation(f"switch {kind}", f"""switch {kind} {{0}}, label {{r}}.other [{cases}]
        {blocks}
        {{label}}.end: {{r}} = phi i32 {values}[99, {{r}}.other]""", [kind], I32,
                     lambda a: labels.index(a) if a in labels else 99)


FAMILIES = {
    "arithmetic": [
        *(integer_operation(*entry, kind) for entry in ARITHMETIC.items() for kind in INTEGERS),
        *(integer_operation(*entry, kind) for entry in LOGIC.items() for kind in BOOLEANS)],
    "division": [division(name, kind) for name in DIVISIONS for kind in INTEGERS],
    "floats": [float_operation(name, kind) for name in FLOAT_ARITHMETIC for kind in FLOATS],
    "comparisons": [
        *(integer_comparison(name, kind) for kind in INTEGERS
          for name in "eq ne ult ule ugt uge slt sle sgt sge".split()),
        *(float_comparison(name, kind) for name in FLOAT_PREDICATES for kind in FLOATS)],
    "casts": list(casts()),
    "lanes": [
        *(operation for kind in TYPES for operation in selections(kind)),
        *(operation for kind in VECTORS for lane in (0, 1, kind.lanes - 1)
          for operation in lane_accesses(kind, lane))],
    "intrinsics": INTRINSICS,
    "atomics": [operation for kind in SCALAR_INTEGERS for operation in atomics(kind)],
    "transfers": [*(operation for kind in TYPES for operation in transfers(kind)),
                  *map(switch, SCALAR_INTEGERS)],
}
