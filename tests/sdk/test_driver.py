"""pnacl-cc as build systems use it."""
import os
from pathlib import Path

import pytest

from harness import BIN, LLVM_BIN, compile_c, execute, tool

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
    (HELLO, ["-Wl,-z,stack-size=8M"], "must be a number of bytes"),
    (HELLO, ["-z", "stack-size=0x40000001"], "up to 1 GiB"),
    (HELLO, ["--pnacl-parts=31"], "from 1 to 30"),
    ('extern char __start_hooks[]; __attribute__((section("hooks"))) void hook(void) {}'
     "int main(void) { return *__start_hooks; }", [], "function hook: code has no address"),
    (HELLO, ["-lmissing"], "cannot find the library -lmissing"),
    (HELLO, ["missing.o"], "missing.o: No such file"),
    (HELLO, [BIN / "pnacl-run"], "is not an object or archive made with pnacl-cc"),
    (HELLO, ["-Wl,--unheard-of"], "no option --unheard-of"),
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


def test_damaged_code_in_an_object_is_an_error():
    objects(main="int main(int n, char **w) { return " + "+".join(
        f"w[{i}][n] * {i}" for i in range(200)) + "; }")
    whole = bytearray(Path("main.o").read_bytes())
    whole[len(whole) // 2:len(whole) // 2 + 64] = b"\xff" * 64
    Path("main.o").write_bytes(whole)
    result = cc("main.o")
    assert result.status == 1 and "pnacl-cc: error: " in result.stderr


def test_common_static_and_aliased_symbols(status_of):
    Path("one.c").write_text("int pool[1]; static int name(void) { return 1; }"
                             'int one(void) __attribute__((alias("name")));')
    Path("two.c").write_text("int pool[8], after = 20; int name(void) { return 2; } int one(void);"
                             "int main(void) { pool[7] = 4; return one() + name() + after; }")
    for files in ["one.c", "two.c"], ["two.c", "one.c"]:
        assert status_of("-fcommon", *files) == 23


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_aliases_of_thread_local_and_variadic_symbols(status_of, level):
    Path("one.c").write_text("""
        #include <stdarg.h>
        _Thread_local int slots[4] = {1, 2, 3, 4};
        extern _Thread_local int same[4] __attribute__((alias("slots")));
        int first(int n, ...) { va_list list; va_start(list, n); return va_arg(list, int); }
        int other(int n, ...) __attribute__((alias("first")));""")
    Path("two.c").write_text("extern _Thread_local int same[4]; int other(int, ...);"
                             "int main(void) { same[2] += 10; return other(0, same[2]); }")
    assert status_of(level, "one.c", "two.c") == 13


def test_an_inline_variable_is_constructed_once(run):
    shared = "extern int count; struct Once { Once() { count++; } }; inline Once once;"
    Path("one.cc").write_text(shared + "int count; int main() { return count; }")
    Path("two.cc").write_text(shared)
    tool("pnacl-c++", "one.cc", "two.cc", "-r", "-o", "both.o").expect_success()
    tool("pnacl-c++", "both.o", "two.cc").expect_success()
    assert run("a.out").status == 1


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_named_sections(run, level):
    Path("one.c").write_text("""
        struct row { const char *name; char code; };
        #define ROW(name, code) __attribute__((used, section("rows"))) \\
                                static struct row row_##name = {#name, code}
        ROW(b, 1); ROW(a, 2);
        __attribute__((section("bytes"))) const char odd = 1;
        void change(void) { row_a.code = 5; }""")
    Path("two.c").write_text("""
        #include <stdio.h>
        extern struct row { const char *name; char code; } __start_rows[], __stop_rows[];
        extern const char __start_bytes[], __stop_bytes[];
        extern char __start_none[] __attribute__((weak)), __stop_none[] __attribute__((weak));
        __attribute__((section("rows"))) struct row last = {"c", 3};
        __attribute__((section("bytes"), aligned(16))) const char aligned = 2;
        void change(void);
        int main(void) {
            change();
            for (struct row *row = __start_rows; row < __stop_rows; row++)
                printf("%s%d ", row->name, row->code);
            printf("%d %d %d", __stop_bytes - __start_bytes, &last == __stop_rows - 1,
                   __stop_none - __start_none);
        }""")
    cc(level, "one.c", "two.c").expect_success()
    assert run("a.out").expect_success().text == "b1 a5 c3 17 1 0"


def test_arrays_of_functions_run_in_the_native_order(run):
    sections = [".fini_array", ".init_array", ".init_array.00300", ".fini_array.00200",
                ".preinit_array", ".init_array.00101", ".ctors.65135"]
    entries = "".join(f"""
        static void f{i}(void) {{ puts("{name}"); }}
        __attribute__((used, section("{name}"), aligned(sizeof(void *))))
        static void (*p{i}[])(void) = {{f{i}, f{i}}};""" for i, name in enumerate(sections))
    Path("main.c").write_text("#include <stdio.h>\n" + entries + """
        __attribute__((constructor(200))) static void middle(void) { puts("200"); }
        __attribute__((destructor(300))) static void late(void) { puts("300"); }
        int main(void) { puts("main"); }""")
    execute("cc", "main.c", "-o", "native").expect_success()
    cc("-O2", "main.c").expect_success()
    assert run("a.out").expect_success().text == execute("./native").text


@pytest.mark.parametrize("mebibytes", [4, 200])
def test_stack_size(run, mebibytes):
    """Each thread fills most of its guest stack, and then recurses on its native one."""
    pexe = compile_c("""
        #include <pthread.h>
        #include <sys/resource.h>
        static volatile int sink;
        static void (*volatile touch)(volatile char *);
        static void poke(volatile char *place) { *place = 1; }
        static int descend(int depth) { return depth ? (sink = descend(depth - 1)) + 1 : 0; }
        static void *work(void *unused) {
            char frame[SIZE - 100000];
            touch(frame);
            return (void *)descend(SIZE / 64);
        }
        int main(void) {
            pthread_t thread;
            void *result;
            struct rlimit limit;
            touch = poke;
            getrlimit(RLIMIT_STACK, &limit);
            pthread_create(&thread, 0, work, 0);
            pthread_join(thread, &result);
            return result != work(0) || limit.rlim_cur < SIZE;
        }""", f"-DSIZE={mebibytes << 20}", f"-Wl,-z,stack-size={mebibytes << 20:#x}")
    run(pexe).expect_success()
    if mebibytes > 64:
        assert "no room for the stack" in run(pexe, options=["--memory", "64M"]).stderr


def test_shared_libraries(status_of):
    hidden = '__attribute__((visibility("hidden"), noinline)) int own(void) { return %d; }'
    objects(base=hidden % 1 + "int starts; int hook(void) { return 100; }"
            "__attribute__((constructor)) void start(void) { starts += hook(); }"
            "int base(void) { return own() + starts; }",
            top=hidden % 10 + "int base(void); int top(void) { return own() + base(); }",
            main="int top(void); int main(void) { return top(); }",
            hook="int hook(void) { return 20; }")
    cc("-O0", "-fPIC", "-c", "base.c").expect_success()  # so that `hook` is not inlined
    result = cc("-shared", "base.o", "-lm", "-Wl,-soname,libbase.so.1", "-o", "libbase.so.1")
    assert "warning: a pexe cannot load a shared library" in result.expect_success().stderr
    os.symlink("libbase.so.1", "libbase.so")
    cc("-shared", "top.o", "-L.", "-lbase", "-o", "libtop.so").expect_success()
    assert status_of("main.o", "-L.", "-ltop") == 111
    assert status_of("main.o", "-L.", "-lbase", "-ltop", "libbase.so.1", "hook.o") == 31


def test_the_hosts_shared_library_is_passed_over(status_of):
    objects(main=CALLS_VALUE, value="int value(void) { return 3; }")
    execute("cc", "-shared", "value.c", "-o", "libvalue.so").expect_success()
    assert "cannot find the library -lvalue" in cc("main.o", "-L.", "-lvalue").stderr
    archive("libvalue.a", "value.o")
    assert status_of("main.o", "-L.", "-lvalue") == 3


EMPTY_ASSEMBLY = """#include "empty.h"
    /* Only for another processor. */
    .section .note.GNU-stack,"",%progbits
    .macro twice operation; \\operation; \\operation; .endm
    0: .long 4
    #ifdef __x86_64__
    .globl value
    value: ret
    #endif
"""


@pytest.mark.parametrize("text", [EMPTY_ASSEMBLY, "\ufeff" + EMPTY_ASSEMBLY.replace("\n", "\r\n"),
                                  '#include "empty.h"'])
def test_assembly_with_no_instructions(status_of, text):
    Path("empty.h").touch()
    Path("fast.S").write_text(text)
    Path("main.c").write_text("int main(void) { return 4; }")
    cc("-c", "-MMD", "-Wa,--noexecstack", "fast.S").expect_success()
    assert Path("fast.d").read_text() == "fast.o: fast.S empty.h\n"
    archive("fast.a", "fast.o")
    assert status_of("fast.o", "main.c", "fast.S", "fast.a") == 4


@pytest.mark.parametrize("text, content", [("loop: jmp loop", "jmp loop"), (".text; nop", "nop"),
                                           (".globl table\ntable: .long 1", ".globl table")])
def test_other_assembly_is_refused(text, content):
    Path("fast.s").write_text(text)
    result = cc("-c", "fast.s")
    assert f'fast.s: assembly cannot be part of a pexe, and this has "{content}"' in result.stderr
    assert result.status == 1 and not Path("fast.o").exists()


@pytest.mark.parametrize("level", ["-O2", "-O3"])  # they have different pipelines
def test_parts_give_one_output_on_any_number_of_cores(run, level):
    Path("main.c").write_text("""
        #include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        static int order(const void *a, const void *b) { return strcmp(*(char **)a, *(char **)b); }
        static int ratio(int n) { return 100 / n; }
        int main(int count, char **words) {
            qsort(words + 1, count - 1, sizeof *words, order);
            printf("%.3f\\n", sin(atof(strdup(words[1]))));
            fflush(stdout);
            return ratio(count - 3);
        }""")
    cc("-O2", "-g", "-c", "main.c").expect_success()
    link = [BIN / "pnacl-cc", level, "main.o", "--pnacl-parts=5", "-o"]
    execute(*link, "all").expect_success()
    execute("taskset", "-c", min(os.sched_getaffinity(0)), *link, "one").expect_success()
    assert Path("all").read_bytes() == Path("one").read_bytes()
    result = run("all", "2", "1")
    assert result.text == "0.841\n" and "main.c:7" in result.stderr
