"""Programs that lean on POSIX, from Debian's sources, unpatched. `make test-ports` runs this.

Each is built under build/ports/ and kept there, so a second run only links and tests.
"""
import os
import random
import shlex
import subprocess
import time
from pathlib import Path

import pytest

from harness import BIN, BUILD, PATIENCE, ROOT, execute, tool

PORTS = BUILD.resolve() / "ports"
SOURCES = Path(__file__).resolve().parent / "ports"
CONFIGURE = ["./configure", "--host=le32-unknown-nacl", f"CC={BIN / 'pnacl-cc'}"]
AUTOMAKE = [*CONFIGURE, "--disable-dependency-tracking"]
LIBRARY = BUILD.resolve() / "lib/pnacl/lib/libc.a"


def step(folder, *command):
    """Runs a step of a build, which may take minutes."""
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith("MAKE")}
    done = subprocess.run([str(word) for word in command], cwd=folder, env=environment, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, errors="replace")
    assert done.returncode == 0, done.stdout[-4000:]
    return done.stdout


def configured(package, *command):
    folder = PORTS / package
    if not (folder / "is-configured").exists():
        execute(ROOT / "scripts/debian-source", package, folder).expect_success()
        if command[0] == "./configure" and not (folder / "configure").exists():
            step(folder, "autoreconf", "--install")
        step(folder, *command)
        (folder / "is-configured").touch()
    return folder


def make(folder, *arguments):
    return step(folder, "make", f"-j{os.cpu_count()}", *arguments)


def forget_outdated(programs):
    """Their makefiles do not know that they depend on our C library."""
    for program in programs:
        if program.exists() and program.stat().st_mtime < LIBRARY.stat().st_mtime:
            program.unlink()


def check_with_automake(folder, tests, *arguments):
    forget_outdated(source.with_suffix("") for source in (folder / tests).glob("*.c"))
    runner = shlex.join([str(BIN / "pnacl-run"), "--dir", str(folder), "-E", "srcdir"])
    summary = make(folder, "-C", tests, "check", f"LOG_COMPILER={runner}", *arguments)
    print(summary[summary.rindex("# TOTAL"):].split("=")[0])
    assert "# FAIL:  0" in summary and "# PASS:  0" not in summary


def test_xz():
    folder = configured("xz-utils", *AUTOMAKE, "CFLAGS=-O1", "--disable-shared", "--disable-nls",
                        "--disable-doc", "--disable-scripts", "--disable-xzdec",
                        "--disable-lzmadec", "--disable-lzmainfo")
    xz = folder / "src/xz/xz"
    forget_outdated([xz])
    make(folder)
    # The other tests are shell scripts, which would execute the pexe themselves.
    programs = sorted(path.stem for path in (folder / "tests").glob("test_*.c"))
    check_with_automake(folder, "tests", f"TESTS={' '.join(programs)}")

    original = b"".join(path.read_bytes() for path in sorted(folder.glob("src/**/*.c")))
    Path("file").write_bytes(original)
    assert "liblzma" in tool("pnacl-run", xz, "--version").expect_success().text
    tool("pnacl-run", "--dir", ".", xz, "-T2", "-1", "--block-size=200K", "file").expect_success()
    assert execute("xz", "-dc", "file.xz").stdout == original and not Path("file").exists()
    result = tool("pnacl-run", "--dir", ".", xz, "-T2", "-d", "file.xz").expect_success()
    assert (Path("file").read_bytes(), result.stderr) == (original, "")


def test_libsodium():
    folder = configured("libsodium", *AUTOMAKE, "CFLAGS=-O1", "--disable-shared")
    make(folder)
    check_with_automake(folder, "test/default")


def test_leveldb():
    folder = configured("leveldb", "cmake", "-B", "out", "-DLEVELDB_BUILD_TESTS=OFF",
                        "-DLEVELDB_BUILD_BENCHMARKS=OFF", "--toolchain",
                        BUILD.resolve() / "lib/pnacl/pnacl.cmake")
    make(folder, "-C", "out", "leveldb")
    tool("pnacl-c++", f"-I{folder}/include", SOURCES / "leveldb_writer.cc",
         folder / "out/libleveldb.a", "-o", "writer.pexe").expect_success()
    command = [BIN / "pnacl-run", "--dir", ".", "writer.pexe"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*command, "first"], **pipes) as one:
        assert one.stdout.readline() == b"open, with 0 keys\n"
        refused = execute(*command, "second")
        assert refused.status == 1 and "lock" in refused.text
    assert one.returncode == 0
    assert execute(*command, "second").expect_success().text == "open, with 1000 keys\n"
    assert execute(*command, "third").expect_success().text == "open, with 2000 keys\n"


