"""pnacl-c++: exceptions in both implementations, and the standard library."""
from pathlib import Path

import pytest

from harness import tool

pytestmark = pytest.mark.portable

SOURCES = Path(__file__).parent / "cxx"
CAUGHT = {
    "by_base": "2 ",
    "by_pointer": "1 1 ",
    "cleanups_and_rethrow": "~inner:1 ~outer:1 ~handler:1 7 ",
    "while_unwinding": "b a ",
    "across_threads": "far ",
    "through_c": "1 2 ",
    "from_the_library": "std::bad_alloc std::bad_cast ",
    "static_initialiser": "again 1 1 ",
    "after_longjmp": "3 ",
}
FATAL = {
    "broken_noexcept": "exception of type int",
    "uncaught": "uncaught exception of type app::failure: no luck",
    "uncaught_in_thread": "uncaught exception of type char const*",
}


def compile_cxx(source, *flags):
    if isinstance(source, str):
        Path("guest.cc").write_text(source)
        source = "guest.cc"
    tool("pnacl-c++", source, *flags, "-o", "guest.pexe").expect_success()
    return "guest.pexe"


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 --pnacl-exceptions=sjlj"])
def test_exceptions(run, flags):
    Path("between.c").write_text('#include <stdio.h>\n'
                                 'int call_from_c(int (*f)(void)) { f(); return puts("wrong"); }')
    pexe = compile_cxx(SOURCES / "exceptions.cc", "-xc", "between.c", *flags.split())
    assert {name: run(pexe, name).expect_success().text for name in CAUGHT} == CAUGHT
    for name, message in FATAL.items():
        result = run(pexe, name)
        assert result.status == 134 and message in result.stderr


def test_dynamic_exception_specifications(run):
    pexe = compile_cxx("""
        #include <exception>
        void allowed() throw(char, int) { throw 1; }
        void replaced() throw(long) { throw 1; }
        void bad() throw(std::bad_exception) { throw 1; }
        int main() {
            int sum = 0;
            std::set_unexpected([] { throw 20L; });
            try { allowed(); } catch (int value) { sum += value; }
            try { replaced(); } catch (long value) { sum += value; }
            try { bad(); } catch (std::bad_exception &) { sum += 100; }
            return sum;
        }""", "-std=c++14")
    assert run(pexe).status == 121


def test_without_exceptions_nothing_is_added_and_a_throw_is_fatal(run):
    source = "char *volatile kept; int main() { kept = new char[0xf0000000]; }"
    compile_cxx(source, "--emit=text")
    assert "fcmp uno" in Path("guest.pexe").read_text()
    compile_cxx(source, "--emit=text", "-fno-exceptions")
    assert "__pnacl_eh" not in Path("guest.pexe").read_text()
    result = run(compile_cxx(source, "-fno-exceptions"))
    assert result.status == 134 and "std::bad_alloc" in result.stderr


def test_errors_name_symbols_as_in_the_source():
    Path("main.cc").write_text("namespace app { int f(char); } int main() { return app::f(1); }")
    assert "undefined symbol 'app::f(char)', used by 'main'" in tool("pnacl-c++", "main.cc").stderr


def test_library(run):
    Path("data").mkdir()
    pexe = compile_cxx(SOURCES / "library.cc", "-std=c++20")
    assert run(pexe, options=["--dir", "data:/data"]).expect_success().text.splitlines() == [
        "start global", "  a=1e+100", "  b=0.1",
        "start thread_local", "end thread_local", "St12out_of_range thread_local",
        "/data/a/b 1", "/data/a/b/file 0", "12.5 3", "No such file or directory",
        "1", "end global"]
