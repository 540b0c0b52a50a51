"""pnacl-cc as build systems use it."""
import json
import os
from pathlib import Path

import pytest

from harness import BIN, BUILD, LLVM_BIN, compile_c, execute, tool

HELLO = '#include <stdio.h>\nint main(void) { printf("Hello, %s\\n", "world"); }\n'
CALLS_VALUE = "int value(void); int main(void) { return value(); }"


def cc(*arguments, **options):
    return tool("pnacl-cc", *arguments, **options)


def objects(**sources):
    for name, text in sources.items():
        Path(f"{name}.c").write_text(text)
    cc("-O2", "-c", *(f"{name}.c" for name in sources)).expect_success()


def archive(name, *members, mode="rcs"):
    execute(LLVM_BIN / "llvm-ar", mode, name, *members).expect_success()


@pytest.fixture
def status_of(run):
    def link_and_run(*arguments):
        cc(*arguments).expect_success()
        return run("a.out").status
    return link_and_run


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_hello_is_a_small_valid_executable(run, level):
    pexe = compile_c(HELLO.replace('"world"', '"world" + (stdin == 0)'), level)
    tool("pnacl-abicheck", pexe).expect_success()
    assert pexe.stat().st_size < 40_000 and os.access(pexe, os.X_OK)
    assert run(pexe).expect_success().text == "Hello, world\n"


@pytest.mark.parametrize("source, status", [
    ("int main() { return 3; }", 3),
    ("int main(int count, char **words) { return count + !words[1]; }", 2),
    ("void main(void) {}", 0),
    ("int f(void) __attribute__((weak)); int main(void) { return f ? 1 : 5; }", 5),
    ("int f(void); int unused(void) { return f(); } int main(void) { return 6; }", 6),
    ('int main(void) { int x = 7; __asm__ volatile("" : "+r"(x)); return x; }', 7),
    # The C library has both in one member, and gives way.
    ("#include <string.h>\nint strcmp(const char *a, const char *b) { return 5; }\n"
     "int main(int n, char **w) { return strcmp(*w, *w) + strlen(w[0] + n); }", 9),
])
def test_programs(status_of, source, status):
    Path("main.c").write_text(source)
    assert status_of("-w", "-fno-builtin", "main.c") == status


def test_sync_synchronize_is_the_full_fence():
    pexe = compile_c("int main(void) { __sync_synchronize(); }")
    assert "llvm.nacl.atomic.fence.all" in tool("pnacl-dis", pexe).text


@pytest.mark.parametrize("mode", ["rcs", "rcS", "rcsT"])  # with an index, with none, and thin
def test_archive_members_are_taken_as_needed(status_of, mode):
    objects(main="int unused(void) __attribute__((weak)); int value(void);"
                 "int main(void) { return value() + 100 * !!unused; }",
            a_member_with_a_long_name="int helper(void) { return 4; }",
            value="int helper(void); int value(void) { return helper() + 1; }",
            clash="int main(void) { return 1; } int unused(void) { return 1; }")
    Path("lib").mkdir()
    archive("lib/libx.a", "a_member_with_a_long_name.o", "value.o", "clash.o", mode=mode)
    assert status_of("main.o", "-Llib", "-lx", "-lm", "-lpthread", "-ldl") == 5
    assert status_of("-L", "lib", "-l:libx.a", "main.o") == 5
    assert "'main' is defined in both main.o and lib/libx.a(" in cc(
        "main.o", "-Wl,--whole-archive", "lib/libx.a", "-Wl,--no-whole-archive").stderr


def test_the_systems_ar_will_do(status_of):
    objects(main="int value(void); int main(int n, char **w) { return value(); }",
            value="int value(void) { return 8; }")
    execute("ar", "rcs", "all.a", "value.o", "main.o").expect_success()
    assert status_of("all.a") == 8


def test_weak_wrapped_and_required_symbols(status_of):
    objects(main=CALLS_VALUE, weak="__attribute__((weak)) int value(void) { return 1; }",
            strong="int marker; int value(void) { return 2; }",
            wrap="int __real_value(void); int __wrap_value(void) { return 10 + __real_value(); }")
    archive("strong.a", "strong.o")
    assert status_of("main.o", "weak.o", "strong.o") == 2
    assert status_of("weak.o", "main.o", "strong.a") == 1
    assert status_of("weak.o", "main.o", "strong.a", "-u", "marker") == 2
    cc("-r", "wrap.o", "main.o", "-o", "both.o").expect_success()
    assert status_of("both.o", "strong.o", "-Xlinker", "--wrap", "-Xlinker", "value") == 12


def test_options_for_other_linkers_are_accepted(status_of):
    objects(main="int main(void) { return 9; }")
    assert status_of(*"main.o -fPIC -pie -static -rdynamic -pthread -flto=auto -march=native -s "
                     "-fstack-protector-strong -Wl,-E,--as-needed,-O1 -Wl,-z,relro -Wl,-rpath "
                     "-Wl,/nowhere -Wl,--start-group -Wl,--end-group "
                     "-Wl,--gc-sections".split()) == 9


