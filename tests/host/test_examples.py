"""The examples that embed libpnacl, and the library's binary interface."""
import bz2
import re
from pathlib import Path

from harness import BUILD, ROOT, execute

EXAMPLES = BUILD / "examples"
HEADER = ROOT / "runtime/pnacl.h"


def test_unbzip():
    def unbzip(data):
        return execute(EXAMPLES / "unbzip", EXAMPLES / "bzip2.pexe", stdin=data)

    text = HEADER.read_bytes() * 20
    assert unbzip(bz2.compress(text)).expect_success().stdout == text
    result = unbzip(bz2.compress(text)[:-10])
    assert (result.status, result.stdout) == (1, b"") and "damaged" in result.stderr


def test_plugin_server():
    requests = ["crash", "hang", "", *(f"request {number}" for number in range(50))]
    result = execute(EXAMPLES / "plugin-server", EXAMPLES / "plugin.pexe",
                     stdin="\n".join(requests).encode()).expect_success()
    replies = dict(line.split(": ", 1) for line in result.text.splitlines())
    assert "trap" in replies.pop("crash") and "deadline" in replies.pop("hang")
    assert replies == {request: request.upper() for request in requests[2:]}
    assert result.stderr == "note: an empty request\n"


def symbols(*arguments):
    lines = execute("nm", "--format=posix", *arguments).expect_success().text.splitlines()
    return {words[0]: words[1] for words in map(str.split, lines) if len(words) > 1}


def test_the_libraries_export_exactly_the_header():
    declared = set(re.findall(r"^(?!typedef|//)\S.*?\b(pnacl_\w+)\(", HEADER.read_text(), re.M))
    shared = symbols("-D", "--defined-only", BUILD / "lib/libpnacl.so")
    assert {name.partition("@@PNACL_")[0] for name in shared if "@@" in name} == declared
    assert set(symbols("-g", "--defined-only", BUILD / "lib/libpnacl.a")) == declared


def test_the_library_has_no_state_and_no_side_effects():
    needed = {name.partition("@")[0] for name in symbols("-Du", BUILD / "lib/libpnacl.so")}
    assert not needed & {"exit", "_exit", "abort", "signal", "sigaction", "stderr", "stdout"}
    assert not [name for name in needed if "LLVM" in name]
    assert not [name for name, kind in symbols(BUILD / "lib/libpnacl.a").items() if kind in "bB"]


def test_cxx_links_with_the_static_library():
    Path("host.cc").write_text("#include <pnacl.h>\nint main() { return !pnacl_version(); }\n")
    execute("c++", "-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{BUILD}/include",
            "host.cc", BUILD / "lib/libpnacl.a", "-lffi").expect_success()
    execute("./a.out").expect_success()
