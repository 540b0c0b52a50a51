"""A function that the translator cuts up, to keep LLVM's time linear, must compute the same."""
import re

import pytest

from harness import compile_c, tool

CASES, STEPS = 1100, 700
MASK = 2**32 - 1
# Some values share a block, and some go straight to the join or have no case.
SOURCE = """#include <stdio.h>
static volatile unsigned word = 1;
unsigned table[8];

__attribute__((noinline)) static unsigned interpret(unsigned x)
{
    unsigned y = 0;
    for (unsigned i = word - 1; i < %d; i++)
        switch (i - 9) { %s default: y ^= x; }
    return x + y;
}

__attribute__((noinline)) static unsigned repeat_long_block(unsigned x)
{
    for (unsigned i = word; i < 4; i++) { %s }
    return x;
}

int main(void)
{
    printf("%%u\\n", repeat_long_block(interpret(word)));
}
""" % (4 * CASES,
       "".join(f"case {4 * i}: case {4 * i + 1}: x = x * {2 * i + 3} + y; y += {i}; "
               f"case {4 * i + 2}: break;\n" for i in range(CASES)),
       "".join(f"table[x % 8] += {i}; x = x * 5 + table[{i % 8}];\n" for i in range(STEPS)))


def expected_output():
    x, y, table = 1, 0, [0] * 8
    for value in range(-9, 4 * CASES - 9):
        if value < 0 or value % 4 == 3:
            y ^= x
        elif value % 4 < 2:
            x, y = (x * (value // 4 * 2 + 3) + y) & MASK, (y + value // 4) & MASK
    x = (x + y) & MASK
    for i in list(range(STEPS)) * 3:
        table[x % 8] += i
        x = (x * 5 + table[i % 8]) & MASK
    return f"{x}\n"


@pytest.mark.portable
@pytest.mark.parametrize("level", [1, 2])
def test_the_result_is_unchanged(run, level):
    assert run(compile_c(SOURCE, "-O1"), level=level).expect_success().text == expected_output()


def test_the_switch_is_cut():
    pexe = compile_c(SOURCE, "-O1", "-g")
    text = tool("pnacl-translate", "-arch", "x86-64", "-S", pexe).expect_success().text
    entries = re.findall(r"\.long\s+\.LBB\w+-(\.LJTI\w+)", text)
    assert len(entries) > 3 * CASES > max(entries.count(table) for table in set(entries))
