"""Faults become traps that name their kind and their function, wherever they happen."""
import re

import pytest

pytestmark = pytest.mark.portable

MEMORY, OVERFLOW = "memory access", "stack overflow"


@pytest.mark.parametrize("case, kind, functions", [
    ("null_store", "address 0x00000010", ["inner", "outer"]),
    ("null_store_on_a_thread", MEMORY, ["inner", "outer"]),
    ("many_threads_trap", MEMORY, ["inner", "outer"]),
    ("fault_in_memmove", MEMORY, ["copy"]),
    ("store_to_a_read_only_page", MEMORY, ["store_to_a_read_only_page", "_start"]),
    ("fault_in_the_irt", "past the end of a mapped file", ["wait_past_the_end"]),
    ("native_overflow", OVERFLOW, ["recurse", "recurse"]),
    ("native_overflow_on_a_thread", OVERFLOW, ["recurse", "recurse"]),
    ("overflow_in_the_irt", OVERFLOW, ["recurse_into_the_irt"] * 2),
    ("guest_overflow", OVERFLOW, ["recurse_with_arrays"] * 2),
    ("guest_overflow_on_a_thread", OVERFLOW, ["recurse_with_arrays"] * 2),
    ("call_past_the_irt", "pointer 0x0001fff8", ["call_pointer"]),
    ("call_inside_an_irt_function", "pointer 0x0001", ["call_pointer"]),
    ("jump_to_another_thread", "longjmp", ["jump"]),
    ("thread_returns", "function returned", []),
])
def test_trap(run, guest, case, kind, functions):
    result = run(guest("endings"), case, options=["--dir", ".", "--memory", "64M"])
    assert result.status == 134, result.stderr
    assert kind in result.stderr
    assert re.search(".*".join(rf"\b{name}\b" for name in functions), result.stderr, re.DOTALL)
