"""Random valid modules whose results must not depend on the level, the tier or the target.

A function is a random graph of regions, often irreducible. Each region takes the function's state
through phis, adds to a hash, and burns a unit of fuel. With none left, the function returns.
"""
import random
import sys
from pathlib import Path

from abi_guest import Guest, Request
from abi_values import I1, I32, I64, PASSABLE, SLOT_SIZE, TYPES, Body
from random_code import AREA_SIZE, STORABLE, RandomCode, edge_value

HIGH_AREAS = [0x8fffff00, 0xfffefc00]  # also usable where addresses wrap at 1 GiB
AREA_AT_2_GIB = 0x7fffff00
FUELS = [1, 10, 100, 1000]
LONG_FUEL = 100000  # enough for the JIT to take over a running loop

SUPPORT = f"""
@area = internal global [{AREA_SIZE} x i8] zeroinitializer

define internal void @fill(ptr %area, i32 %seed) {{
entry:
  br label %loop
loop:
  %offset = phi i32 [0, %entry], [%next, %loop]
  %old = phi i32 [%seed, %entry], [%new, %loop]
  %product = mul i32 %old, 1664525
  %new = add i32 %product, 1013904223
  %place = call ptr @at(ptr %area, i32 %offset)
  store i32 %new, ptr %place
  %next = add i32 %offset, 4
  %more = icmp ult i32 %next, {AREA_SIZE}
  br i1 %more, label %loop, label %end
end:
  ret void
}}

define internal i32 @checksum(ptr %area) {{
entry:
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %loop]
  %old = phi i32 [0, %entry], [%new, %loop]
  %word = call i32 @word(ptr %area, i32 %index)
  %product = mul i32 %old, 1000003
  %new = add i32 %product, %word
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, {AREA_SIZE // 4}
  br i1 %more, label %loop, label %end
end:
  ret i32 %new
}}

define internal i32 @add_words(ptr %first, i32, i32, i32, i32, i32, i32, i32 %number, ptr %last) {{
  %left = load i32, ptr %first
  %sum = add i32 %left, %number
  %right = tail call i32 @word(ptr %last, i32 1)
  %total = xor i32 %sum, %right
  ret i32 %total
}}

define internal void @jump_if_zero(i32 %returned, ptr %buffer, i32 %value) {{
  %is_zero = icmp eq i32 %returned, 0
  br i1 %is_zero, label %jump, label %stay
jump:
  call void @llvm.nacl.longjmp(ptr %buffer, i32 %value)
  unreachable
stay:
  ret void
}}

@pause = internal global <{{ i64, i64 }}> zeroinitializer
@basic = internal constant [19 x i8] c"nacl-irt-basic-0.1\\00"

; Sleeping four times near the end gives the JIT time to compile, at no cost in processor time.
define internal void @pause_at_times(i32 %fuel) {{
  %phase = and i32 %fuel, -12289
  %is_time = icmp eq i32 %phase, 4095
  br i1 %is_time, label %sleep, label %end
sleep:
  %nanosleep = call ptr @irt(ptr @basic, i32 3)
  call i32 %nanosleep(ptr @pause, i32 0)
  br label %end
end:
  ret void
}}
"""


class RandomFunction(RandomCode):
    def __init__(self, chance, callees, areas, is_outermost):
        super().__init__(chance, callees, areas)
        self.is_outermost = is_outermost
        self.parameters = chance.choices(PASSABLE, k=chance.choice([0, 2, 4, 12]))
        self.state = [I32, I64, *chance.choices(TYPES, k=chance.choice([2, 6, 24]))]
        self.regions = [f"region{number}" for number in range(chance.randint(1, 5))]
        self.arrivals = {region: [] for region in [*self.regions, "exit"]}
        self.phi_lines = {}

        self.enter()
        dominating = [*self.values]
        for region in self.regions:
            self.values = [*dominating]
            self.fill_region(region)
        self.values = dominating
        self.leave()
        self.connect_phis()

    def enter(self):
        self.begin("entry")
        self.values = [(I32, "%fuel"),
                       *((kind, f"%p{number}") for number, kind in enumerate(self.parameters))]
        if self.chance.random() < 0.2:
            self.jump_buffer = self.value("alloca i8, i32 1024, align 8")
        buffer = self.value(f"alloca i8, i32 {AREA_SIZE}")
        self.add(f"call void @llvm.memset.p0.i32(ptr {buffer}, i8 90, i32 {AREA_SIZE}, i1 0)")
        self.areas.append(self.value(f"ptrtoint ptr {buffer} to i32"))
        self.addresses = [self.address() for _ in range(2)]
        for kind in self.chance.choices(STORABLE, k=3):
            self.variables.append((kind, self.value(f"alloca {kind}")))
            self.add(f"store {kind} {self.pick(kind)}, ptr {self.variables[-1][1]}")
        self.statements(4)
        self.go_on(self.pick(I32), ["%fuel", "0", *map(self.pick, self.state[2:])])

    def go_on(self, selector, state):
        """Goes to the exit, or to one of several regions."""
        fuel = state[0]
        dispatch, = self.labels("dispatch")
        self.arrivals["exit"].append((self.block, state))
        self.add(f"br i1 {self.value(f'icmp eq i32 {fuel}, 0')}, label %exit, label %{dispatch}")
        self.begin(dispatch)
        targets = self.chance.choices(self.regions, k=self.chance.choice([1, 2, 2, 6]))
        for target in targets:
            self.arrivals[target].append((dispatch, state))
        if len(targets) == 2:
            self.add(f"br i1 {self.value(f'trunc i32 {selector} to {I1}')}, "
                     f"label %{targets[0]}, label %{targets[1]}")
        else:
            cases = " ".join(f"i32 {number}, label %{target}"
                             for number, target in enumerate(targets[1:]))
            self.add(f"switch i32 {self.value(f'and i32 {selector}, 7')}, "
                     f"label %{targets[0]} [{cases}]")

    def begin_with_state(self, label):
        self.begin(label)
        self.phi_lines[label] = len(self.lines)
        return [self.keep(kind, self.value(f"phi {kind} ")) for kind in self.state]

    def fill_region(self, region):
        fuel, digest, *old = self.begin_with_state(region)
        if self.is_outermost:
            self.add(f"call void @pause_at_times(i32 {fuel})")
        first_new = len(self.values)
        self.statements(self.chance.randint(3, 20))
        digest = self.mix(digest, self.values[first_new:][::-4])
        new = [self.pick(kind) if self.chance.random() < 0.5 else name
               for kind, name in zip(self.state[2:], old)]
        selector = self.value(f"trunc i64 {self.value(f'lshr i64 {digest}, 40')} to i32")
        self.go_on(selector, [self.value(f"sub i32 {fuel}, 1"), digest, *new])

    def leave(self):
        _, digest, *rest = self.begin_with_state("exit")
        variables = [(kind, self.value(f"load {kind}, ptr {place}"))
                     for kind, place in self.variables]
        self.add(f"ret i64 {self.mix(digest, [*zip(self.state[2:], rest), *variables])}")

    def connect_phis(self):
        """A region that nothing reaches has no phis."""
        for label, first in self.phi_lines.items():
            for index, kind in enumerate(self.state):
                incoming = ", ".join(f"[{state[index]}, %{block}]"
                                     for block, state in self.arrivals[label])
                self.lines[first + index] = f"%v{first + index} = " + (
                    f"phi {kind} {incoming}" if incoming else f"bitcast {kind} undef to {kind}")

    def text(self, name):
        parameters = "".join(f", {kind} %p{number}" for number, kind in enumerate(self.parameters))
        return self.define(f"internal i64 {name}(i32 %fuel{parameters})")


