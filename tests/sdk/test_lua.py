"""Lua, unpatched, as a pexe and as bitcode, against its native build."""
from pathlib import Path

from debian_programs import PNACL_CC, build
from harness import CLANG, execute, tool

SCRIPT = (Path(__file__).parent / "workout.lua").read_bytes()


def test_lua_matches_its_native_build(run, tmp_path):
    native = build("lua5.4", tmp_path / "native", ["make", "posix", f"CC={CLANG}", "MYCFLAGS=-O0"])
    expected = execute(native / "src/lua", "-", stdin=SCRIPT).expect_success().text
    assert expected.endswith("done\n")

    source = build("lua5.4", tmp_path / "pnacl", ["make", "posix", f"CC={PNACL_CC}", "ALL=lua"])
    tool("pnacl-cc", "--emit=bitcode", source / "src/lua.o", source / "src/liblua.a",
         "-o", "lua.bc").expect_success()
    assert Path("lua.bc").read_bytes().startswith(b"BC")
    for program in [source / "src/lua", "lua.bc"]:
        result = run(program, "-", options=["--dir", ".:/tmp"], stdin=SCRIPT)
        assert result.expect_success().text == expected