@pytest.fixture(scope="module")
def coreutils():
    """Runs one of them as a pexe, with the current folder granted."""
    folder = configured("coreutils", *AUTOMAKE, "CFLAGS=-O0", "--disable-nls", "--disable-acl",
                        "--disable-xattr", "--without-selinux", "--without-openssl",
                        "--without-libgmp", "FORCE_UNSAFE_CONFIGURE=1")
    programs = [f"src/{name}" for name in ("realpath", "pwd", "cp", "df", "mktemp", "sort")]
    forget_outdated(folder / program for program in programs)
    (folder / "sources.mk").write_text("include Makefile\nsources: $(BUILT_SOURCES)\n")
    make(folder, "-f", "sources.mk", "sources")
    make(folder, *programs)

    def run(name, *arguments, options=("--dir", ".")):
        result = tool("pnacl-run", "--tmp", *options, folder / "src" / name, *arguments)
        assert result.expect_success().stderr == ""
        return result.text
    return run


def native(*command, **options):
    return execute(*command, env=os.environ | {"LC_ALL": "C"}, **options).expect_success().text


@pytest.fixture
def outside_tmp(monkeypatch):
    """A folder that --tmp does not hide."""
    folder = PORTS / "scratch"
    execute("rm", "-rf", folder)
    folder.mkdir()
    monkeypatch.chdir(folder)
    Path("tree/inner/empty").mkdir(parents=True)
    Path("tree/file").write_text("text")
    Path("tree/file").chmod(0o666)
    Path("tree/inner").chmod(0o1777)
    os.link("tree/file", "tree/inner/twin")
    os.symlink("inner/empty", "tree/link")
    os.mkfifo("tree/fifo")
    for index, path in enumerate(sorted(Path("tree").rglob("*"))):
        os.utime(path, ns=(index, 10**18 + index), follow_symlinks=False)


def test_coreutils_paths(coreutils, outside_tmp):
    paths = ["tree/link/..", "tree/./inner//twin", "tree/link/missing", ".."]
    assert coreutils("realpath", *paths) == native("realpath", *paths)
    inner = Path("tree/inner").resolve()
    assert (coreutils("pwd", "-P", options=["--dir", ".", "--cwd", inner]) ==
            native("/bin/pwd", "-P", cwd=inner))


def test_coreutils_copy(coreutils, outside_tmp):
    coreutils("cp", "-a", "tree", "ours")
    native("cp", "-a", "tree", "theirs")
    ours, theirs = (sorted(native("find", name, "-printf", r"%P %y %m %n %s %T@ %l\n").split("\n"))
                    for name in ("ours", "theirs"))
    assert ours == theirs and Path("ours/inner/twin").read_text() == "text"


def test_coreutils_df(coreutils, outside_tmp):
    assert coreutils("df", "--output=size,itotal", ".") == native("df", "--output=size,itotal", ".")


def test_coreutils_mktemp(coreutils, outside_tmp):
    for options in [], ["-d"]:
        ours, theirs = (Path(run("mktemp", *options, "-p", ".").strip())
                        for run in (coreutils, native))
        assert (ours.stat().st_mode, len(ours.name)) == (theirs.stat().st_mode, len(theirs.name))
    assert coreutils("mktemp").startswith("/tmp/tmp.")


def test_coreutils_sort(coreutils, outside_tmp):
    numbers = random.Random(1)
    Path("lines").write_text("".join(f"{numbers.random()}\n" for _ in range(1_000_000)))
    assert coreutils("sort", "-S", "4M", "--parallel=2", "lines") == native("sort", "lines")


def test_ncurses():
    folder = configured("ncurses", *CONFIGURE, "CFLAGS=-O0", "--with-build-cc=cc",
                        *(f"--without-{part}" for part in ("ada", "cxx", "debug", "manpages",
                                                           "progs", "tests", "gpm")))
    make(folder, "-C", "include")
    make(folder, "-C", "ncurses", "libs")
    tool("pnacl-cc", f"-I{folder}/include", SOURCES / "curses_keys.c", folder / "lib/libncurses.a",
         "-o", "keys.pexe").expect_success()

    def tmux(*command):
        return execute("tmux", "-S", "socket", "-f", "/dev/null", *command).expect_success().text

    def await_screen(text):
        deadline = time.monotonic() + PATIENCE / 10
        while text not in (screen := tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.1)

    run = shlex.join([str(BIN / "pnacl-run"), "--ro-dir", "/lib/terminfo:/terminfo", "-E",
                      "TERMINFO=/terminfo", "-E", "TERM=screen", "keys.pexe"])
    tmux("new-session", "-d", "-x", "100", "-y", "30",
         f"stty -g >before; {run}; stty -g >after; echo ended; cat")
    try:
        await_screen("100 by 30")
        for key, name in ("a", "got a"), ("Up", "got KEY_UP"), ("F2", "got KEY_F(2)"):
            tmux("send-keys", key)
            await_screen(name)
        tmux("resize-window", "-x", "90", "-y", "20")
        await_screen("90 by 20")
        tmux("send-keys", "q")
        await_screen("ended")
    finally:
        tmux("kill-server")
    assert Path("before").read_text() == Path("after").read_text()
