"""What only makes sense on a cross build. `make test-x86-32` and `make test-arm` run these."""
from pathlib import Path

import pytest

from harness import compile_c, is_32_bit, tool

pytestmark = pytest.mark.portable

# LLVM is slow when emulated, so this uses little of the C library.
HOT_LOOP = r"""
    #include <unistd.h>
    __attribute__((noinline)) static double step(double sum, int term) { return sum + term; }
    int main(int count, char **arguments) {
        double sum = 0;
        for (int term = 0; term < count * 1000000; term++)
            sum = step(sum, term);
        return sum != 499999500000.0 || write(1, "done\n", 5) != 5;
    }"""


@pytest.mark.parametrize("program", ["filter_test", "waits_test"])
def test_unit_tests(machine, target, program):
    machine.run_program(target, f"tests/unit/{program}").expect_success()


def test_an_unlimited_stack_leaves_room_for_the_guest(machine, target):
    tool("pnacl-translate", "-arch", target, compile_c(HOT_LOOP), "-o", "image").expect_success()
    machine.execute("sh", "-c", 'ulimit -s "$(ulimit -Hs)" && exec "$0" --image image',
                    machine.folder_of(target) / "bin/pnacl-run").expect_success()


def test_the_loader_runs_on_the_machine_itself(machine, target):
    """That is the JIT on AArch64. The 32-bit targets have none, and translate ahead."""
    result = machine.run_program(target, "bin/pnacl-run", "--no-cache", "--tier-log", "tiers",
                                 compile_c(HOT_LOOP))
    assert result.expect_success().text == "done\n"
    assert is_32_bit(target) or Path("tiers").read_text()


def test_a_vectorised_conversion_rounds_once(run):
    """Each integer is just above a tie between floats, and would be on it as a double."""
    run(compile_c("""
        long long integers[64];
        float signed_floats[64], unsigned_floats[64];
        int main(int count, char **arguments) {
            for (int i = 0; i < 64; i++)
                ((volatile long long *)integers)[i] = (1LL << 60) + (1LL << 36) + 1 + i;
            for (int i = 0; i < 64 * count; i++) {
                signed_floats[i] = -integers[i];
                unsigned_floats[i] = 8ULL * integers[i];
            }
            for (volatile int i = 0; i < 64; i++)
                if (signed_floats[i] != -0x1.000002p60f || unsigned_floats[i] != 0x1.000002p63f)
                    return 1;
        }""")).expect_success()
