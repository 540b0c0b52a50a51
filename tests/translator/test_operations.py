"""Each instruction and intrinsic, for each type, against the model in abi_operations.py."""
import random
from functools import cache
from itertools import product

import pytest

from abi_guest import Guest, Request
from abi_operations import DIVISIONS, FAMILIES, Trap, division
from abi_values import INTEGERS, SLOT_SIZE, Body

pytestmark = pytest.mark.portable


def add_kernel(guest, operation, rows):
    """It has a result for each row of operands. An operand that is None comes at run time."""
    body = Body()
    loaded = [body.load(kind, "%operands", SLOT_SIZE * index)
              for index, kind in enumerate(operation.operands)]
    for number, row in enumerate(rows):
        operands = [name if value is None else body.constant(kind, value)
                    for name, kind, value in zip(loaded, operation.operands, row)]
        body.store(operation.result, body.apply(operation, operands), "%results",
                   SLOT_SIZE * number)
    return guest.add_kernel(body)


def make_request(operation, kernel, operands, expected):
    pairs = list(zip(operation.operands, operands))
    label = f"{operation.name} given {', '.join(kind.show(value) for kind, value in pairs)}"
    return Request(label, kernel, b"".join(kind.pack(value) for kind, value in pairs),
                   operation.result, expected)


def add_requests(guest, operation, rows, inputs):
    kernel = add_kernel(guest, operation, rows)
    count = len(guest.requests)
    for operands in inputs:
        try:
            expected = [operation.compute(*(given if value is None else value
                                            for given, value in zip(operands, row)))
                        for row in rows]
        except Trap:
            continue
        guest.requests.append(make_request(operation, kernel, operands, expected))
    assert len(guest.requests) > count, operation.name


def has_result(operation, operands):
    try:
        operation.compute(*operands)
    except Trap:
        return False
    return True


def add_operation(guest, operation):
    """With all operands at run time, with all constant, and with one of them constant."""
    def some(values, count):
        return random.Random(operation.name).sample(values, min(count, len(values)))

    count = len(operation.operands)
    is_scalar = all(kind.lanes == 1 for kind in operation.operands)
    inputs = [row for row in product(*operation.samples) if has_result(operation, row)]
    add_requests(guest, operation, [[None] * count], inputs)
    add_requests(guest, operation, some(inputs, 100 if is_scalar else 20), inputs[:1])
    for index, kind in enumerate(operation.operands if count > 1 else []):
        constants = operation.samples[index]
        if kind.lanes > 1:  # LLVM has special code for a vector whose lanes are equal
            constants = some(constants, 1) + [value[:1] * kind.lanes for value in constants[1::4]]
        elif index < count - 1:
            constants = some(constants, 3)
        rows = [[value if place == index else None for place in range(count)]
                for value in constants]
        others = [samples[:1] if place == index else samples
                  for place, samples in enumerate(operation.samples)]
        add_requests(guest, operation, rows, product(*others))


@cache
def family_guest(family):
    guest = Guest(family)
    for operation in FAMILIES[family]:
        add_operation(guest, operation)
    return guest


@pytest.mark.parametrize("family", FAMILIES)
def test_results(family, run_each_way):
    family_guest(family).check_results(run_each_way)


@cache
def trapping_divisions():
    """In a vector, only one lane is at fault."""
    guest, traps = Guest("trapping_divisions"), []
    for number, (name, kind) in enumerate(product(DIVISIONS, INTEGERS)):
        operation = division(name, kind)
        faults = [(5, 0, "division by zero")]
        if name == "sdiv":
            faults.append((1 << (kind.bits - 1), kind.wrap(-1), "division overflow"))
        for *scalars, message in faults:
            operands = [kind.join([bits if lane == number % kind.lanes else 3
                                   for lane in range(kind.lanes)]) for bits in scalars]
            for row in (operands, [None, None]):
                kernel = add_kernel(guest, operation, [row])
                traps.append((make_request(operation, kernel, operands, []), message))
    return guest, traps


def test_trapping_divisions(run_each_way):
    guest, traps = trapping_divisions()
    for request, message in traps:
        assert guest.trap_message(run_each_way, request) == \
            f"{message} in kernel{request.kernel}, called from _start", request.label
