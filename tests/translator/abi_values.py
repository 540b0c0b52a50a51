"""The ABI's types. A scalar's value is its bits, and a vector's is a tuple of those."""
import ctypes
import math
import random
import struct
from dataclasses import dataclass
from functools import cached_property

ANY_NAN = None  # stands for a result whose payload the target may choose
SLOT_SIZE = 16

FLOAT_EDGES = [0.0, -0.0, 1.0, -1.0, -0.75, 2.5, 0.1, -7.0, math.inf, -math.inf, math.nan]
# Each side of each integer type's bounds.
CONVERSION_EDGES = [sign * (2.0**bits * scale + step)
                    for bits in (0, 7, 8, 15, 16, 31, 32, 63, 64) for sign in (1, -1)
                    for scale, step in [(1, 0), (1, -0.5), (1, 1),
                                        (1 - 2**-24, 0), (1 - 2**-53, 0)]]


@dataclass(frozen=True)
class Type:
    bits: int
    is_float: bool = False
    lanes: int = 1

    def __str__(self):
        name = {32: "float", 64: "double"}[self.bits] if self.is_float else f"i{self.bits}"
        return f"<{self.lanes} x {name}>" if self.lanes > 1 else name

    @property
    def suffix(self):
        """Its name in the name of an intrinsic."""
        return f"{f'v{self.lanes}' * (self.lanes > 1)}{'f' if self.is_float else 'i'}{self.bits}"

    @cached_property
    def element(self):
        return Type(self.bits, self.is_float)

    @property
    def mask(self):
        """The type of a comparison's result."""
        return Type(1, lanes=self.lanes)

    @cached_property
    def stored(self):
        """The type that holds it in memory, where there are no booleans."""
        if self.bits > 1:
            return self
        return Type(8 * SLOT_SIZE // self.lanes if self.lanes > 1 else 8, lanes=self.lanes)

    def wrap(self, number):
        return number & ((1 << self.bits) - 1)

    def signed(self, bits):
        return bits - (bits >> (self.bits - 1) << self.bits)

    def to_float(self, bits):
        return struct.unpack("<f" if self.bits == 32 else "<d",
                             bits.to_bytes(self.bits // 8, "little"))[0]

    def from_float(self, number):
        rounded = (ctypes.c_float if self.bits == 32 else ctypes.c_double)(number)
        return int.from_bytes(bytes(rounded), "little")

    def split(self, value):
        return value if self.lanes > 1 else (value,)

    def join(self, lanes):
        return tuple(lanes) if self.lanes > 1 else lanes[0]

    @cached_property
    def layout(self):
        letter = {8: "B", 16: "H", 32: "I", 64: "Q"}[self.stored.bits]
        return struct.Struct(f"<{self.lanes}{letter}")

    def pack(self, value):
        return self.layout.pack(*self.split(value)).ljust(SLOT_SIZE, b"\0")

    def unpack(self, data, offset=0):
        return self.join(self.layout.unpack_from(data, offset))

    def agree(self, actual, expected):
        return actual == expected or all(
            math.isnan(self.to_float(got)) if wanted is ANY_NAN else got == wanted
            for got, wanted in zip(self.split(actual), self.split(expected)))

    def show(self, value):
        return " ".join("NaN" if lane is ANY_NAN else hex(lane) for lane in self.split(value))

    def literal(self, bits):
        """LLVM writes a float as the double of the same value."""
        if not self.is_float:
            return str(self.signed(bits))
        if self.bits == 32:
            bits = DOUBLE.from_float(self.to_float(bits))
        return f"0x{bits:016X}"

    def spread(self, scalars):
        """Values in which each of the scalars comes once in each lane."""
        return [self.join([scalars[(first + lane) % len(scalars)] for lane in range(self.lanes)])
                for first in range(len(scalars))]

    @cached_property
    def scalar_edges(self):
        top = 1 << (self.bits - 1)
        if self.bits == 1:
            return [0, 1] if self.lanes == 1 else [0, 1, 1, 0, 0, 0, 1]
        if self.is_float:
            infinity = self.from_float(math.inf)
            least_normal = infinity & -infinity
            return [*map(self.from_float, FLOAT_EDGES), 1, least_normal, infinity - 1]
        numbers = [0, 1, 2, 7, self.bits - 1, self.bits, self.bits + 1, top - 1, top, top + 1,
                   -1, -2, 1 << (self.bits // 2), random.Random(self.bits).getrandbits(self.bits)]
        return list(dict.fromkeys(map(self.wrap, numbers)))

    @cached_property
    def edges(self):
        return self.spread(self.scalar_edges)


I1, I8, I16, I32, I64 = map(Type, (1, 8, 16, 32, 64))
FLOAT, DOUBLE, V4FLOAT = Type(32, True), Type(64, True), Type(32, True, 4)
SCALAR_INTEGERS = [I8, I16, I32, I64]
INTEGERS = [*SCALAR_INTEGERS, *(Type(bits, lanes=128 // bits) for bits in (8, 16, 32))]
FLOATS = [FLOAT, DOUBLE, V4FLOAT]
BOOLEANS = [Type(1, lanes=lanes) for lanes in (1, 4, 8, 16)]
TYPES = INTEGERS + FLOATS + BOOLEANS
VECTORS = [kind for kind in TYPES if kind.lanes > 1]
PASSABLE = [kind for kind in TYPES if kind not in (I1, I8, I16)]


class Body:
    """Collects a function's instructions."""

    def __init__(self):
        self.lines = []

    def name(self):
        """A name for the next line to define."""
        return f"%v{len(self.lines)}"

    def add(self, line):
        self.lines.append(line)

    def value(self, instruction):
        name = self.name()
        self.add(f"{name} = {instruction}")
        return name

    def constant(self, kind, value):
        if kind.lanes == 1:
            return kind.literal(value)
        vector, element = "undef", kind.element
        for lane, bits in enumerate(value):
            vector = self.value(
                f"insertelement {kind} {vector}, {element} {element.literal(bits)}, i32 {lane}")
        return vector

    def pointer(self, address, offset=0):
        if offset:
            address = self.value(f"add i32 {address}, {offset}")
        return self.value(f"inttoptr i32 {address} to ptr")

    def load(self, kind, address, offset=0):
        value = self.value(f"load {kind.stored}, ptr {self.pointer(address, offset)}")
        return value if kind.bits > 1 else self.value(f"trunc {kind.stored} {value} to {kind}")

    def store(self, kind, value, address, offset=0):
        if kind.bits == 1:
            value = self.value(f"zext {kind} {value} to {kind.stored}")
        self.add(f"store {kind.stored} {value}, ptr {self.pointer(address, offset)}")

    def apply(self, operation, operands):
        result = self.name()
        self.add(operation.text.format(*operands, r=result, label=result[1:]))
        return result

    def define(self, header):
        return "\n  ".join([f"define {header} {{", *self.lines]) + "\n}\n"
