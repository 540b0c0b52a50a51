"""The files for make, autoconf, CMake, Meson and pkg-config, used as the manual says."""
import json
import os
import re
from pathlib import Path

import pytest

from harness import BIN, BUILD, LLVM_BIN, compile_c, execute, tool

SDK = BUILD.resolve() / "lib/pnacl"
HOSTS_PACKAGE = "libseccomp"  # our own build needs it, so the host has it
# A test that needs a file of the project's, and a variable.
CHECK = """#include <stdio.h>
#include <stdlib.h>
#include <part.h>
int main(void) { return part() != 41 || !fopen(getenv("SAMPLE"), "r"); }"""


def install_part(prefix):
    """A library, which its header and its .pc file describe."""
    for folder in "include", "lib/pkgconfig":
        (prefix / folder).mkdir(parents=True)
    (prefix / "include/part.h").write_text("int part(void);\n")
    (prefix / "lib/pkgconfig/part.pc").write_text(
        f"Name: part\nDescription: -\nVersion: 1\nCflags: -I{prefix}/include\n"
        f"Libs: -L{prefix}/lib -lpart\n")
    tool("pnacl-cc", "-xc", "-c", "-", "-o", "part.o",
         stdin=b"int part(void) { return 41; }").expect_success()
    execute(LLVM_BIN / "llvm-ar", "rcs", prefix / "lib/libpart.a", "part.o").expect_success()


def make(*arguments):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    return execute("make", "-s", *arguments, env=environment).expect_success().text


@pytest.fixture
def prefix(monkeypatch, tmp_path):
    """Also tempts each system with the host's folders."""
    hosts = execute("pkg-config", "--variable=pcfiledir", HOSTS_PACKAGE).expect_success()
    monkeypatch.setenv("PKG_CONFIG_PATH", hosts.text.strip())
    monkeypatch.setenv("CMAKE_PREFIX_PATH", "/usr")
    monkeypatch.setenv("PNACL_PREFIX", str(tmp_path / "prefix"))
    monkeypatch.setenv("SAMPLE", str(tmp_path / "check.c"))
    for name in "CC", "CXX":
        monkeypatch.delenv(name, raising=False)
    Path("check.c").write_text(CHECK)
    return tmp_path / "prefix"


def test_the_prefix_is_searched_and_a_runnable_program_runs(prefix):
    install_part(prefix)
    assert tool("pnacl-cc", "--print-prefix").text == f"{prefix}\n"
    assert execute(SDK / "pkg-config", "--list-all").text.split()[::4] == ["part"]
    tool("pnacl-cc", "check.c", "-lpart", "-Wl,--runnable", "-o", "check").expect_success()
    execute("./check").expect_success()
    pexe = compile_c(r"""#include <stdio.h>
        int main(int n, char **w) { printf("%s %s %c", w[0], w[1], getchar()); return 3; }""",
                     "-Wl,--runnable")
    result = execute(SDK / "run", pexe, "two words", stdin=b"x")
    assert (result.status, result.text) == (3, f"{pexe} two words x")


def test_the_answers_for_autoconf_are_true(run):
    pexe = compile_c(Path(__file__).with_name("site_answers.c"), "-O0", "-fno-builtin",
                     "-D_GNU_SOURCE")
    found = run(pexe, options=["--dir", "."]).expect_success().text.split()
    given = re.findall(r"^\w+_cv_.*", (SDK / "config.site").read_text(), re.M)
    assert sorted(found) == sorted(given)


def test_autoconf(prefix, monkeypatch):
    install_part(prefix)
    Path("configure.ac").write_text(f"""
        AC_INIT([check], [1])
        AC_PROG_CC
        AC_C_BIGENDIAN([exit 1], [], [exit 1])
        AC_CHECK_FILE([/dev/zero], [], [exit 1])
        AC_CHECK_LIB([part], [part])
        AC_CHECK_LIB([seccomp], [seccomp_init], [exit 1])
        $PKG_CONFIG part && ! $PKG_CONFIG {HOSTS_PACKAGE} || exit 1
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT""")
    Path("Makefile.in").write_text("CC = @CC@\nLDFLAGS = @LDFLAGS@\nLDLIBS = @LIBS@\n"
                                   "test: check\n\t$(LOG_COMPILER) ./check && echo @prefix@\n")
    execute("autoconf").expect_success()
    monkeypatch.setenv("CONFIG_SITE", str(SDK / "config.site"))
    execute("./configure", "--host=le32-unknown-nacl", "LDFLAGS=-Wl,--runnable").expect_success()
    assert make("test") == f"{prefix}\n"
    Path("check").unlink()
    assert make("test", "LDFLAGS=", f"LOG_COMPILER={SDK}/run") == f"{prefix}\n"


