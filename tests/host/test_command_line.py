"""pnacl-run's options, limits, exit statuses and report."""
import errno
import os
import random
import resource
from pathlib import Path

import pytest

from harness import BIN, execute, tool
from host_helpers import PROBE, expect_one_line, probe, run_reporting, tiny_pexe


@pytest.mark.parametrize("status", [0, 1, 125, 255])
def test_the_exit_status_is_the_guests(status):
    result = probe("exit", status)
    assert (result.status, result.stderr) == (status, "")


def test_options_end_at_the_file():
    words = ["arguments", "--help", "", "two words", "é"]
    assert probe(*words).text.split("\n")[:-1] == [str(PROBE), *words]


def test_the_environment_holds_only_what_was_asked_for(monkeypatch):
    monkeypatch.setenv("PASSED", "on")
    assert probe("environment").text == ""
    options = ["-E", "A=1", "--env=PASSED", "-E", "UNSET", "-EA=b=c", "-E", "EMPTY="]
    assert probe("environment", options=options).text == "A=b=c\nPASSED=on\nEMPTY=\n"


@pytest.mark.parametrize("options, complaint", [
    (["--timeout", "0"], "--timeout takes a positive number"),
    (["--cpu-time", "nan"], "--cpu-time takes"),
    (["--memory", "-1"], "--memory takes a size"),
    (["--max-write", "1 G"], "--max-write takes a size"),
    (["--max-threads", "0"], "--max-threads takes"),
    (["--mode", "fast"], "--mode takes"),
    (["-E", "=x"], "--env takes"),
    (["--dir", ".:"], "--dir takes"),
    (["--dir", "missing"], "'missing': No such file"),
    (["--dir", ".", "--ro-dir", "."], "two different grants"),
    (["--report", "missing/report.json"], "cannot write the report"),
])
def test_wrong_usage(options, complaint):
    expect_one_line(probe(options=options), 125, complaint)


@pytest.mark.parametrize("program", ["pnacl-run", "pnacl-translate"])
def test_help_and_version(program):
    assert tool(program, "--help").expect_success().text.startswith(f"Usage: {program}")
    assert tool(program, "--version").expect_success().text.startswith(f"{program} ")
    assert tool(program).status == tool(program, "--nonsense").status == 125


@pytest.mark.parametrize("make, description", [
    (lambda path: None, "No such file"),
    (lambda path: path.mkdir(), "folder"),
    (lambda path: path.touch(), "empty"),
    (lambda path: path.write_bytes(tiny_pexe().read_bytes()[:40]), "cut short"),
    (lambda path: path.write_bytes(random.Random(1).randbytes(5000)), "not a pexe"),
    (lambda path: (path.touch(), os.truncate(path, 1 << 32)), "larger than the limit"),
    (lambda path: path.write_bytes((BIN / "pnacl-run").read_bytes()[:4096]), "ELF"),
    (lambda path: path.write_bytes(b"\0asm\1\0\0\0"), "WebAssembly"),
], ids=["missing", "folder", "empty", "cut", "random", "oversized", "elf", "wasm"])
def test_what_is_no_pexe_is_refused(make, description):
    make(Path("file"))
    expect_one_line(tool("pnacl-run", "file"), 126, description)
    expect_one_line(tool("pnacl-translate", "file", "-o", "image"), 126, description)
    assert not Path("image").exists()


def test_a_pexe_may_come_from_a_pipe():
    tool("pnacl-run", "/dev/stdin", stdin=tiny_pexe().read_bytes()).expect_success()


@pytest.mark.parametrize("option, value, how", [
    ("timeout", "0.2", "sleep"), ("timeout", "200ms", "spin"), ("timeout", "0.2", "knock"),
    ("cpu-time", "0.1", "spin"), ("max-write", "1k", "flood"), ("max-write", "0", "flood")])
