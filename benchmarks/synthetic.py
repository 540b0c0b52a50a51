"""Generates LLVM assembly for a pexe of any size, to see how translation scales.

The functions are random chains of loops and branches over arithmetic, memory and calls. Their
lengths are skewed, as in real programs. They are there to be translated: `_start` calls none.
"""
import random
from dataclasses import dataclass, field

OPERATORS = ["add", "add", "add", "sub", "and", "or", "xor", "mul", "shl", "lshr"]
DATA_PER_FUNCTION = 220  # bytes; about a quarter of the file
PARAMETERS = ["%a", "%b", "%c"]


@dataclass
class FunctionWriter:
    chance: random.Random
    number: int
    lines: list[str] = field(default_factory=list)
    block: str = "entry"

    def define(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {instruction}")
        return name

    def start_block(self, name: str) -> None:
        self.lines.append(f"{name}:")
        self.block = name

    def statements(self, visible: list[str]) -> str:
        """Writes a few, each using the one before so that none is dead. Returns the last value."""
        value = visible[-1]
        for _ in range(self.chance.randint(2, 7)):
            other, kind = self.chance.choice(visible[-8:]), self.chance.random()
            if kind < 0.45:
                address = self.define(f"add i32 {other}, {4 * self.chance.randrange(32)}")
                pointer = self.define(f"inttoptr i32 {address} to ptr")
                if kind < 0.15:
                    self.lines.append(f"  store i32 {value}, ptr {pointer}, align 1")
                    continue
                other = self.define(f"load i32, ptr {pointer}, align 1")
            elif kind < 0.55 and self.number > 0:
                callee = self.chance.randrange(self.number)
                other = self.define(f"call i32 @f{callee}(i32 {value}, i32 {other}, i32 %c)")
            elif other == value or kind < 0.8:
                other = str(self.chance.randrange(1, 16))
            value = self.define(f"{self.chance.choice(OPERATORS)} i32 {value}, {other}")
        return value

    def branch_or_loop(self, visible: list[str]) -> str:
        """Writes a block that may be skipped, and may repeat. Returns the value after it."""
        before, body, after = self.block, f"body{len(self.lines)}", f"after{len(self.lines)}"
        start = self.statements(visible)
        skips = self.define(f"icmp ult i32 {start}, {self.chance.choice(PARAMETERS)}")
        self.lines.append(f"  br i1 {skips}, label %{after}, label %{body}")
        self.start_block(body)
        if self.chance.random() < 0.2:
            current = self.define(f"phi i32 [ {start}, %{before} ], [ %{body}.next, %{body} ]")
            result = self.statements([*visible, current])
            self.lines.append(f"  %{body}.next = add i32 {current}, 4")
            repeats = self.define(f"icmp ult i32 %{body}.next, {result}")
            self.lines.append(f"  br i1 {repeats}, label %{body}, label %{after}")
        else:
            result = self.statements([*visible, start])
            self.lines.append(f"  br label %{after}")
        self.start_block(after)
        return self.define(f"phi i32 [ {start}, %{before} ], [ {result}, %{body} ]")

    def write(self) -> str:
        visible = list(PARAMETERS)
        for _ in range(min(200, round(3 * self.chance.paretovariate(1.4)))):
            visible.append(self.branch_or_loop(visible))
        return "\n".join([f"define internal i32 @f{self.number}(i32 %a, i32 %b, i32 %c) {{",
                          "entry:", *self.lines, f"  ret i32 {visible[-1]}", "}\n"])


def generate(function_count: int) -> str:
    """A larger program begins with the functions of a smaller one."""
    chance = random.Random(1)
    functions = [FunctionWriter(chance, number).write() for number in range(function_count)]
    pointers = ", ".join(f"ptr @f{number}" for number in range(function_count))
    data = [f'@d{number} = internal global [{DATA_PER_FUNCTION} x i8] '
            f'c"{chance.randbytes(DATA_PER_FUNCTION // 2).hex()}"\n'
            for number in range(function_count)]
    return "".join([f"@functions = internal global [{function_count} x ptr] [{pointers}]\n",
                    *data, *functions, "define void @_start(i32 %info) {\n  ret void\n}\n"])
