"""Checks that a pexe's code for x86-32 stays off the x87."""
import re

from harness import tool

# Any other function of the C library might return a float on the x87's stack.
HARMLESS_CALLS = {"memcpy", "memmove", "memset", "__divdi3", "__udivdi3", "__moddi3", "__umoddi3"}


def expect_no_x87(pexe, *flags):
    """Nor MMX, which shares its registers, or %gs. Only the x87's mnemonics begin with an f."""
    assembly = tool("pnacl-translate", "-arch", "x86-32", "-S", *flags, pexe).expect_success().text
    assert "%xmm" in assembly and "%fs:" in assembly
    assert re.findall(r"^\t(?:f|\w.*%(?:st|mm\d|gs)).*", assembly, re.M) == []
    called = re.findall(r"^\t(?:calll|jmp)\t(?!f\d|support_)(\w+)", assembly, re.M)
    assert set(called) <= HARMLESS_CALLS
