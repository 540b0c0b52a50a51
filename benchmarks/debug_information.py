"""Show what -g costs: each figure is a program's time with it, over its time without.

`make benchmark-debug` builds both. For their speed, the two run at once on one core, so that they
meet the same noise, and their processor times are compared. For a cached start they take turns,
are given no work, and are timed by the clock.
"""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .messages import BIN
from .tables import Table
from .workloads import WORKLOADS, Workload

FOLDERS = [BIN.parent / "benchmarks/pnacl", BIN.parent / "benchmarks/plain"]
MODES = {"AOT": ["--mode", "aot"], "JIT": ["--mode", "jit"], "baseline": ["--tier", "baseline"]}
SCALE, RACES, STARTS = 0.3, 5, 300
MOST = 1.05

Command = list[str]


def start(command: Command, cache: str, stdin: Path = Path(os.devnull)) -> int:
    streams = [(os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
               (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
               (os.POSIX_SPAWN_DUP2, 1, 2)]
    return os.posix_spawn(command[0], command, {"PNACL_CACHE_DIR": cache}, file_actions=streams)


def race(commands: list[Command], workload: Workload, cache: str) -> float:
    """The first command's processor time over the second's."""
    arguments = workload.arguments_at(SCALE)
    processes = [start(command + arguments, cache, workload.stdin) for command in commands]
    seconds: list[float] = []
    for command, process in zip(commands, processes):
        _, status, usage = os.wait4(process, 0)
        if status != 0:
            raise subprocess.CalledProcessError(status, command)
        seconds.append(usage.ru_utime + usage.ru_stime)
    return seconds[0] / seconds[1]


def compare_speeds(commands: list[Command], workload: Workload, cache: str) -> float:
    processors = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(processors)})
    ratio = statistics.median(race(commands, workload, cache) for _ in range(RACES))
    os.sched_setaffinity(0, processors)
    return ratio


def compare_starts(commands: list[Command], cache: str) -> tuple[float, float]:
    """The ratio, and the second command's time. With no argument, a workload stops at once."""
    seconds: list[list[float]] = [[], []]
    for turn in range(STARTS):
        for index in [turn % 2, 1 - turn % 2]:
            before = time.perf_counter()
            os.waitpid(start(commands[index], cache), 0)
            seconds[index].append(time.perf_counter() - before)
    ratio = statistics.median(first / second for first, second in zip(*seconds))
    return ratio, statistics.median(seconds[1])


def main() -> int:
    table, worst = Table("The time with -g, over the time without"), 0.0
    for workload in (WORKLOADS[name] for name in sys.argv[1:]):
        for mode, options in MODES.items():
            commands = [[str(BIN / "pnacl-run"), *options, str(folder / f"{workload.stem}.pexe")]
                        for folder in FOLDERS]
            with tempfile.TemporaryDirectory() as cache:
                race(commands, workload, cache)  # which fills the cache
                ratio, seconds = compare_starts(commands, cache)
                table.put(workload.name, f"Cached start, {mode}",
                          f"{ratio:.3f} of {seconds * 1000:.1f} ms")
                worst = max(worst, ratio)
                if workload.rounds and mode != "JIT":  # the JIT's code is of the other two kinds
                    ratio = compare_speeds(commands, workload, cache)
                    table.put(workload.name, f"Run, {mode}", f"{ratio:.3f}")
                    worst = max(worst, ratio)
    verdict = "within" if worst <= MOST else "over"
    table.note = f"The worst is {worst:.3f}, which is {verdict} the target of {MOST}."
    print(table.to_markdown())
    return 0


if __name__ == "__main__":
    sys.exit(main())
