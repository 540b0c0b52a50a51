"""POSIX where a guest meets the world outside. What it can check alone is in tests/sdk/libc/."""
import fcntl
import os
import re
import signal
import subprocess
import termios
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import BIN, BUILD, CLANG, LLVM_BIN, PATIENCE, compile_c, execute, tool

GUESTS = Path(__file__).resolve().parent / "guests"
SEEDS = os.environ.get("PNACL_SEEDS", "1-100").split("-")


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    tool("pnacl-cc", "-O1", "-D_GNU_SOURCE", GUESTS / "outside.c",
         "-o", folder / "pexe").expect_success()
    tool("pnacl-translate", "-O0", folder / "pexe", "-o", folder / "image").expect_success()
    return ["--image", folder / "image"]


@contextmanager
def started(*words, **options):
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([BIN / "pnacl-run", "--timeout", str(PATIENCE), *words], bufsize=0,
                          **streams | options) as host:
        try:
            yield host
        finally:
            host.kill()


def test_random_file_calls_agree_with_linux(run):
    source = GUESTS / "random_calls.c"
    execute(CLANG, "-D_GNU_SOURCE", source, "-o", "native").expect_success()
    for folder in "theirs", "ours":
        Path(folder).mkdir()
    expected = execute("../native", *SEEDS, cwd="theirs", umask=0o22).expect_success().text
    os.umask(0o22)
    result = run(compile_c(source, "-D_GNU_SOURCE"), *SEEDS, options=["--dir", "ours:/"], level=0)
    for theirs, ours in zip(expected.splitlines(), result.expect_success().text.splitlines(),
                            strict=True):
        assert ours == theirs
    successes = set(re.findall(r"\) ([a-z]+).* = \d", expected))
    assert len(successes) >= 32


def test_hello_needs_only_the_standard_irt():
    pexe = compile_c('#include <stdio.h>\nint main(int count) { printf("%d\\n", count); }', "-w")
    text = tool("pnacl-dis", pexe).expect_success().text
    assert "nacl-irt-basic" in text and "pnacl-irt-posix" not in text


def test_under_another_runtime_the_rest_gives_enosys(run):
    pexe = compile_c(r"""
        #include <dirent.h>
        #include <errno.h>
        #include <fcntl.h>
        #include <poll.h>
        #include <signal.h>
        #include <stdio.h>
        #include <sys/file.h>
        #include <unistd.h>
        size_t __wrap_nacl_interface_query(const char *name, void *table, size_t size) { return 0; }
        #define LACKS(call) ((call) == -1 && errno == ENOSYS)
        static void handle(int number) { puts("handled"); }
        int main(void) {
            int file = open("file", O_RDWR | O_CREAT, 0600), folder = open(".", O_RDONLY), ends[2];
            signal(SIGINT, handle);
            return !(write(file, "x", 1) == 1 && readdir(opendir(".")) && raise(SIGINT) == 0 &&
                     LACKS(openat(folder, "file", O_RDONLY)) && LACKS(pread(file, ends, 1, 0)) &&
                     LACKS(flock(file, LOCK_EX)) && LACKS(pipe(ends)) &&
                     LACKS(poll(&(struct pollfd){0, POLLIN}, 1, 0)));
        }""", "-Wl,--wrap=nacl_interface_query")
    assert run(pexe, options=["--dir", "."]).expect_success().text == "handled\n"


def test_headers_declare_only_what_is_defined():
    include = BUILD / "lib/pnacl/include"
    headers = [path.relative_to(include) for path in sorted(include.rglob("*.h"))]
    Path("all.c").write_text("".join(f"#include <{header}>\n" for header in headers
                                     if header.parts[0] not in ("bits", "c++", "tgmath.h")
                                     and not header.name.startswith("pnacl_")))
    tree = tool("pnacl-cc", "-w", "-D_GNU_SOURCE", "-fsyntax-only", "-fno-builtin", "-Xclang",
                "-ast-dump", "all.c").expect_success().text
    declarations = re.findall(r"^.-(?:Function|Var)Decl .*? (\w+) '(.*)", tree, re.M)
    declared = {name for name, rest in declarations
                if " static" not in rest and not name.startswith("__builtin")}
    libraries = [BUILD / f"lib/pnacl/lib/lib{name}.a" for name in ("c", "ppapi", "ppapi_gles2")]
    defined = execute(LLVM_BIN / "llvm-nm", "--defined-only", "-j", *libraries)
    by_the_compiler = {"alloca", "setjmp", "longjmp", "_longjmp", "siglongjmp", "memcpy", "memmove",
                       "memset"}
    by_a_module = {"PPP_InitializeModule", "PPP_ShutdownModule", "PPP_GetInterface"}
    assert len(declared) > 1000
    assert declared - set(defined.text.split()) == by_the_compiler | by_a_module


