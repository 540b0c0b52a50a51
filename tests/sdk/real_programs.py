"""Real programs, unpatched and with their own build files. `make test-real-programs` runs this."""
from pathlib import Path

from debian_programs import PNACL_CC, build
from harness import BUILD, execute, tool

QUERIES = b"""
    create table numbers(n integer primary key, name text, root real);
    with recursive counter(n) as (select 1 union all select n + 1 from counter where n < 50000)
        insert into numbers select n, printf('%x', n * 7919 % 10007), sqrt(n) from counter;
    create index by_name on numbers(name);
    begin; delete from numbers where n % 3; rollback;
    pragma journal_mode = wal;
    update numbers set name = upper(name) where n % 5 = 0;
    select name, count(*), round(sum(root), 6) from numbers group by 1 order by 3 desc limit 20;
    pragma integrity_check;
"""


def test_sqlite(run, tmp_path):
    make = ["make", "sqlite3"]
    configure = ["./configure", "--disable-shared", "--disable-tcl", "--disable-readline"]
    native = build("sqlite3", tmp_path / "native", [*configure, "CFLAGS=-O0"], make) / "sqlite3"
    pexe = build("sqlite3", tmp_path / "pnacl",
                 [*configure, "--host=le32-unknown-nacl", f"CC={PNACL_CC}"], make) / "sqlite3"

    expected = execute(native, "native.db", stdin=QUERIES).expect_success().text
    result = run(pexe, "/data/pnacl.db", options=["--dir", ".:/data"], stdin=QUERIES)
    assert result.expect_success().text == expected and expected.endswith("ok\n")
    assert execute(native, "pnacl.db", ".dump").text == execute(native, "native.db", ".dump").text


def test_bzip2(run, tmp_path):
    native = build("bzip2", tmp_path / "native", ["make", "bzip2"]) / "bzip2"
    pexe = build("bzip2", tmp_path / "pnacl", ["make", "bzip2", f"CC={PNACL_CC}"]) / "bzip2"
    original = b"".join(path.read_bytes() for path in sorted(native.parent.glob("*.*")))
    packed = execute(native, stdin=original).expect_success().stdout

    assert run(pexe, stdin=original).expect_success().stdout == packed
    Path("file.bz2").write_bytes(packed)
    run(pexe, "-d", "/data/file.bz2", options=["--dir", ".:/data"]).expect_success()
    assert Path("file").read_bytes() == original


def test_googletest_samples():
    samples = [f"sample{number}_unittest" for number in range(1, 11)]
    execute("cmake", "-S", "/usr/src/googletest", "-B", "out", "-Dgtest_build_samples=ON",
            "-DBUILD_GMOCK=OFF", "--toolchain", BUILD / "lib/pnacl/pnacl.cmake").expect_success()
    execute("cmake", "--build", "out", "--target", "gtest_main").expect_success()
    for sample in samples:
        execute("cmake", "--build", "out", "--target", sample).expect_success()
        # GoogleTest's own build does not register its samples with ctest.
        result = tool("pnacl-run", f"out/googletest/{sample}.pexe").expect_success()
        # The ninth shows a custom report, of a test that fails on purpose.
        assert "[  PASSED  ]" in result.text
