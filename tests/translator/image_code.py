"""Reads the machine code back from an image, as protocol/image.h lays it out."""
import re
import struct

from harness import LLVM_BIN, execute, tool

TARGETS = {  # llvm-mc's names
    "x86-64": ["-triple=x86_64", "-output-asm-variant=1"],
    "x86-32": ["-triple=i686", "-output-asm-variant=1"],
    "aarch64": ["-triple=aarch64", "-mattr=+all"],
    "armv7": ["-triple=armv7"],
}
X86_32_IMAGE = r"161\d{7}\]"  # an address from 0x60000000 on, where constants are


def translate(pexe, *flags):
    """What pnacl-translate writes."""
    return tool("pnacl-translate", *flags, pexe, "-o", "-").expect_success().stdout


def code_of(image_file):
    offset, size = struct.unpack_from("<QQ", image_file, 40)
    return image_file[offset:offset + size]


def unit_offsets(image):
    size, _, _, _, _, unit = struct.unpack_from("<6I", image, 16)
    while 0 < unit < size:
        yield unit
        unit += struct.unpack_from("<I", image, unit)[0]


def named_functions(image):
    """Yields the name and the machine code of each function. The pexe must have kept its names."""
    function_count, = struct.unpack_from("<I", image, 24)
    names, = struct.unpack_from("<I", image, 56)
    for unit in unit_offsets(image):
        table, table_size = struct.unpack_from("<II", image, unit + 28)
        symbols = image[unit + table:unit + table + table_size]
        for routine, _, offset, length in struct.iter_unpack("<4I", symbols):
            start = unit + offset
            if routine < function_count:
                name, = struct.unpack_from("<I", image, names + 4 * routine)
                yield image[name:image.index(0, name)].decode(), image[start:start + length]


def disassemble(image_file, target):
    """Maps each function's name to its instructions."""
    # One run serves all functions, with an instruction between them that no function has.
    marker, text = (b"\xf4", "hlt") if target.startswith("x86") else \
        (b"\x5f\x20\x03\xd5", "wfe") if target == "aarch64" else (b"\x02\xf0\x20\xe3", "wfe")
    names, pieces = zip(*named_functions(code_of(image_file)))
    words = " ".join(map(hex, marker.join(pieces)))
    listing = execute(LLVM_BIN / "llvm-mc", "--disassemble", *TARGETS[target],
                      stdin=words.encode()).expect_success().text
    lines = [" ".join(re.sub(r"\s(# |//|@ ).*", "", line).split()) for line in listing.splitlines()]
    bodies = "\n".join(line for line in lines if line[:1].isalpha()).split(f"\n{text}\n")
    return {name: body.splitlines() for name, body in zip(names, bodies, strict=True)}


def x86_events(mnemonic, operands, is_locked):
    access = re.search(rf"(\w+) ptr \[(?![re]sp|rip|{X86_32_IMAGE})", operands)
    # LLVM may make a fence of a locked update that leaves a word of the stack unchanged.
    is_locked_nothing = is_locked and mnemonic == "or" and re.search(r"\[[re]sp.*\], 0$", operands)
    if mnemonic == "mfence" or is_locked_nothing:
        return ["fence"]
    if mnemonic[0] == "j" and mnemonic != "jmp":
        return ["branch"]
    if not access or mnemonic == "nop":
        return []
    bits = {"byte": 8, "word": 16, "dword": 32, "qword": 64}[access[1]]
    if is_locked or mnemonic == "xchg":
        return [f"locked{bits}"]
    if access.start() > 0 or mnemonic in ("cmp", "test"):
        return [f"load{bits}"]
    return [f"store{bits}"] if mnemonic.startswith("mov") else [f"load{bits}", f"store{bits}"]


def arm_events(mnemonic, operands):
    if mnemonic == "dmb":
        return [{"ish": "fence", "ishld": "load-fence"}[operands]]
    if re.fullmatch(r"b\.\w+|[ct]bn?z|bx?(eq|ne)", mnemonic):
        return ["branch"]
    if not re.search(r"\[(?!sp|pc|r11|x29|x28)", operands):
        return []
    kind, size = re.fullmatch(r"(ldrex|strex|lda?x?r|stl?x?r)([bhd]?)", mnemonic).groups()
    is_wide = size == "d" or re.search(r"x\w+, \[", operands)
    bits = 64 if is_wide else {"b": 8, "h": 16, "": 32}[size]
    return [{"ldr": "load", "str": "store"}.get(kind, kind) + str(bits)]


def memory_events(instructions, target):
    """Yields the fences, the conditional branches, and the accesses that are not to the native
    stack, the thread's state or constants: "fence", "branch", "load32", "locked8" and so on."""
    for previous, line in zip(["", *instructions], instructions):
        mnemonic, _, operands = line.partition(" ")
        if target.startswith("x86"):
            yield from x86_events(mnemonic, operands, "lock" in (previous, mnemonic))
        else:
            yield from arm_events(mnemonic, operands)