@pytest.mark.parametrize("manner", ["read", "spinning"])
def test_handlers_get_signals_from_outside(outside, manner):
    with started("--max-threads", "1", *outside, "signals", manner) as host:
        assert host.stdout.readline() == b"ready\n"
        for number in signal.SIGHUP, signal.SIGWINCH, signal.SIGINT, signal.SIGUSR1, signal.SIGTERM:
            host.send_signal(number)
            assert int(host.stdout.readline()) == number


def test_sigwait_gets_a_signal_from_outside(outside):
    with started(*outside, "sigwait") as host:
        assert host.stdout.readline() == b"ready\n"
        host.terminate()
        assert host.wait() == signal.SIGTERM


@pytest.mark.parametrize("manner, signals", [
    ("die spinning", [signal.SIGINT]),
    ("die", [signal.SIGINT]), ("die", [signal.SIGTERM]), ("read", [signal.SIGQUIT]),
    ("read", 3 * [signal.SIGINT]), ("read", [signal.SIGTERM])])
def test_no_handler_keeps_a_guest_alive(outside, manner, signals):
    with started(*outside, "signals", manner) as host:
        for number in signals:
            assert host.stdout.readline()
            host.send_signal(number)
        assert (host.wait(), host.stderr.read()) == (-signals[0], b"")


@pytest.mark.parametrize("manner, status", [("ignore", 7), ("die", -signal.SIGPIPE)])
def test_a_broken_pipe(outside, manner, status):
    with started(*outside, "pipe", manner) as host:
        host.stdout.close()
        assert (host.wait(), host.stderr.read()) == (status, b"")


@pytest.mark.parametrize("ending, status", [
    (b"\x03", 3), (b"t", 134), (signal.SIGTERM, -signal.SIGTERM), (signal.SIGHUP, -signal.SIGHUP)])
def test_the_terminal_is_restored_however_the_run_ends(outside, ending, status):
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (50, 132))
    before = termios.tcgetattr(terminal)
    with started(*outside, "raw", stdin=terminal, stdout=terminal) as host:
        assert os.read(screen, 100) == b"132 by 50? "
        assert not termios.tcgetattr(terminal)[3] & (termios.ICANON | termios.ECHO)
        if isinstance(ending, bytes):
            os.write(screen, ending)
        else:
            host.send_signal(ending)
        assert host.wait() == status
    assert termios.tcgetattr(terminal) == before
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("kind, lock", [("fcntl", fcntl.lockf), ("flock", fcntl.flock)])
def test_locks_exclude_a_native_process(outside, kind, lock):
    with open("file", "w") as file:
        lock(file, fcntl.LOCK_EX)
        late = tool("pnacl-run", "--dir", ".", "--timeout", "0.3", *outside, "lock", kind)
        assert late.status == 124
        with started("--dir", ".", *outside, "lock", kind) as host:
            assert host.stdout.readline() == b"others go on\n"
            lock(file, fcntl.LOCK_UN)
            assert host.stdout.readline() == b"locked\n"
            with pytest.raises(BlockingIOError):
                lock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            host.stdin.write(b"\n")
            assert host.stdout.readline() == b"released\n"
            lock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_a_private_tmp_is_gone_afterwards(outside):
    for name in "temporary", "bystander":
        Path(name).mkdir()
    Path("bystander/file").touch()
    with started("--tmp", *outside, "litter", Path("bystander").resolve(),
                 env={"TMPDIR": str(Path("temporary").resolve())}) as host:
        assert host.stdout.readline() == b"ready\n" and len(os.listdir("temporary")) == 1
        host.terminate()
        assert host.wait() == -signal.SIGTERM
    assert (os.listdir("temporary"), os.listdir("bystander")) == ([], ["file"])


@pytest.mark.parametrize("route", [
    "scatter", "seek", "allocate", "folders", "links", "files", "map"])
def test_the_write_limit_bounds_the_disk(outside, route):
    Path("data").mkdir()
    with (open("data/output", "w") as output,
          started("--dir", "data:/", "--max-write", "256K", *outside, "disk", route,
                  stdout=output) as host):
        assert host.wait() == 124
    assert int(execute("du", "-sk", "data").text.split()[0]) <= 256 + 64


@pytest.mark.parametrize("options, what, status", [
    (["--max-write", "100M", "--dir", ".:/"], "file", 100),
    (["--max-write", "3M", "--tmp"], "/tmp/file", 124),
    (["--max-write", "3M"], "tmpfile", 124),
    (["--max-write", "0"], "/dev/null", 100)])
def test_what_counts_as_writing(outside, options, what, status):
    assert tool("pnacl-run", *options, *outside, "fill", what).status == status


@pytest.mark.parametrize("what", ["tmpfile", "pipes"])
def test_what_needs_no_grant_counts_as_memory(outside, what):
    assert 8 <= tool("pnacl-run", "--memory", "16M", *outside, "fill", what).status < 16
