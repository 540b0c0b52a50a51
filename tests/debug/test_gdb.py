"""Drives gdb through pnacl-gdb. A session is a list of commands, each with what it must print."""
import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from harness import BIN, LLVM_VERSION, PATIENCE, ROOT, execute, tool

HERE = Path(__file__).resolve().parent


@pytest.fixture
def session(line_of):
    """In a command or a pattern, @{MARK} stands for the number of the source's line with it."""
    def drive(source, run_words, steps, stdin=b""):
        def fill(text):
            return re.sub(r"@\{(.*?)\}", lambda mark: str(line_of(source, mark[1])), text)
        options = [word for command, _ in steps
                   for word in ["-ex", "echo \\n=====\\n", "-ex", fill(command)]]
        result = execute("sh", "-c", 'exec "$@" 2>&1', "sh", BIN / "pnacl-gdb", "-nx", "-batch",
                         *options, "--", *run_words, stdin=stdin)
        answers = result.text.split("=====\n")[1:]
        assert len(answers) == len(steps), result.text
        for (command, pattern), answer in zip(steps, answers):
            assert re.search(fill(pattern), answer, re.DOTALL), f"{command}\n{result.text}"
        assert not re.search("Internal error|Dwarf Error|hook_stop", result.text)
        return result.text
    return drive


def test_breakpoints_steps_and_variables(built, session):
    session("inventory.c", [built("inventory.c", "-g")], [
        ("print first.weight", r"= 1\.25"),
        ("break main", "inventory.c, line @{main begins}"),
        ("break inventory.c:@{total calls}", "Breakpoint 2"),
        ("run", r"Breakpoint 1, main \(count=1, words=0x\w{1,8}\).*int result = total"),
        ("step", r"total \(list=0x\w+ <first>, length=2\)"),
        ("continue", "Breakpoint 2.*total calls"),
        ("info locals", r"sums = .*\nplace = 0"),
        ("print (void *)list", r"= \(void \*\) 0x\w{1,8} <first>"),
        ("print ((short *)list)[8]", "= 1\n"),
        ("step", r"sum_counts \(item=\.\.\., factor=2 .*sum begins"),
        ("next", "index < 3"),
        ("next", "sum adds"),
        ("info locals", r"index = 0\nsum = 0"),
        ("backtrace", r"#0  sum_counts .*:@{sum adds}\n#1 .* in total .*:@{total calls}\n"
                      r"#2 .* in main .*:@{main begins}\n\n$"),
        ("print item", r'name = 0x\w+ "nut", next = 0x\w+ <last>, weight = 1.25, '
                       r"counts = \{1, 2, 3\}"),
        ("print item.next->name", '"bolt"'),
        ("print sizeof item.next", "= 4\n"),
        ("print *&sum", "= 0\n"),
        ("set variable sum = 100", "^\n$"),
        ("finish", r"Value returned is \$\d+ = 112"),
        ("watch grand_total", "atchpoint 3"),
        ("continue", "Old value = 0\nNew value = 112"),
        ("print sums[0]", "= 112"),
        ("delete", ""),
        ("print total(&last, 1)", "= 142"),
        ("continue", "total 172 for .*exited with code 03"),
    ])


def test_running_again_with_other_arguments(built, session):
    Path("input").write_text("a line\n")
    session("inventory.c", ["-E", "WORDS=it's one", built("inventory.c", "-g"), "a 'b'"], [
        ("break total", ""),
        ("run", "Breakpoint 1, total"),
        ("run", "Breakpoint 1, total"),
        ("continue", "total 42 for a 'b'\n.*exited with code 03"),
        ("run other <input", "Breakpoint 1, total"),
        ("continue", "total 42 for other\n.*read a line"),
    ])