def test_make_with_a_shared_library_and_a_script(prefix):
    """As xxHash's makefile does it, which adds to LDFLAGS."""
    Path("part.h").write_text("int part(void);")
    Path("part.c").write_text("int part(void) { return 41; }")
    Path("Makefile").write_text("CPPFLAGS = -I.\nLDLIBS = -L. -lpart\n"
                                "test: check; sh -c './check && echo passed'\n"
                                "check: | libpart.so\n"
                                "libpart.so: LDFLAGS += -shared\n"
                                "libpart.so: part.c; $(CC) -fPIC $< $(LDFLAGS) -o $@\n")
    assert make(f"CC={BIN}/pnacl-cc -Wl,--runnable") == "passed\n"


def test_cmake(prefix, tmp_path):
    install_part(tmp_path / "named")
    Path("late/include").mkdir(parents=True)
    Path("late/include/late.h").touch()
    Path("fast.S").write_text("#ifdef __x86_64__\nret\n#endif\n")
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(check ASM C)
        include(CheckTypeSize)
        include(CheckFunctionExists)
        check_type_size("long long" WIDE)
        check_function_exists(epoll_wait HAS_EPOLL)
        find_library(MATH m REQUIRED)
        find_package(Threads REQUIRED)
        find_package(PkgConfig REQUIRED)
        pkg_check_modules(PART REQUIRED IMPORTED_TARGET part)
        pkg_check_modules(HOSTS libseccomp)
        find_path(HOSTS_HEADER seccomp.h PATHS /usr/include)
        if(HOSTS_FOUND OR HOSTS_HEADER)
          message(FATAL_ERROR "found the host's")
        endif()
        list(APPEND CMAKE_PREFIX_PATH ${CMAKE_SOURCE_DIR}/late)
        find_path(LATE late.h REQUIRED)
        file(WRITE facts.json "[\\"${CMAKE_C_COMPILER_ID}\\", ${CMAKE_SIZEOF_VOID_P}, ${WIDE},"
                              "\\"${HAS_EPOLL}\\", \\"${CMAKE_INSTALL_PREFIX}\\"]")
        add_executable(check check.c fast.S)
        target_link_libraries(check PkgConfig::PART Threads::Threads ${MATH})
        enable_testing()
        add_test(NAME check COMMAND check)""")
    execute("cmake", "-B", "out", "--toolchain", SDK / "pnacl.cmake",
            f"-DCMAKE_PREFIX_PATH={tmp_path}/named",
            f"-DCMAKE_CROSSCOMPILING_EMULATOR={SDK}/run").expect_success()
    assert json.loads(Path("facts.json").read_text()) == ["Clang", 4, 8, "", str(prefix)]
    execute("cmake", "--build", "out").expect_success()
    assert "100% tests passed" in execute("ctest", cwd="out").expect_success().text


def test_meson(prefix):
    install_part(prefix)
    Path("extra.cc").write_text("#include <new>\nvoid *extra() { return new int; }")
    Path("meson.build").write_text(f"""
        project('check', 'c', 'cpp', default_options: ['c_std=c17', 'cpp_std=c++20'])
        cc = meson.get_compiler('c')
        assert(cc.version().version_compare('>=19') and cc.sizeof('long') == 4)
        assert(cc.has_function('strdup') and not cc.has_function('epoll_wait'))
        assert(cc.find_library('part', static: true).found())
        assert(not cc.find_library('seccomp', required: false).found())
        assert(not dependency('{HOSTS_PACKAGE}', required: false).found())
        test('check', executable('check', 'check.c', link_with: shared_library('extra', 'extra.cc'),
                                 dependencies: [dependency('part'), dependency('threads')]))""")
    execute("meson", "setup", "out", "--cross-file", SDK / "pnacl.meson",
            "--fatal-meson-warnings").expect_success()
    assert re.search(r"Ok: +1\b", execute("meson", "test", "-C", "out").expect_success().text)
