"""Writes a small program as LLVM 3.7's snapshots did, with debug metadata that no release can read.

Run as a script, it writes the file to standard output.
"""
import sys
from dataclasses import dataclass

MODULE, CONSTANTS, FUNCTION, SYMBOLS, METADATA, ATTACHMENTS, TYPES = 8, 11, 12, 14, 15, 16, 17
ID_WIDTH = 3


@dataclass
class Block:
    id: int
    entries: list  # blocks, and records: tuples that start with their code


def fixed(value, width):
    return format(value, f"0{width}b")[::-1]


def variable(value, width):
    more = 1 << (width - 1)
    if value < more:
        return fixed(value, width)
    return fixed(value % more + more, width) + variable(value // more, width)


def aligned(bits):
    return bits + "0" * (-len(bits) % 32)


def append(bits, entry, id_width=ID_WIDTH):
    if not isinstance(entry, Block):
        code, *operands = entry
        numbers = (variable(number, 6) for number in [code, len(operands), *operands])
        return bits + fixed(3, id_width) + "".join(numbers)
    body = ""
    for inner in entry.entries:
        body = append(body, inner)
    body = aligned(body + fixed(0, ID_WIDTH))
    bits = aligned(bits + fixed(1, id_width) + variable(entry.id, 8) + variable(ID_WIDTH, 4))
    return bits + fixed(len(body) // 32, 32) + body


def encode(module):
    bits = append("", module, id_width=2)
    return b"BC\xc0\xde" + int(bits[::-1], 2).to_bytes(len(bits) // 8, "little")


def program():
    """int _start(int x) { return x + 42; }, which also tells a debugger about x."""
    i32, void, metadata, start_type, debug_type, start_pointer, debug_pointer = range(7)
    return Block(MODULE, [
        (1, 1),  # the version in which operands count back from their instruction
        Block(TYPES, [(1, 7), (7, 32), (2,), (16,), (21, 0, i32, i32),
                      (21, 0, void, metadata, metadata, metadata),
                      (8, start_type, 0), (8, debug_type, 0)]),
        (8, start_pointer, 0, 0, 0, 0, 0, 0, 0),  # value 0, defined
        (8, debug_pointer, 0, 1, 0, 0, 0, 0, 0),  # value 1, declared
        Block(METADATA, [
            (1, *b"x"),
            (21, 0, 1, 1, 1),  # a subprogram with too few fields
            (27, 0, 257, 1, 1, 1, 1, 1, 1, 0, 0),  # a variable whose scope is a string
            (4, *b"llvm.dbg.cu"), (10, 1),
        ]),
        Block(METADATA, [(6, 0, *b"dbg"), (6, 1, *b"tbaa")]),
        Block(SYMBOLS, [(1, 0, *b"_start"), (1, 1, *b"llvm.dbg.declare")]),
        Block(FUNCTION, [
            (1, 1),  # one block; the parameter is value 2
            Block(CONSTANTS, [(1, i32), (4, 2 * 42)]),
            Block(METADATA, [(2, i32, 2)]),  # node 3 is the parameter
            (34, 0, 0, 3, 4 - 3, 4 - 2, 4 - 1),  # llvm.dbg.declare(node 3, node 2, node 1)
            (35, 1, 1, 2, 0),  # its source location
            (2, 2, 1, 0),  # add
            (33,),
            (10, 1),  # ret
            Block(ATTACHMENTS, [(11, 1, 1, 2)]),
        ]),
    ])


if __name__ == "__main__":
    sys.stdout.buffer.write(encode(program()))
