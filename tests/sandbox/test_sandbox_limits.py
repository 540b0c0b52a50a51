"""The limits that the sandbox counts, and the batching of standard output."""
import os
import subprocess
from pathlib import Path

import pytest

from harness import BIN, PATIENCE

COUNTED = "".join(f"{number}\n" for number in range(20000))


@pytest.mark.portable
@pytest.mark.parametrize("limit", [16, 64])
def test_mappings_and_stacks_count_against_memory(run, guest, limit):
    result = run(guest("endings"), "hog_memory", options=["--memory", f"{limit}M"])
    first, second = map(int, result.expect_success().text.split())
    assert limit * 3 // 4 - 2 <= first < limit * 3 // 4  # the two main stacks take a quarter
    assert second == first - 1  # it keeps one


@pytest.mark.portable
@pytest.mark.parametrize("limit", [1, 5])
def test_thread_limit(run, guest, limit):
    result = run(guest("endings"), "hog_threads", options=["--max-threads", limit])
    assert result.expect_success().text == f"{limit}\n"


@pytest.mark.portable
def test_ended_threads_make_room(run, guest):
    options = ["--max-threads", 20, "--memory", "64M"]
    run(guest("endings"), "threads_in_turn", options=options).expect_success()


@pytest.mark.portable
@pytest.mark.parametrize("limit, status", [(5, 124), (50001, 124), (len(COUNTED), 0)])
def test_output_stops_exactly_at_the_write_limit(run, guest, limit, status):
    result = run(guest("endings"), "count", options=["--max-write", limit])
    assert (result.status, result.text) == (status, COUNTED[:limit])


@pytest.mark.parametrize("case, size", [
    ("count_to_a_file", 1000), ("grow_a_file", 0), ("map_a_file_for_writing", 0)])
def test_files_count_against_the_write_limit(run, guest, case, size):
    assert run(guest("endings"), case, options=["--dir", ".", "--max-write", 1000]).status == 124
    assert Path("output").stat().st_size == size


@pytest.mark.portable
@pytest.mark.parametrize("case, status", [("count", 0), ("count_then_trap", 134)])
def test_no_output_is_lost_at_the_end(run, guest, case, status):
    result = run(guest("endings"), case)
    assert (result.status, result.text) == (status, COUNTED)


def start(pexe, case, **streams):
    return subprocess.Popen([BIN / "pnacl-run", "--timeout", str(PATIENCE), pexe, case], **streams)


def test_output_arrives_while_the_guest_computes(guest):
    with start(guest("endings"), "count_then_spin", stdout=subprocess.PIPE) as process:
        text = process.stdout.read(len(COUNTED)).decode()
        was_running = process.poll() is None
        process.kill()
    assert was_running and text == COUNTED


def test_the_two_streams_keep_their_order(guest):
    with start(guest("endings"), "count_on_both_streams", stdout=subprocess.PIPE,
               stderr=subprocess.STDOUT) as process:
        assert process.stdout.read().decode() == COUNTED.replace("999\n", "999\nerror\n")


def test_non_blocking_streams_are_waited_for(guest):
    input_read, input_write = os.pipe()
    os.set_blocking(input_read, False)
    with start(guest("endings"), "copy_input", stdin=input_read, stdout=subprocess.PIPE) as process:
        for line in [b"one\n", b"two\n", b"three\n"]:
            os.write(input_write, line)
            assert process.stdout.readline() == line
        os.close(input_write)
    os.close(input_read)
    assert process.returncode == 0


def test_a_terminal_is_reported(guest):
    ends = os.openpty()
    status = start(guest("endings"), "report_terminal", stdin=ends[1]).wait()
    for end in ends:
        os.close(end)
    assert status == 0


def test_the_running_sandbox_is_confined(guest):
    with open("inherited", "w") as extra, start(
            guest("endings"), "count_for_ever", stdout=subprocess.PIPE,
            pass_fds=[extra.fileno()]) as process:
        process.stdout.readline()
        children = "".join(path.read_text()
                           for path in Path(f"/proc/{process.pid}/task").glob("*/children"))
        sandbox, = (Path(f"/proc/{child}") for child in children.split()
                    if Path(f"/proc/{child}/comm").read_text() == "pnacl-sandbox\n")
        statuses = [path.read_text() for path in sandbox.glob("task/*/status")]
        mappings = [line.split() for line in (sandbox / "maps").read_text().splitlines()]
        files = [os.readlink(path) for path in (sandbox / "fd").iterdir()]
        process.kill()

    assert statuses and all("Seccomp:\t2" in text and "NoNewPrivs:\t1" in text for text in statuses)
    assert not any(name.endswith("inherited") for name in files)
    for addresses, access, *_ in mappings:
        if "x" in access:
            assert "w" not in access and int(addresses.split("-")[0], 16) >= 1 << 32
