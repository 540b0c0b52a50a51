"""With -g, a trap gives the file and the line of each frame."""
import json
import random
import re
import struct
from pathlib import Path

import pytest

from harness import BUILD, ROOT, execute, tool

LEVELS = ["-O0", "-O2"]
# For each argument of traps.c, the innermost frames: a function, and the mark of its line.
BACKTRACES = {
    "load": [("fetch", "fetch"), ("add_to_loaded", "load"), ("main", "call load")],
    "first": [("divide", "first division"), ("main", "call first")],
    "second": [("divide", "second division"), ("main", "call second")],
    "stop": [("stop", "stop"), ("main", "call stop")],
    "copy": [("main", "copy")],
    "pointer": [("main", "pointer")],
    "jump": [("jump", "jump"), ("main", "call jump")],
    "recurse": [("recurse", "recurse"), ("recurse", "recursion"), ("recurse", "recursion")],
    "thread": [("work", "thread")],
}
SPIN = [("peek", "peek"), ("spin", "spin"), ("main", "call spin")]


@pytest.fixture
def expect_backtrace(line_of):
    def expect(result, frames, source="traps.c"):
        first, *callers = [f"{name} at {source}:{line_of(source, mark)}" for name, mark in frames]
        assert result.status == 134, result.stderr
        assert f" in {first}, called from {' < '.join(callers)}" in result.stderr
    return expect


def split_at_tail(pexe):
    contents = Path(pexe).read_bytes()
    end = 24 + 4 * struct.unpack_from("<I", contents, 20)[0] + len("pnacl-g\n")
    return contents[:end], contents[end:]


@pytest.mark.portable
@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize("flag", LEVELS)
def test_images(run, built, expect_backtrace, flag, level):
    for case, frames in BACKTRACES.items():
        expect_backtrace(run(built("traps.c", "-g", flag), case, level=level), frames)


@pytest.mark.parametrize("options", [["--tier", "baseline"], ["--tier", "middle"],
                                     ["--tier", "optimised"], ["--mode", "aot"]], ids=" ".join)
@pytest.mark.parametrize("flag", LEVELS)
def test_modes_fresh_and_cached(run, built, expect_backtrace, flag, options):
    for case, frames in BACKTRACES.items():
        expect_backtrace(run(built("traps.c", "-g", flag), case, options=options), frames)


@pytest.mark.parametrize("flag", LEVELS)
def test_hot_loop(run, built, expect_backtrace, flag):
    for options in [[], ["--mode", "aot"]]:
        expect_backtrace(run(built("traps.c", "-g", flag), "spin", options=options), SPIN)


@pytest.mark.parametrize("flag", LEVELS)
def test_cxx_names_are_demangled(run, built, expect_backtrace, flag):
    expect_backtrace(run(built("shapes.cc", "-g", flag)), [
        ("int geometry::shift<int, &geometry::origin>(int const*)", "shift"),
        ("geometry::measure(geometry::Shape const&, geometry::Counted, int const*)", "measure"),
        ("main", "main"),
    ], "shapes.cc")


def test_long_cxx_names_lose_their_types(run, built, line_of):
    message = run(built("throws.cc", "-g", "-O0"), "long").stderr
    assert f" < store::Shelf<...>::find<...> at throws.cc:{line_of('throws.cc', 'find')}" in message
    assert "::at(unsigned long) const at " in message and "[abi:" not in message


# For each argument of throws.cc, the marks of the lines that its backtrace has in that file.
THROWS = {
    "plain": ["throw", "call plain"],
    "after others": ["throw", "call plain"],
    "thread": ["throw", "thread"],
    "noexcept": ["throw", "noexcept", "call noexcept"],
    "caught": ["abort"],
}


@pytest.mark.portable
@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O2", "--pnacl-exceptions=sjlj"]],
                         ids=" ".join)
def test_uncaught_exception_has_the_backtrace_of_its_throw(run, built, line_of, flags):
    pexe = built("throws.cc", "-g", *flags)
    for case, marks in THROWS.items():
        result = run(pexe, case)
        lines = [int(line) for line in re.findall(r"at throws\.cc:(\d+)", result.stderr)]
        assert result.status == 134
        assert lines == [line_of("throws.cc", mark) for mark in marks], result.stderr
        assert ("abort (uncaught exception)" in result.stderr) == (case != "caught")
    # One is deeper than the copy of the stack, and one is of a type that was thrown too often.
    assert f"throws.cc:{line_of('throws.cc', 'descend')} < " in run(pexe, "deep").stderr
    assert "std::terminate()" in run(pexe, "often").stderr


