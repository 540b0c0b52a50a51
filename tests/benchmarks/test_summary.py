"""The benchmark's summary, of times that are made up."""
import pytest

from benchmarks.engines import ENGINES
from benchmarks.estimates import Estimate
from benchmarks.measuring import make_row
from benchmarks.products import Cost
from benchmarks.summary import summarise, verdict
from benchmarks.workloads import WORKLOADS


def row_of(program, start=0, **seconds):
    row = make_row(WORKLOADS[program], 1, [ENGINES[name] for name in seconds], shares_core=True)
    for name, time in seconds.items():
        row.cells[name].runs = [Cost(0, 99, time, 1, first_output_cpu_seconds=start)]
    return row


def test_the_mean_is_of_the_scalar_programs_alone():
    summary = summarise([row_of("lua", native=1, aot=1.21), row_of("hash", native=2, aot=2),
                         row_of("allocate", native=1, aot=0.1),
                         row_of("zstd", native=1, aot=1.1)])["summary"].rows
    assert summary["scalar: AOT / native, mean"]["figure"].value == pytest.approx(1.1)
    worst = summary["scalar: AOT / native, worst"]
    assert (worst["of"], worst["met"]) == ("lua", "no")
    assert summary["intrinsics: AOT / native, worst"]["met"] == "yes"


def test_only_a_peer_that_starts_slowly_is_spared_its_start():
    rivals = summarise([row_of("lua", start=0.5, aot=1, wasm2c=1.2, node=1.3)])["rivals"].rows
    assert rivals["lua"]["fastest peer"] == "node" and rivals["lua"]["ahead of every peer"] == "no"
    assert rivals["lua"]["AOT / peer"].value == pytest.approx(1 / 0.8)


def test_a_peer_that_is_left_out_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    note = summarise([row_of("lua", aot=1, wasm2c=1)])["summary"].note
    assert note == "wasm2c is left out: micromamba is not on the PATH."


@pytest.mark.parametrize("figure, text", [
    (Estimate(1.0, 0.9, 1.05), "yes"), (Estimate(1.2, 1.15, 1.3), "no"), (Estimate(1.1), "yes"),
    (Estimate(1.0, 0.9, 1.2), "yes, within the noise"),
    (Estimate(1.2, 1.0, 1.3), "no, within the noise"),
])
def test_verdict(figure, text):
    assert verdict(figure, 1.1) == text