def test_a_limit_ends_the_guest(option, value, how):
    result, report = run_reporting(f"--{option}={value}", "--image", PROBE, how)
    expect_one_line(result, 124, "limit")
    assert (report["outcome"], report["limits_hit"]) == ("limit", [option])
    assert report["wall_seconds"] >= 0.2 or option != "timeout"
    assert report["cpu_seconds"] >= 0.099 or option != "cpu-time"


def test_sleeping_uses_no_cpu_time():
    _, report = run_reporting("--cpu-time=0.2", "--timeout=0.4", "--image", PROBE, "sleep")
    assert report["limits_hit"] == ["timeout"]


def test_the_report_of_a_trap():
    result, report = run_reporting("--image", PROBE, "divide", "0")
    expect_one_line(result, 134, "trap: division by zero in divide")
    assert (report["outcome"], report["exit_status"]) == ("trap", 134)
    assert report["trap"]["kind"] == "division by zero"
    assert report["trap"]["function"] == report["trap"]["backtrace"][0] == "divide"


def test_the_report_of_an_exit_replaces_a_longer_file():
    Path("report.json").write_text("x" * 10000)
    _, report = run_reporting("--image", PROBE, "echo", stdin=b"12345")
    assert (report["outcome"], report["trap"], report["limits_hit"]) == ("exit", None, [])
    assert (report["bytes_written"], report["peak_threads"]) == (5, 1)
    assert 0 < report["peak_resident_bytes"] and 0 < report["peak_memory_bytes"]


def test_the_report_of_a_refusal():
    _, report = run_reporting("missing.pexe")
    assert (report["outcome"], report["exit_status"]) == ("refused", 126)


def test_closed_streams_do_not_expose_the_hosts_files():
    result = execute("sh", "-c", '"$@" <&- 2>&-', "sh", BIN / "pnacl-run", "--image", PROBE, "echo")
    assert (result.status, result.stdout) == (0, b"")


def test_running_out_of_descriptors_is_an_error():
    for limit in range(5, 11):
        result = probe(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit,) * 2))
        expect_one_line(result, 125, "cannot")


@pytest.fixture
def files():
    for path in ["input.txt", "data/input.txt", "a:b/input.txt"]:
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(path)


@pytest.mark.parametrize("options, path, contents", [
    ("--dir .", "input.txt", "input.txt"),
    ("--dir .", "{here}/input.txt", "input.txt"),
    ("--dir {here}", "data/../input.txt", "input.txt"),
    ("--ro-dir data/", "./data/input.txt", "data/input.txt"),
    ("--dir data:/", "input.txt", "data/input.txt"),
    ("--dir data:/deep/down", "/deep/down/input.txt", "data/input.txt"),
    ("--dir data:/in --cwd /in", "input.txt", "data/input.txt"),
    ("--dir . --dir data:other", "other/input.txt", "data/input.txt"),
    ("--dir a:b", "a:b/input.txt", "a:b/input.txt"),
    ("", "input.txt", None),
    ("--dir data", "input.txt", None),
    ("--dir data", "data/../input.txt", None),
    ("--dir data:/", "{here}/data/input.txt", None),
])
def test_granted_folders(files, options, path, contents):
    here = Path.cwd()
    result = probe("read", path.format(here=here), options=options.format(here=here).split())
    assert (result.status, result.text) == ((0, contents) if contents else (errno.ENOENT, ""))


def test_only_a_writable_folder_is_written(files):
    options = ["--dir", ".", "--ro-dir", "data"]
    probe("write", "new.txt", options=options, stdin=b"new").expect_success()
    assert Path("new.txt").read_text() == "new"
    assert probe("write", "data/input.txt", options=options).status == errno.EROFS
    assert Path("data/input.txt").read_text() == "data/input.txt"


def test_the_hosts_folder_stays_private_if_every_grant_is_renamed(files):
    assert probe("folder", options=["--dir", "data:/data"]).text == "/\n"