def add_start(guest, chance, callee, areas, addresses):
    """The kernel takes the fuel, a seed and the length of a pause, and gives two hashes."""
    body = Body()
    fuel, seed, pause = (body.load(I32, "%operands", SLOT_SIZE * index) for index in range(3))
    body.store(I32, pause, "ptrtoint (ptr @pause to i32)", 8)
    for page in {end & ~0xffff for start in addresses for end in (start, start + AREA_SIZE - 1)}:
        body.add(f"call void @map_page(i32 {I32.literal(page)})")
    for area in areas:
        body.add(f"call void @fill(ptr {body.pointer(area)}, i32 {seed})")
    name, parameters = callee
    arguments = "".join(f", {kind} {body.constant(kind, edge_value(chance, kind))}"
                        for kind in parameters)
    body.store(I64, body.value(f"call i64 {name}(i32 {fuel}{arguments})"), "%results")
    total = "0"
    for area in areas:
        checksum = body.value(f"call i32 @checksum(ptr {body.pointer(area)})")
        total = body.value(f"add i32 {total}, {checksum}")
    body.store(I32, total, "%results", SLOT_SIZE)
    return guest.add_kernel(body)


class RandomModule:
    def __init__(self, seed, is_portable=False, function_count=None, guest=None):
        """Several modules can share the `guest` of the first."""
        chance = random.Random(seed)
        function_count = function_count or chance.choice([1, 1, 2, 3])
        addresses = HIGH_AREAS if is_portable else [*HIGH_AREAS, AREA_AT_2_GIB]
        areas = ["ptrtoint (ptr @area to i32)", *map(I32.literal, addresses)]
        self.guest, callees = guest or Guest(f"random{seed}", SUPPORT), []
        for number in range(1, function_count + 1):
            is_outermost = number == function_count
            function = RandomFunction(chance, callees if is_outermost else [], areas, is_outermost)
            name = f"@random{seed}.{number}"
            self.guest.texts.append(function.text(name))
            callees = [*callees, (name, function.parameters)]
        self.kernel = add_start(self.guest, chance, callees[-1], areas, addresses)

    def results(self, run, is_long=False, pause=0.0):
        """`pause` is the seconds of each sleep in a long run."""
        return results_of([self], run, [*FUELS, LONG_FUEL] if is_long else FUELS, pause)[0]


def results_of(modules, run, fuels=FUELS, pause=0.0):
    """A list of hashes for each of the modules, which share a guest."""
    stdin = b"".join(
        Request("", module.kernel, b"".join(map(I32.pack, [fuel, fuel, int(pause * 1e9)])), I64,
                [None] * 2).encode() for module in modules for fuel in fuels)
    output = run(modules[0].guest.pexe, stdin=stdin).expect_success().stdout
    count = 2 * len(fuels)
    assert len(output) == SLOT_SIZE * count * len(modules)
    return [[I64.unpack(output, SLOT_SIZE * (number * count + index)) for index in range(count)]
            for number in range(len(modules))]


if __name__ == "__main__":  # writes the modules of the given seeds to the current folder
    for word in sys.argv[1:]:
        Path(RandomModule(int(word)).guest.pexe.stem + ".ll").unlink()