def test_threads_and_seccomp(built, session):
    session("inventory.c", [built("inventory.c", "-g")], [
        ("break work", ""),
        ("run", "Thread 2 .* hit Breakpoint 1, work"),
        ("print *(int *)number", "= 42"),
        ("print workers_number", "= 11"),
        ("next", "// work"),
        ("print workers_number", "= 42"),
        ("info threads", r"  1 +LWP.*\* 2 +LWP.* work "),
        ("thread 1", "Switching to thread 1"),
        ("backtrace", r" in main .*inventory.c:\d+"),
        ("frame function main", "pthread_"),
        ("print job", "<work@pointer>"),
        ("info proc status", r"Seccomp:\s+2"),
    ])


def test_cxx(built, session):
    session("shapes.cc", [built("shapes.cc", "-g", "-O0")], [
        ("break geometry::Box::area", "shapes.cc, line @{area}"),
        ("catch throw", ""),
        ("run", "exception thrown"),
        ("continue", r"Breakpoint 1, geometry::Box::area \(this=0x\w{1,8}\)"),
        ("print *this", r'name = 0x\w+ "shape".*\}, corner = \{x = 3, y = 4\}'),
        ("up", "geometry::measure.*:@{caught}"),
        ("print shape.name", '"shape"'),
        ("print counted", r"\{copies = 0\}"),
        ("print result", r"\{copies = 1\}"),
        ("print geometry::origin", r"\{x = 7, y = 8\}"),
        ("continue", r"SIGSEGV.*geometry::shift<int, &geometry::origin> \(by=0x0\)"),
        ("continue", "exited with code 0206"),
    ])


def test_stopping_at_traps(built, session):
    text = session("traps.c", [built("traps.c", "-g", "-O0")], [
        ("run second", r"SIGFPE.* divide \(first=2, second=0\) at traps.c:@{second division}"),
        ("print second", "= 0"),
        ("continue", "exited with code 0206"),
        ("run stop", "SIGABRT.* stop .*:@{stop}"),
        ("run pointer", "SIGSEGV.* main .*:@{pointer}"),
        ("run copy", "SIGSEGV.* main .*:@{copy}"),
        ("run thread", "Thread 2 .*SIGSEGV.* work .*:@{thread}"),
        ("run recurse", "SIGSEGV.* recurse "),
        ("continue", "exited with code 0206"),
        ("run jump", r"SIGSEGV.* jump \(address=0x0\) at traps.c:@{jump}"),
    ])
    assert "trap: division by zero in divide" in text
    assert "called from recurse at traps.c < recurse" in text


@pytest.mark.skipif(int(LLVM_VERSION) >= 22, reason="this LLVM ends the function's prologue early")
def test_breaking_at_a_function_that_calls_setjmp(built, session):
    session("traps.c", [built("traps.c", "-g", "-O0")], [
        ("break jump", r"traps.c, line \d+\.\n"),
        ("run jump", r"Breakpoint 1, jump \(address=0x0\)"),
    ])


def test_uncaught_exception_stops_at_its_throw(built, session):
    session("throws.cc", [built("throws.cc", "-g", "-O0"), "plain"], [
        ("run", "SIGABRT"),
        ("backtrace", r"refuse \(code=7\) at throws.cc:@{throw}\n.* main .*:@{call plain}"),
    ])


def test_pepper_module(built, session):
    session(None, [built("../../examples/echo.c", "-g", "-O0")], [
        ("break handle_message", r"echo.c, line \d+"),
        ("run", r"Breakpoint 1, handle_message \(instance=1"),
        ("print message.type", "= 5\n"),
        ("continue", "hello.*exited normally"),
    ], stdin=b'"hello"\n')


