"""The benchmark harness, end to end on tiny runs. No figure is judged."""
import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import BUILD, ROOT, compile_c, execute


def benchmark(*options):
    result = execute(sys.executable, "-B", "-m", "benchmarks", "--build", BUILD, "--work",
                     Path.cwd() / "work", "--output", Path.cwd() / "out", *options, cwd=ROOT)
    assert Path("out.json").exists(), result.stderr
    return result, json.loads(Path("out.json").read_text())


ECHO = """
    #include <stdio.h>
    int main(int count, char **arguments) { return puts(arguments[1]) < 0; }
"""


def test_a_workload_on_our_engines():
    result, report = benchmark("--programs", "hello,matrix", "--engines", "aot,baseline,jit,cached",
                               "--scale", "0.01", "--repetitions", "2")
    result.expect_success()
    runs = {(cell["program"], cell["shares_core"], cell["engine"]): len(cell["runs"])
            for cell in report["samples"]}
    assert runs == {
        **{("hello", False, name): 10 for name in ("native", "aot", "baseline", "jit", "cached")},
        **{("matrix", True, name): 2 for name in ("native", "aot", "baseline")},
        **{("matrix", False, name): 1 for name in ("native", "aot", "jit")}}
    for run in (run for cell in report["samples"] for run in cell["runs"]):
        assert 0 < run["first_output_seconds"] <= run["total_seconds"] and run["peak_bytes"] > 0
    tables = {key: table["rows"] for key, table in report["tables"].items()}
    mean = tables["ratio"]["scalar mean"]["aot"]
    assert mean["low"] <= mean["value"] <= mean["high"]
    assert tables["summary"]["scalar: AOT / native, mean"]["figure"] == mean
    assert {"scalar: cold JIT / native, worst", "start-up, ms: cold"} <= set(tables["wall_clock"])
    assert "| matrix x0.01 " in result.text
    assert "matrix x0.01" in ElementTree.parse("out.svg").getroot().itertext()


def test_given_pexes_join_a_run_with_an_executable_or_a_source():
    first = Path(compile_c(ECHO)).resolve()
    second, source = Path("second.pexe").resolve(), Path("echo.c").resolve()
    second.write_bytes(first.read_bytes())
    source.write_text(ECHO)
    result, report = benchmark("--programs", "none", "--engines", "aot", "--repetitions", "1",
                               "--compare", first, "/bin/echo", "one",
                               "--compare", second, source, "two")
    result.expect_success()
    assert list(report["tables"]["summary"]["rows"]) == [
        "guest: AOT / native", "second: AOT / native"]


def test_a_given_pexe_must_print_what_its_native_build_prints():
    pexe = compile_c(ECHO)
    options = ["--engines", "jit", "--repetitions", "1", "--native", "/bin/echo", pexe]
    benchmark(*options, "--word")[0].expect_success()

    result, report = benchmark(*options, "one", "two")
    assert result.status == 1
    assert "guest on jit: its output differs from that of native" in result.stderr
    assert report["tables"]["total"]["rows"]["guest"]["jit"] == "failed"


@pytest.mark.parametrize("shape", ["switch", "early-exits", "loop-variables", "loops"])
def test_scaling_grows_one_function(shape):
    result, report = benchmark("--scaling", "--shape", shape, "--counts", "20,80",
                               "--repetitions", "1")
    result.expect_success()
    small, large = (pexe["bytes"] for pexe in report["samples"])
    assert large > 2 * small


def test_scaling_generates_pexes_of_about_the_sizes_asked_for():
    result, report = benchmark("--scaling", "--sizes", "0.01,0.03", "--repetitions", "1")
    result.expect_success()
    small, large = (pexe["bytes"] for pexe in report["samples"])
    assert 5_000 < small < 20_000 < large < 60_000
    assert "exponent" in report["tables"]["scaling"]["rows"]


def test_the_compilers_are_compared_on_given_and_generated_pexes():
    result, report = benchmark("--parts", "compilers", "--sizes", "0.01,0.03", "--repetitions", "1",
                               "--compile", Path(compile_c("int main(void) {}")).resolve())
    result.expect_success()
    assert list(report["tables"]["compilers"]["rows"]) == [
        "guest.pexe", "generated-0.01.pexe", "generated-0.03.pexe", "exponent"]
