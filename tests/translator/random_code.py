"""Random statements. None traps, and neither an address nor a NaN's payload reaches a value."""
from abi_operations import FAMILIES
from abi_values import DOUBLE, FLOAT, I1, I8, I32, I64, SCALAR_INTEGERS, TYPES, Body

AREA_SIZE = 1024  # of each piece of memory that the statements work on
STORABLE = [kind for kind in TYPES if kind.bits > 1]
FAMILY_WEIGHTS = {"arithmetic": 10, "division": 2, "floats": 3, "comparisons": 3, "casts": 5,
                  "lanes": 4, "intrinsics": 2, "atomics": 1, "transfers": 1}


def edge_value(chance, kind):
    return kind.join([chance.choice(kind.scalar_edges) if chance.random() < 0.7
                      else kind.wrap(chance.getrandbits(64)) for _ in range(kind.lanes)])


class RandomCode(Body):
    def __init__(self, chance, callees, areas):
        super().__init__()
        self.chance = chance
        self.callees = callees  # (name, types after the fuel); each gives an i64
        self.areas = [*areas]  # i32 operands
        self.addresses = []  # that dominate the whole function, and are used many times
        self.variables = []  # (type, alloca)
        self.jump_buffer = None
        self.values = []  # (type, name) of those that dominate the next line
        self.block = None

    def begin(self, label):
        self.block = label
        self.add(f"{label}:")

    def labels(self, *names):
        return [f"{name}{len(self.lines)}" for name in names]

    def keep(self, kind, name):
        self.values.append((kind, name))
        return name

    def names_of(self, kind):
        return [name for other, name in self.values if other == kind]

    def pick(self, kind):
        """An operand of this type, most often a recent value."""
        if self.chance.random() < 0.15:
            value = edge_value(self.chance, kind)
            if kind.lanes > 1 and self.chance.random() < 0.5:
                value = value[:1] * kind.lanes
            return self.constant(kind, value)
        names = self.names_of(kind) or [self.keep(kind, self.load(kind, self.address()))]
        return self.chance.choice(names[-2:] if self.chance.random() < 0.6 else names)

    def pick_bits(self, mask):
        return self.value(f"and i32 {self.pick(I32)}, {mask}")

    def without_nan(self, kind, name):
        if not kind.is_float:
            return name
        is_nan = self.value(f"fcmp uno {kind} {name}, {name}")
        return self.value(f"select {kind.mask} {is_nan}, {kind} undef, {kind} {name}")

    def splat(self, kind, number):
        return self.constant(kind, kind.join([kind.wrap(number)] * kind.lanes))

    def index(self):
        """At most 120."""
        scaling = self.chance.choice(["", "shl i32 {}, 1", "shl i32 {}, 3", "mul i32 {}, 4",
                                      "mul i32 {}, 6"])
        return self.value(scaling.format(self.pick_bits(15))) if scaling else self.pick_bits(119)

    def address(self):
        """One in the first half of an area, as a sum that may leave it and wrap on the way."""
        if self.addresses and self.chance.random() < 0.2:
            return self.chance.choice(self.addresses)
        detour = self.chance.choice([0, 0, 4, -4, 0x7ff0, -0x7ff0, 0x8000, 1 << 20, 1 << 31])
        area = self.chance.choice(self.areas)
        address = self.value(f"add i32 {area}, {self.splat(I32, -detour)}")
        for _ in range(self.chance.choice([0, 0, 1, 1, 2]) if self.names_of(I32) else 0):
            terms = self.chance.sample([address, self.index()], k=2)
            address = self.value(f"add i32 {', '.join(terms)}")
        offset = detour + self.chance.choice([0, 1, 4, 8, 16, 250])
        return self.value(f"add i32 {address}, {self.splat(I32, offset)}")

    def store_any(self, kind, address):
        self.store(kind, self.without_nan(kind, self.pick(kind)), address)

    def safe_divisor(self, kind, divisor, unsafe_values):
        for unsafe in unsafe_values:
            is_unsafe = self.value(f"icmp eq {kind} {divisor}, {self.splat(kind, unsafe)}")
            divisor = self.value(
                f"select {kind.mask} {is_unsafe}, {kind} {self.splat(kind, 7)}, {kind} {divisor}")
        return divisor

    def compute(self):
        """Most operations take the latest value, so that LLVM finds chains to combine."""
        family, = self.chance.choices(list(FAMILY_WEIGHTS), FAMILY_WEIGHTS.values())
        fitting = [each for each in FAMILIES[family] if self.values[-1][0] in each.operands]
        operation = self.chance.choice(
            fitting if fitting and self.chance.random() < 0.7 else FAMILIES[family])
        operands, kind = [*map(self.pick, operation.operands)], operation.operands[0]
        if family == "division":
            operands[1] = self.safe_divisor(kind, operands[1],
                                            [0, -1] if "sdiv" in operation.name else [0])
        if "bitcast" in operation.name:
            operands[0] = self.without_nan(kind, operands[0])
        result = self.keep(operation.result, self.apply(operation, operands))
        if "{label}.end" in operation.text:
            self.block = f"{result[1:]}.end"

    def access_memory(self):
        kind = self.chance.choice(STORABLE)
        if self.chance.random() < 0.3:
            self.keep(kind, self.load(kind, self.address()))
        else:
            self.store_any(self.chance.choice([kind, self.values[-1][0]]), self.address())

    def fresh(self, kind):
        """An operand that is often a load with no other use, which a compiler may fold."""
        return self.load(kind, self.address()) if self.chance.random() < 0.5 else self.pick(kind)

    def condition(self):
        """One that nothing else uses, often with a hint that it is likely or unlikely."""
        kind = self.chance.choice([*SCALAR_INTEGERS, FLOAT, DOUBLE])
        left, right = self.fresh(kind), self.fresh(kind)
        if kind.is_float or self.chance.random() < 0.7:
            comparisons = [each for each in FAMILIES["comparisons"] if each.operands[0] == kind]
            condition = self.apply(self.chance.choice(comparisons), [left, right])
        else:
            common = self.value(f"and {kind} {left}, {right}")
            condition = self.value(f"icmp {self.chance.choice(['eq', 'ne'])} {kind} {common}, 0")
        if self.chance.random() < 0.3:
            self.access_memory()  # a folded load must not cross this
        hint = self.chance.choice(["", "", "and", "or"])
        return self.value(f"{hint} i1 {condition}, {condition}") if hint else condition

    def choose(self):
        kind = self.chance.choice(self.values)[0]
        first, second = self.pick(kind), self.pick(kind)
        self.keep(kind, self.value(
            f"select i1 {self.condition()}, {kind} {first}, {kind} {second}"))

    def compute_from_memory(self):
        operation = self.chance.choice(FAMILIES[self.chance.choice(["arithmetic", "casts"])])
        if "bitcast" not in operation.name:
            operands = [*map(self.fresh, operation.operands)]
            if self.chance.random() < 0.2:
                self.access_memory()
            self.keep(operation.result, self.apply(operation, operands))

    def rotate(self):
        kind = self.chance.choice([I32, I64])
        value, count = self.pick(kind), self.chance.randrange(kind.bits + 1)
        halves = [self.value(f"shl {kind} {value}, {count}"),
                  self.value(f"lshr {kind} {value}, {kind.bits - count}")]
        self.keep(kind, self.value(f"or {kind} {', '.join(self.chance.sample(halves, k=2))}"))

    def add_index(self):
        total = self.value(f"add i32 {self.index()}, {self.pick(I32)}")
        self.keep(I32, self.value(f"add i32 {self.pick(I32)}, {total}"))

    def store_low_bytes(self):
        narrow, wide = sorted(self.chance.sample(SCALAR_INTEGERS, k=2), key=lambda kind: kind.bits)
        self.store(narrow, self.value(f"trunc {wide} {self.pick(wide)} to {narrow}"),
                   self.address())

    def pass_address(self):
        """In a register, and on the stack."""
        first, last = (f"ptr {self.pointer(self.chance.choice(self.areas))}" for _ in range(2))
        others = "".join(f"i32 {self.pick(I32)}, " for _ in range(7))
        self.keep(I32, self.value(f"call i32 @add_words({first}, {others}{last})"))

    def access_variable(self):
        kind, place = self.chance.choice(self.variables)
        old = self.value(f"load {kind}, ptr {place}")
        self.add(f"store {kind} {self.pick(kind)}, ptr {place}")
        self.keep(kind, old)

    def move_memory(self):
        length = self.pick_bits(63) if self.chance.random() < 0.5 else self.chance.randrange(70)
        to = self.pointer(self.address())
        name, source = ("memcpy.p0.p0", f"ptr {self.pointer(self.address())}") \
            if self.chance.random() < 0.7 else ("memset.p0", f"i8 {self.pick(I8)}")
        self.add(f"call void @llvm.{name}.i32(ptr {to}, {source}, i32 {length}, i1 0)")

    def use_dynamic_alloca(self):
        saved = self.value("call ptr @llvm.stacksave.p0()")
        size = self.value(f"or i32 {self.pick_bits(4095)}, 16")
        place = self.value(f"alloca i8, i32 {size}, align {1 << self.chance.randrange(8)}")
        address, kind = self.value(f"ptrtoint ptr {place} to i32"), self.chance.choice(STORABLE)
        self.store_any(kind, address)
        self.statements(2)
        self.keep(kind, self.load(kind, address))
        self.add(f"call void @llvm.stackrestore.p0(ptr {saved})")

    def call(self):
        """Through a pointer, the callee may well have another signature."""
        (callee, parameters), (other, _) = self.chance.choices(self.callees, k=2)
        if self.chance.random() < 0.6:
            callee = self.value(f"select i1 {self.pick(I1)}, ptr {callee}, ptr {other}")
        arguments = "".join(f", {kind} {self.without_nan(kind, self.pick(kind))}"
                            for kind in parameters)
        self.keep(I64, self.value(f"call i64 {callee}(i32 2{arguments})"))

    def jump_back(self):
        buffer = f"ptr {self.jump_buffer}"
        returned = self.keep(I32, self.value(f"call i32 @llvm.nacl.setjmp({buffer})"))
        for _ in range(3):
            self.chance.choice([self.compute, self.access_memory, self.access_variable])()
        self.add(f"call void @jump_if_zero(i32 {returned}, {buffer}, i32 {self.pick(I32)})")

    def branch(self, inside, after):
        """Returns the number of edges to `after`. So does `switch`."""
        condition = self.condition() if self.chance.random() < 0.6 else self.pick(I1)
        self.add("br i1 {}, label %{}, label %{}".format(
            condition, *self.chance.sample([inside, after], k=2)))
        return 1

    def switch(self, inside, after):
        """On a value near its cases, which lie in clusters."""
        kind = self.chance.choice(SCALAR_INTEGERS)
        starts = [edge_value(self.chance, kind) for _ in range(self.chance.randint(1, 3))]
        cases = {kind.wrap(start + self.chance.randrange(-2, 14)):
                 self.chance.choice([inside, after]) for start in starts for _ in range(6)}
        near = self.value(f"and {kind} {self.pick(kind)}, 15")
        value = self.value(f"add {kind} {near}, {kind.literal(kind.wrap(starts[0] - 2))}")
        edges = " ".join(f"{kind} {kind.literal(bits)}, label %{to}" for bits, to in cases.items())
        self.add(f"switch {kind} {value}, label %{inside} [{edges}]")
        return [*cases.values()].count(after)

    def branch_around(self):
        kind = self.chance.choice(self.values)[0]
        other, (inside, after) = self.pick(kind), self.labels("then", "after")
        skips = self.chance.choice([self.branch, self.branch, self.switch])(inside, after)
        before, outer = self.block, [*self.values]
        self.begin(inside)
        self.statements(3)
        incoming = f"[{other}, %{before}], " * skips + f"[{self.pick(kind)}, %{self.block}]"
        self.add(f"br label %{after}")
        self.begin(after)
        self.values = outer
        self.keep(kind, self.value(f"phi {kind} {incoming}"))

    def loop_over_arrays(self):
        """The kind of loop that LLVM vectorises, over arrays that may overlap."""
        kind = self.chance.choice([*SCALAR_INTEGERS, FLOAT, DOUBLE])
        change, gather = self.chance.choices(
            [each for each in FAMILIES["arithmetic"] + FAMILIES["floats"] if each.result == kind],
            k=2)
        source, target = self.address(), self.address()
        start, other, last = self.pick(kind), self.pick(kind), self.pick_bits(63)
        before, (loop, after) = self.block, self.labels("loop", "after")
        self.add(f"br label %{loop}")
        self.begin(loop)
        index = self.value(f"phi i32 [0, %{before}], [%{loop}.next, %{loop}]")
        carried = self.value(f"phi {kind} [{start}, %{before}], [%{loop}.carried, %{loop}]")
        offset = self.value(f"mul i32 {index}, {kind.bits // 8}")
        element = self.load(kind, self.value(f"add i32 {source}, {offset}"))
        self.store(kind, self.without_nan(kind, self.apply(change, [element, other])),
                   self.value(f"add i32 {target}, {offset}"))
        self.add(gather.text.format(carried, element, r=f"%{loop}.carried"))
        self.add(f"%{loop}.next = add i32 {index}, 1")
        goes_on = self.value(f"icmp ult i32 {index}, {last}")
        self.add(f"br i1 {goes_on}, label %{loop}, label %{after}")
        self.begin(after)
        self.keep(kind, f"%{loop}.carried")

    def statements(self, count):
        weights = {self.compute: 40, self.access_memory: 8, self.access_variable: 3,
                   self.choose: 3, self.compute_from_memory: 5, self.rotate: 1, self.add_index: 1,
                   self.store_low_bytes: 1, self.pass_address: 1,
                   self.move_memory: 1, self.use_dynamic_alloca: 1, self.branch_around: 3,
                   self.loop_over_arrays: 1, self.call: 2 * bool(self.callees),
                   self.jump_back: 3 * bool(self.jump_buffer)}
        for statement in self.chance.choices(list(weights), weights.values(), k=count):
            statement()

    def words_of(self, kind, name):
        """Yields i64 values that hold all of a value's bits."""
        name = self.without_nan(kind, name)
        if kind.bits == 1:
            kind, name = kind.stored, self.value(f"zext {kind} {name} to {kind.stored}")
        if kind.lanes > 1:
            lanes = self.value(f"bitcast {kind} {name} to <4 x i32>")
            for lane in range(4):
                yield from self.words_of(
                    I32, self.value(f"extractelement <4 x i32> {lanes}, i32 {lane}"))
        else:
            bits = self.value(f"bitcast {kind} {name} to i{kind.bits}")
            yield bits if kind.bits == 64 else self.value(f"zext i{kind.bits} {bits} to i64")

    def mix(self, digest, values):
        """Adds values to a hash."""
        for kind, name in values:
            for word in self.words_of(kind, name):
                digest = self.value(f"add i64 {self.value(f'mul i64 {digest}, 1000003')}, {word}")
        return digest