def test_module_in_a_window(built, session, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    pexe = built("../../examples/piano.c", "-g", "-O0", "-lppapi")
    session(None, ["--window", "--frame-count", "1", pexe], [
        ("break paint", ""),
        *[("run", r"Breakpoint 1, paint \(unused")] * 2,
        ("delete", ""),
        ("continue", "exited normally"),
    ])


def test_plugin(built, session):
    session(None, ["--invoke", "handle", built("../../examples/plugin.c", "-g"), "a word"], [
        ("break handle", ""),
        ("run", r'Breakpoint 1, handle \(request=0x\w+ "a word"'),
    ])


def test_optimised(built, session):
    session("traps.c", [built("traps.c", "-g", "-O2"), "load"], [
        ("break main", r"traps.c, line \d+"),
        ("break add_to_loaded", ""),
        ("run", r"Breakpoint 1, main"),
        ("delete 1", ""),
        ("continue", "Breakpoint 2, add_to_loaded"),
        ("continue", "SIGSEGV"),
        ("backtrace", "add_to_loaded .*:@{load}\n.*main .*:@{call load}"),
    ])


def test_pexes_without_debug_information(built, session):
    session(None, [built("traps.c", "-O2"), "first"], [
        ("run", r"SIGFPE.* in function_\d+ \(\)"),
        ("backtrace", r"function_\d+ .*function_\d+ .* in _start"),
    ])
    session(None, [built("traps.c", "-g", "-Wl,-S"), "first"], [
        ("break divide", ""),
        ("run", "Breakpoint 1.* in divide"),
        ("backtrace", r"#1 .* in main \(\)"),
    ])
    session(None, [ROOT / "tests/released/0.1.0/program.pexe"], [
        ("break _start", ""),
        ("run", "Breakpoint 1.* in _start"),
    ])


def test_image(built, session):
    tool("pnacl-translate", built("traps.c", "-g", "-O0"), "-o", "image").expect_success()
    session("traps.c", ["--image", "image", "stop"], [("run", "SIGABRT.* stop .*:@{stop}")])


def test_damaged_debug_information(built, session):
    Path("app.pexe").write_bytes(built("traps.c", "-g", "-O0").read_bytes()[:-100])
    text = session(None, ["app.pexe", "first"], [("run", "SIGFPE.* in divide")])
    assert "going on with no lines or variables" in text


def test_gdb_loads_and_fetches_nothing(built, session):
    session(None, [built("traps.c", "-O2")], [
        ("show auto-load gdb-scripts", "is off"),
        ("show debuginfod enabled", '"off"'),
    ])


def test_terminal_and_interrupt(built):
    terminal, far_end = pty.openpty()
    gdb = subprocess.Popen(["setsid", "--ctty", "--wait", BIN / "pnacl-gdb", "-nx", "-q", "-iex",
                            "set style enabled off", "--", built("inventory.c", "-g")],
                           stdin=far_end, stdout=far_end, stderr=far_end)

    def say(text, *answers):
        os.write(terminal, text.encode())
        heard = ""
        while not re.search(".*".join(map(re.escape, answers)), heard, re.DOTALL):
            assert select.select([terminal], [], [], PATIENCE)[0], heard
            heard += os.read(terminal, 4096).decode()
    try:
        say("set height 0\nset width 0\nrun\n", "worker 42")
        say("\x03", "received signal SIGINT", "(gdb) ")
        say("continue\n", "Continuing.")
        say("hello\n", "read hello", "exited with code 03", "(gdb) ")
        say("run\n", "worker 42")
        say("again\n", "read again", "exited with code 03", "(gdb) ")
        say("quit\n")
        assert gdb.wait(PATIENCE) == 0
    finally:
        gdb.kill()
        os.close(terminal)
        os.close(far_end)


@pytest.mark.parametrize("words, status, message", [
    ([], 125, "give a pexe"),
    (["-q", "app.pexe"], 125, "'--' must come"),
    (["--", "absent.pexe"], 126, "absent.pexe: cannot open"),
    ([HERE / "traps.c"], 126, "not a pexe"),
])
def test_refusals(words, status, message):
    result = tool("pnacl-gdb", *words)
    assert result.status == status and message in result.stderr
