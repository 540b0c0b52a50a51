"""Gathers many small kernels in one pexe, which driver.ll calls as its input asks."""
import struct
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from abi_values import PASSABLE, SCALAR_INTEGERS, SLOT_SIZE, Type
from harness import tool

HERE = Path(__file__).parent
REQUEST_SIZE = 64

# LLVM's parser declares its own intrinsics as it meets them.
DECLARATIONS = """
declare i32 @llvm.nacl.setjmp(ptr)
declare void @llvm.nacl.longjmp(ptr, i32)
declare i32 @llvm.nacl.read.tp()
declare void @llvm.nacl.atomic.fence(i32)
declare void @llvm.nacl.atomic.fence.all()
declare i1 @llvm.nacl.atomic.is.lock.free(i32, ptr)
""" + "".join(f"""
declare {kind} @llvm.nacl.atomic.load.{kind}(ptr, i32)
declare void @llvm.nacl.atomic.store.{kind}({kind}, ptr, i32)
declare {kind} @llvm.nacl.atomic.rmw.{kind}(i32, ptr, {kind}, i32)
declare {kind} @llvm.nacl.atomic.cmpxchg.{kind}(ptr, {kind}, {kind}, i32, i32)
""" for kind in SCALAR_INTEGERS)

IDENTITIES = "".join(
    f"define internal {kind} @identity.{kind.suffix}({kind} %a) {{ ret {kind} %a }}\n"
    for kind in PASSABLE)


def finalize_with_names(text, name):
    """Makes a pexe in the current folder. The text need not declare intrinsics."""
    Path(f"{name}.ll").write_text(text + DECLARATIONS)
    tool("pnacl-finalize", "--keep-names", f"{name}.ll", "-o", f"{name}.pexe").expect_success()
    return Path(f"{name}.pexe").resolve()


@dataclass
class Request:
    label: str
    kernel: int
    operands: bytes
    kind: Type  # of the results
    expected: list

    def encode(self):
        header = struct.pack("<II8x", self.kernel, SLOT_SIZE * len(self.expected))
        return (header + self.operands).ljust(REQUEST_SIZE, b"\0")


class Guest:
    def __init__(self, name, text=""):
        self.name = name
        self.texts = [text, IDENTITIES, (HERE / "driver.ll").read_text()]
        self.kernel_count = 0
        self.requests = []

    def add_kernel(self, body):
        """The body has the addresses %operands and %results. Returns the kernel's index."""
        body.add("ret void")
        self.texts.append(
            body.define(f"internal void @kernel{self.kernel_count}(i32 %operands, i32 %results)"))
        self.kernel_count += 1
        return self.kernel_count - 1

    @cached_property
    def pexe(self):
        table = ", ".join(f"ptr @kernel{index}" for index in range(self.kernel_count))
        return finalize_with_names(
            "\n".join(self.texts) +
            f"@kernels = internal constant [{self.kernel_count} x ptr] [{table}]\n", self.name)

    def check_results(self, run):
        """Makes all of the guest's requests in one run."""
        stdin = b"".join(request.encode() for request in self.requests)
        output = run(self.pexe, stdin=stdin).expect_success().stdout
        offset, wrong = 0, []
        for request in self.requests:
            kind = request.kind
            for number, expected in enumerate(request.expected):
                actual = kind.unpack(output, offset)
                offset += SLOT_SIZE
                if not kind.agree(actual, expected):
                    wrong.append(f"{request.label}: result {number} of kernel{request.kernel} is "
                                 f"{kind.show(actual)}, not {kind.show(expected)}")
        assert offset == len(output) > 0
        assert not wrong, f"{len(wrong)} wrong results in {self.pexe}\n" + "\n".join(wrong[:20])

    def trap_message(self, run, request):
        """What pnacl-run says after "trap: "."""
        result = run(self.pexe, stdin=request.encode())
        assert result.status == 134, f"{request.label}: status {result.status}\n{result.stderr}"
        line, = result.stderr.splitlines()
        return line.partition(": trap: ")[2]