def test_response_files_as_an_editor_saves_them(status_of):
    Path("two words.c").write_text("int main(void) { return sizeof TEXT; }")
    Path("outer").write_bytes(b'\xef\xbb\xbf"two words.c"\r\n\r\n@inner\r\n')
    Path("inner").write_text(r"""'-DTEXT="a b"'\"c\" """)
    assert status_of("@outer") == 5


def test_stages_and_dependency_files():
    Path("include").mkdir()
    Path("include/header.h").write_text("int main(void) { return VALUE; }")
    Path("main.c").write_text("#include <header.h>\n")
    common = ["-I", "include", "-D", "VALUE=77", "-Werror", "main.c"]
    assert "return 77" in cc(*common, "-E").expect_success().text
    assert cc(*common, "-MM").text == "main.o: main.c include/header.h\n"
    cc(*common, "-S").expect_success()
    assert "ret i32 77" in Path("main.s").read_text()
    cc(*common, "-MMD", "-o", "app.pexe").expect_success()
    assert Path("app.d").read_text() == "app.pexe: main.c include/header.h\n"
    macros = cc("-dM", "-E", "-x", "c", "-").text
    assert "__pnacl__" in macros and "__wasm" not in macros
    assert cc("-dumpmachine").text == "le32-unknown-nacl\n"


def test_debug_option_keeps_names(run):
    Path("main.c").write_text("__attribute__((noinline)) int ratio(int n) { return 1 / n; }"
                              "int main(int n, char **w) { return ratio(n - 1); }")
    cc("-g", "-c", "main.c").expect_success()
    for options, has_name in [([], True), (["-s"], False)]:
        cc("main.o", *options).expect_success()
        result = run("a.out")
        assert (result.status, "ratio" in result.stderr) == (134, has_name)


@pytest.mark.parametrize("source, options, message", [
    (CALLS_VALUE, [], "undefined symbol 'value', used by 'main'"),
    ("extern int x; int *table[] = {&x}; int main(int n, char **w) { return *table[n]; }", [],
     "undefined symbol 'x', used by 'table'"),
    ("char epoll_wait(); int main(void) { return epoll_wait(); }", ["-O2"], "'epoll_wait'"),
    ("int x;", [], "undefined symbol 'main'"),
    ('void spin(void) { __asm__("nop"); } int main(void) { spin(); }', [],
     "inline assembly \"nop\" in 'spin'"),
    ("int main(void) { return }", [], "expected expression"),
    (HELLO, ["-shared"], "shared library"),
    (HELLO, ["-lmissing"], "cannot find the library -lmissing"),
    (HELLO, ["missing.o"], "missing.o: No such file"),
    (HELLO, [BIN / "pnacl-run"], "is not an object or archive made with pnacl-cc"),
    (HELLO, ["-Wl,--unheard-of"], "no option --unheard-of"),
    (HELLO, ["start.S"], "assembly cannot be part of a pexe"),
    (HELLO, ["-o", "main.c"], "would overwrite the input"),
    (HELLO, ["-o"], "-o needs a value"),
    (HELLO, ["@missing"], "missing: "),
])
def test_errors(source, options, message):
    Path("main.c").write_text(source)
    result = cc("main.c", *options)
    assert result.status == 1 and message in result.stderr
    assert not Path("a.out").exists() and Path("main.c").read_text() == source


@pytest.mark.parametrize("function", ["memcpy", "setjmp", "sqrt", "pthread_create"])
def test_autoconf_finds_functions(function):
    compile_c(f"char {function}(); int main(void) {{ return {function}(); }}", "-w")


def test_a_cut_archive_is_an_error():
    objects(main=CALLS_VALUE, value="int value(void) { return 0; }")
    archive("whole.a", "value.o")
    whole = Path("whole.a").read_bytes()
    for size in [20, 70, 100, len(whole) - 10]:
        Path("cut.a").write_bytes(whole[:size])
        result = cc("main.o", "cut.a")
        assert result.status == 1 and "cut.a: the archive" in result.stderr


def test_cmake():
    Path("main.c").write_text(HELLO)
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(hello C)
        include(CheckTypeSize)
        include(CheckFunctionExists)
        check_type_size("long long" WIDE)
        check_function_exists(epoll_wait HAS_EPOLL)
        find_library(MATH m REQUIRED)
        find_package(Threads REQUIRED)
        file(WRITE facts.json
             "[\\"${CMAKE_C_COMPILER_ID}\\", ${CMAKE_SIZEOF_VOID_P}, ${WIDE}, \\"${HAS_EPOLL}\\"]")
        add_executable(hello main.c)
        target_link_libraries(hello Threads::Threads ${MATH})
        enable_testing()
        add_test(NAME hello COMMAND hello)""")
    execute("cmake", "-B", "out", "--toolchain", BUILD / "lib/pnacl/pnacl.cmake").expect_success()
    assert json.loads(Path("facts.json").read_text()) == ["Clang", 4, 8, ""]
    execute("cmake", "--build", "out").expect_success()
    assert "Hello, world" in execute("ctest", "-V", cwd="out").expect_success().text