def test_false_blame_only_changes_the_backtrace(run, built):
    for case in "never remembered", "other thread":
        assert "trap: abort in " in run(built("false_blame.c", "-g"), case).stderr
    assert "(uncaught exception) in " in run(built("false_blame.c", "-g"), "returned").stderr


@pytest.mark.parametrize("headers", ["tests/released/0.1.0", "runtime"])
def test_outcome(built, line_of, headers):
    """The release's header has only the backtrace, and today's has the lines too."""
    execute("cc", f"-I{ROOT / headers}", ROOT / "tests/debug/host/outcome.c", "-o", "host",
            *["-DHAS_SOURCE_FRAMES"] * (headers == "runtime"), BUILD / "lib/libpnacl.so.0",
            f"-Wl,-rpath,{BUILD}/lib").expect_success()
    lines = execute("./host", built("traps.c", "-g", "-O2"), "load").expect_success().text
    fetch, load = line_of("traps.c", "fetch"), line_of("traps.c", "load")
    assert f" in fetch at traps.c:{fetch}\nfetch\nadd_to_loaded\nmain\n" in lines
    frames = f"fetch traps.c:{fetch} inlined\nadd_to_loaded traps.c:{load} called\n"
    assert (frames in lines) == (headers == "runtime")


def test_report(run, built, line_of):
    run(built("traps.c", "-g", "-O2"), "load", options=["--report", "report"])
    trap = json.loads(Path("report").read_text())["trap"]
    frames = trap["source_frames"]
    assert trap["function"] == "fetch"
    assert trap["backtrace"] == [frame["function"] for frame in frames]
    assert frames[0] == {"function": "fetch", "file": "traps.c", "column": 12, "inlined": True,
                         "line": line_of("traps.c", "fetch")}
    assert not frames[1]["inlined"]
    assert frames[-1] == {"function": "_start", "file": None, "line": None, "column": None,
                          "inlined": False}


@pytest.mark.parametrize("flag", LEVELS)
def test_stripping_leaves_the_same_pexe_as_no_g(built, flag):
    assert built("traps.c", "-g", "-s", flag).read_bytes() == built("traps.c", flag).read_bytes()


def test_strip_debug_keeps_the_names(run, built):
    assert "in divide, called from" in run(built("traps.c", "-g", "-Wl,-S"), "first").stderr


def test_file_outside_the_working_folder(run):
    Path("build").mkdir()
    source = Path("main.c").resolve()
    source.write_text("int main(void) { __builtin_trap(); }")
    tool("pnacl-cc", "-g", source, cwd="build").expect_success()
    assert f" in main at {source}:1," in run("build/a.out").stderr


def test_pipe_and_appended_assets(run, built, expect_backtrace):
    contents = built("traps.c", "-g", "-O2").read_bytes() + b"assets"
    Path("app.pexe").write_bytes(contents)
    expect_backtrace(run("app.pexe", "load"), BACKTRACES["load"])
    expect_backtrace(run("/dev/stdin", "load", stdin=contents), BACKTRACES["load"])


def test_image_that_is_translated_again(run, built, expect_backtrace):
    tool("pnacl-translate", "-arch", "armv7", built("traps.c", "-g", "-O2"),
         "-o", "foreign").expect_success()
    tool("pnacl-translate", "--baseline", "foreign", "-o", "native").expect_success()
    for image in ["foreign", "native"]:
        expect_backtrace(run(image, "load", options=["--image"]), BACKTRACES["load"])


def test_damaged_tail_only_spoils_the_lines(run, built):
    head, tail = split_at_tail(built("traps.c", "-g", "-O0"))
    generator = random.Random(1)
    tails = [b"", tail[:30], tail[:len(tail) // 2], tail.replace(b"divide", b"\x1b[2J\n\xff")]
    for _ in range(20):
        damaged = bytearray(tail)
        for _ in range(40):
            damaged[generator.randrange(len(tail) // 2)] = generator.randrange(256)
        tails.append(damaged)
    for index, damaged in enumerate(tails):
        Path("app.pexe").write_bytes(head + damaged)
        result = run("app.pexe", "first", options=["--report", "report"])
        assert result.status == 134 and "division by zero" in result.stderr
        assert result.stderr[:-1].isprintable()
        # The tail is no part of what is translated.
        assert json.loads(Path("report").read_text())["cache_hit"] == (index > 0)
