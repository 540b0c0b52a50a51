"""Writes the functions of <arm_neon.h> to standard output.

NEON has a few hundred operations, and an intrinsic for each on every type and in several forms.
neon.txt has a row for each operation, whose value is C with these words in it:

    a b c d       the operands
    T             the row's vector; `types_for` has the other types, which derive from it
    $add, $add.W  the intrinsic vadd for T, or for W
    @name         as the whole value: a reserved operation

A row whose name has `?` is for 64 bits, and with a `q` there for 128. Any other is for 64 bits, or
for 128 if it ends in `*`. Its forms are letters:

    l     also _n, _lane and _laneq, whose last operand is one number
    h, j  also _high, which widens the upper halves, or narrows into one
    s, d  also on scalars: all of them, or only floats and 64-bit integers
    q, r  the name has a `q`; it has the suffix of the result too
"""
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, product
from pathlib import Path

GROUPS = {
    "signed": "s8 s16 s32 s64", "unsigned": "u8 u16 u32 u64", "float": "f32 f64", "poly": "p8 p16",
    "short": "s8 s16 s32 u8 u16 u32", "long": "s16 s32 s64 u16 u32 u64", "bytes": "s8 u8 p8",
    "integer": "signed unsigned", "number": "integer float", "all": "number poly",
}
KINDS = {"s": "int", "u": "uint", "f": "float", "p": "poly"}
MACROS = {
    "TO": "__PNACL_CONVERT", "DUP": "__PNACL_DUP", "SELECT": "__PNACL_SELECT",
    "EVENS": "__PNACL_EVENS", "ODDS": "__PNACL_ODDS", "ACROSS": "__PNACL_ACROSS",
    "IS_INVALID_PRODUCT": "__PNACL_IS_INVALID_PRODUCT", "ABS": "__builtin_elementwise_abs",
    "MIN": "__builtin_elementwise_min", "MAX": "__builtin_elementwise_max",
}


