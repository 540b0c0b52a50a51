"""Runs the cases in cases/*.ll. Each is a comment above the function that it calls:

    ; CASE (7, 0x10) gives 23
    ; CASE (0, 0) traps invalid memory access
    ; CASE () traps abort in inner, called from outer

A trap that names no function is in the one called. Each case runs with its arguments passed at run
time, and in copies of the function that have all of them, or only the last, as constants.
"WIDE CASE" needs addresses that do not wrap at 1 GiB, and "NARROW CASE" those that do.
"""
import re
from functools import cache

import pytest

from abi_guest import HERE, Guest, Request
from abi_values import SCALAR_INTEGERS, SLOT_SIZE, Body
from harness import is_32_bit

pytestmark = pytest.mark.portable

TOPICS = sorted(path.stem for path in HERE.glob("cases/*.ll"))
TYPES = {str(kind): kind for kind in SCALAR_INTEGERS}
CASE = re.compile(r"^; (WIDE |NARROW )?CASE \((.*)\) (gives|traps) (.*)\n"
                  r"(?=(?:;.*\n)*define internal (\w+) @(\w+)\((.*)\) \{\n((?s:.*?))^\})", re.M)


def specialise(body, constants):
    return re.sub(r"%\w+", lambda name: constants.get(name[0], name[0]), body)


def add_call(guest, result, function, parameters):
    body = Body()
    arguments = [f"{kind} {body.load(kind, '%operands', SLOT_SIZE * index)}"
                 for index, (kind, _) in enumerate(parameters)]
    body.store(result, body.value(f"call {result} @{function}({', '.join(arguments)})"), "%results")
    return guest.add_kernel(body)


def case_requests(guest, match):
    _, arguments, verb, outcome, result, name, header, text = match.groups()
    result = TYPES[result]
    parameters = [(TYPES[kind], parameter)
                  for kind, parameter in re.findall(r"(\w+) (%\w+)", header)]
    values = [(kind, parameter, kind.wrap(int(word, 0))) for (kind, parameter), word
              in zip(parameters, arguments.replace(",", " ").split(), strict=True)]
    operands = b"".join(kind.pack(bits) for kind, _, bits in values)
    expected = [result.wrap(int(outcome, 0))] if verb == "gives" else []
    for count in sorted({0, min(1, len(values)), len(values)}):
        function = f"{name}.{guest.kernel_count}" if count else name
        if count:
            constants = {parameter: kind.literal(bits) for kind, parameter, bits in values[-count:]}
            guest.texts.append(f"define internal {result} @{function}({header}) {{\n"
                               f"{specialise(text, constants)}}}")
        yield Request(f"{name}({arguments}) with {count} constant",
                      add_call(guest, result, function, parameters), operands, result, expected)


@cache
def topic_guest(topic, is_narrow):
    text = (HERE / f"cases/{topic}.ll").read_text()
    guest, traps = Guest(topic, text), []
    matches = list(CASE.finditer(text))
    assert len(matches) == text.count("CASE"), "a case is malformed"
    for match in matches:
        width, _, verb, outcome, _, name, _, _ = match.groups()
        requests = list(case_requests(guest, match))
        if width == ("WIDE " if is_narrow else "NARROW "):
            continue
        if verb == "gives":
            guest.requests += requests
        else:
            message = outcome if " in " in outcome else f"{outcome} in {name}"
            traps += [(request, message) for request in requests]
    return guest, traps


@pytest.fixture(params=TOPICS)
def topic(request, run):
    return topic_guest(request.param, is_32_bit(run.target))


def test_results(topic, run_each_way):
    guest, _ = topic
    guest.check_results(run_each_way)


def test_traps(topic, run_each_way):
    guest, traps = topic
    wrong = []
    for request, expected in traps:
        message = guest.trap_message(run_each_way, request)
        without_detail_or_copy = re.sub(r" \(.*\)|\.\d+", "", message)
        if not re.match(rf"{re.escape(expected)}\b", without_detail_or_copy):
            wrong.append(f"{request.label}: {message}, not {expected}")
    assert traps and not wrong, "\n".join(wrong)