@dataclass(frozen=True)
class Shape:
    kind: str
    bits: int
    lanes: int  # 0 for a scalar

    @property
    def suffix(self) -> str:
        return f"{self.kind}{self.bits}"

    @property
    def q(self) -> str:
        return "q" if self.bits * self.lanes == 128 else ""

    @property
    def element(self) -> "Shape":
        return replace(self, lanes=0)

    def sized(self, bits: int) -> "Shape":
        return replace(self, lanes=bits // self.bits)

    def array(self, count: int) -> str:
        return f"{str(self).removesuffix('_t')}x{count}_t"

    def __str__(self) -> str:
        if self.bits * self.lanes > 128:  # only on the way to a result
            return f"__p{self.suffix}x{self.lanes}"
        return f"{KINDS[self.kind]}{self.bits}{f'x{self.lanes}' if self.lanes else ''}_t"


Type = Shape | str


@dataclass(frozen=True)
class Function:
    """Its name is v, then these four: vmlaq_lane_s16 has mla, q, _lane and _s16."""
    head: str
    size: str
    tail: str
    suffix: str
    result: Type
    parameters: list[Type]
    body: str

    @property
    def name(self) -> str:
        return f"v{self.head}{self.size}{self.tail}{self.suffix}"

    def call(self, arguments: list[str]) -> str:
        return f"{self.name}({', '.join(arguments)})"

    def operands(self) -> list[str]:
        return list("abcde"[:len(self.parameters)])

    def __str__(self) -> str:
        parameters = ", ".join(map("{} {}".format, self.parameters, self.operands()))
        body, declaration = self.body, ""
        if body.startswith("@"):
            declaration = (f"__PNACL_OPERATION({self.result}, {body[1:]}, {self.name}, "
                           f"{', '.join(map(str, self.parameters))})\n")
            body = f"__pnacl_{body[1:]}_{self.name}({', '.join(self.operands())})"
        if self.result != "void" and "return" not in body:
            body = f"return ({self.result})({body})"
        text = f"{declaration}__PNACL_NEON {self.result} {self.name}({parameters}) {{ {body}; }}"
        return re.sub(r"\b[abcdeikr]\b", r"__\g<0>", text)  # a program may have such macros


def shapes_in(group: str, bits: int) -> Iterator[Shape]:
    for word in group.split():
        if word in GROUPS:
            yield from shapes_in(GROUPS[word], bits)
        else:
            yield Shape(word[0], int(word[1:]), bits // int(word[1:]))


def types_for(shape: Shape) -> dict[str, Type]:
    wide, narrow = replace(shape, bits=2 * shape.bits), replace(shape, bits=shape.bits // 2)
    unsigned, whole = replace(shape, kind="u"), shape.sized(128)
    return {
        "T": shape, "U": unsigned, "S": replace(shape, kind="s"), "F": replace(shape, kind="f"),
        "W": wide, "N": narrow, "NU": replace(narrow, kind="u"),
        "P": replace(wide, lanes=shape.lanes // 2), "D": shape.sized(64), "Q": whole,
        "E": shape.element, "WE": wide.element, "I": "int",
        "E*": f"{shape.element} *", "CONST_E*": f"const {shape.element} *",
        "INDEX": unsigned if shape.kind == "p" else shape,
        **{f"T{count}": shape.array(count) for count in (2, 3, 4)},
        **{f"Q{count}": whole.array(count) for count in (2, 3, 4)},
    }


def expand(value: str, shape: Shape, known: set[str]) -> str:
    types, bits = types_for(shape), shape.bits
    highest = 2 ** (bits - 1) - 1 if shape.kind == "s" else 2 ** bits - 1
    words = {**types, **MACROS, "BITS": bits, "LANES": shape.lanes, "HALF": shape.lanes // 2,
             "TWICE": 2 * shape.lanes, "HIGHEST": f"({shape.element}){highest}U",
             "LOWEST": f"({shape.element})~{highest}ULL"}

    def sibling(match: re.Match[str]) -> str:
        head, tail, other = match[1], match[2], types[match[3] or "T"]
        assert isinstance(other, Shape)
        suffix = f"_{other.suffix}_{shape.suffix}" if head == "cvt" else f"_{other.suffix}"
        names = [f"v{head}{size}{tail}{suffix}" for size in (other.q, "")]
        return next(name for name in names if name in known)

    quiet_nan = "0x7fc00000" if bits == 32 else "0x7ff8000000000000"
    value = re.sub(r"COUNT\((\w)\)", r"((S)((U)\1 << (BITS - 8)) >> (BITS - 8))", value)
    value = re.sub(r"IS_QUIET\((\w)\)", rf"(~(U)\1 & {quiet_nan}) == 0", value)
    value = re.sub(r"\$([a-z0-9]+)(\w*)(?:\.([A-Z]+))?", sibling, value)
    return re.sub(r"\b[A-Z][A-Z_0-9]*\b", lambda match: str(words[match[0]]), value)


def high_form(base: Function, shape: Shape, forms: list[str]) -> Function:
    high = replace(base, head=f"{base.head}_high")
    if "h" in forms:
        arguments = [f"vget_high_{shape.suffix}({name})" if type_ == shape else name
                     for name, type_ in zip(base.operands(), base.parameters)]
        parameters = [shape.sized(128) if type_ == shape else type_ for type_ in base.parameters]
        return replace(high, parameters=parameters, body=base.call(arguments))
    assert isinstance(base.result, Shape)
    upper = base.call(list("bcd"[:len(base.parameters)]))
    return replace(high, result=base.result.sized(128), parameters=[base.result, *base.parameters],
                   body=f"vcombine_{base.result.suffix}(a, {upper})")


def scalar_form(base: Function, shape: Shape) -> Function:
    def element_of(type_: Type) -> Type:
        return type_.element if isinstance(type_, Shape) else type_

    arguments = [f"__PNACL_DUP({type_}, {name})" if isinstance(type_, Shape) else name
                 for name, type_ in zip(base.operands(), base.parameters)]
    return replace(base, size={8: "b", 16: "h", 32: "s", 64: "d"}[shape.bits],
                   result=element_of(base.result),
                   parameters=list(map(element_of, base.parameters)),
                   body=f"{base.call(arguments)}[0]")


def lane_forms(base: Function) -> Iterator[Function]:
    *kept, last = base.parameters
    assert isinstance(last, Shape)
    *names, number = base.operands()
    lane = f"{number}[{'abcde'[len(names) + 1]}]"
    variants: list[tuple[str, list[Type], str]] = [("_lane", [last.sized(64), "int"], lane),
                                                   ("_laneq", [last.sized(128), "int"], lane)]
    if last.lanes:
        variants.append(("_n", [last.element], number))
    for tail, parameters, value in variants:
        argument = f"__PNACL_DUP({last}, {value})" if last.lanes else value
        yield replace(base, tail=tail, parameters=kept + parameters,
                      body=base.call([*names, argument]))


def with_forms(base: Function, shape: Shape, forms: list[str]) -> Iterator[Function]:
    functions = [base]
    if "h" in forms or "j" in forms:
        functions.append(high_form(base, shape, forms))
    has_scalar = "s" in forms or ("d" in forms and (shape.kind == "f" or shape.bits == 64))
    if has_scalar and not base.size:
        functions.append(scalar_form(base, shape))
    for function in functions:
        yield function
        if "l" in forms and shape.bits > 8:
            yield from lane_forms(function)


def functions_of_row(row: str, known: set[str]) -> Iterator[Function]:
    name, group, signature, letters, value = (cell.strip() for cell in row.split("|", 4))
    head, separator, tail = name.replace("?", "").removesuffix("*").partition("_")
    forms = letters.split()
    for bits in (64, 128) if "?" in name else (128,) if "*" in name else (64,):
        for shape in shapes_in(group, bits):
            types = types_for(shape)
            result, *parameters = (types.get(word, word) for word in re.split(":? ", signature))
            suffix = f"_{shape.suffix}"
            if "r" in forms and isinstance(result, Shape):
                suffix = f"_{result.suffix}{suffix}"
            size = shape.q if "?" in name or "q" in forms else ""
            base = Function(head, size, separator + tail, suffix, result, parameters,
                            expand(value, shape, known))
            yield from with_forms(base, shape, forms)


def shuffle(first: str, second: str, lanes: Iterable[int]) -> str:
    return f"__builtin_shufflevector({first}, {second}, {', '.join(map(str, lanes))})"


def regroup(vectors: list[str], lanes: int, order: list[int]) -> list[str]:
    """Puts the lanes of two or three vectors in another order."""
    first, second = vectors[:2]
    if len(vectors) == 3:
        first, second = (shuffle(first, second, range(2 * lanes)),
                         shuffle(vectors[2], vectors[2], range(2 * lanes)))
    return [shuffle(first, second, order[start:start + lanes])
            for start in range(0, len(order), lanes)]


def deal(vectors: list[str], lanes: int) -> list[str]:
    """Deals the lanes out in turn. Four vectors go in pairs, for which there are instructions."""
    count = len(vectors)
    if count == 4:
        evens, odds = zip(deal(vectors[:2], lanes), deal(vectors[2:], lanes))
        return [*chain(*zip(deal(list(evens), lanes), deal(list(odds), lanes)))]
    return regroup(vectors, lanes, sorted(range(count * lanes), key=lambda place: place % count))


def interleave(vectors: list[str], lanes: int) -> list[str]:
    """Undoes `deal`."""
    if len(vectors) == 4:
        lows, highs = zip(interleave(vectors[::2], lanes), interleave(vectors[1::2], lanes))
        return interleave(list(lows), lanes) + interleave(list(highs), lanes)
    return regroup(vectors, lanes,
                   sorted(range(len(vectors) * lanes), key=lambda place: place % lanes))


def structure_functions(shape: Shape, count: int) -> Iterator[Function]:
    """Loads and stores of several vectors, which in memory are interleaved or follow each other."""
    array, lanes, q, suffix = shape.array(count), shape.lanes, shape.q, f"_{shape.suffix}"
    source, destination, each = f"const {shape.element} *", f"{shape.element} *", range(count)

    def load(head: str, tail: str, suffix: str, more: list[Type], values: list[str]) -> Function:
        return Function(head, q, tail, suffix, array, [source, *more],
                        f"{array} r = {{{{{', '.join(values)}}}}}; return r")

    def store(head: str, tail: str, suffix: str, more: list[Type], calls: list[str]) -> Function:
        return Function(head, q, tail, suffix, "void", [destination, array, *more],
                        "; ".join(calls))

    stored = [f"vld1{q}{suffix}(a + {n * lanes})" for n in each]
    given = [f"b.val[{n}]" for n in each]
    yield load("ld1", "", f"{suffix}_x{count}", [], stored)
    dealt = load(f"ld{count}", "", suffix, [], deal(given, lanes))
    yield replace(dealt, body=f"{array} b = vld1{q}{suffix}_x{count}(a); {dealt.body}")
    yield load(f"ld{count}", "_dup", suffix, [], [f"vld1{q}_dup{suffix}(a + {n})" for n in each])
    yield load(f"ld{count}", "_lane", suffix, [array, "int"],
               [f"vld1{q}_lane{suffix}(a + {n}, {given[n]}, c)" for n in each])
    yield store("st1", "", f"{suffix}_x{count}", [],
                [f"vst1{q}{suffix}(a + {n * lanes}, {given[n]})" for n in each])
    yield store(f"st{count}", "", suffix, [],
                [f"vst1{q}{suffix}(a + {n * lanes}, {vector})"
                 for n, vector in enumerate(interleave(given, lanes))])
    yield store(f"st{count}", "_lane", suffix, ["int"],
                [f"vst1{q}_lane{suffix}(a + {n}, {given[n]}, c)" for n in each])


def main() -> None:
    shapes = [*shapes_in("all", 64), *shapes_in("all", 128)]
    for shape in shapes:
        print(f"typedef __p{shape.suffix.replace('p', 'u')}x{shape.lanes} {shape};")
        for count in 2, 3, 4:
            array = shape.array(count)
            print(f"typedef struct {array} {{ {shape} val[{count}]; }} {array};")
        # A shuffle needs its lanes to be constants already.
        print(f"#define vext{shape.q}_{shape.suffix}(a, b, n) __PNACL_SHUFFLE(({shape})(a), "
              f"({shape})(b), {shape.lanes}, __PNACL_FROM, n)")
    known: set[str] = set()
    for row in Path(__file__).with_name("neon.txt").read_text().splitlines():
        if row and not row.startswith("#"):
            for function in functions_of_row(row, known):
                known.add(function.name)
                print(function)
    for shape, count in product(shapes, (2, 3, 4)):
        print(*structure_functions(shape, count), sep="\n")
    for to, from_ in product(shapes, shapes):
        if to != from_ and to.q == from_.q:
            suffix = f"_{to.suffix}_{from_.suffix}"
            print(Function("reinterpret", to.q, "", suffix, to, [from_], "a"))


main()
