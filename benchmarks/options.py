"""The command line."""
import argparse
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from .engines import ENGINES
from .given import Given
from .products import ROOT
from .shapes import SHAPES
from .workloads import WORKLOADS

Item = TypeVar("Item")

USUAL_PARTS = ["engines", "long", "compilers"]
PARTS = {name: name for name in [*USUAL_PARTS, "x86-32"]}


def names_of(known: Mapping[str, Item]) -> Callable[[str], list[Item]]:
    def parse(text: str) -> list[Item]:
        names = list(known) if text == "all" else [] if text == "none" else text.split(",")
        for name in names:
            if name not in known:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(known)}")
        return [known[name] for name in dict.fromkeys(names)]
    return parse


def positive_numbers(text: str) -> list[float]:
    numbers = sorted(set(map(float, text.split(","))))
    if not all(0 < number < math.inf for number in numbers):
        raise ValueError
    return numbers


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text!r} is not a file")
    return Path(text).resolve()


def absolute_path(text: str) -> Path:
    return Path(text).resolve()


class AddComparison(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, options: argparse.Namespace,
                 words: Any, option: str | None = None) -> None:
        if len(words) < 2 or not all(Path(word).is_file() for word in words[:2]):
            parser.error(f"--compare needs two files, a pexe and its native build: {words[:2]}")
        pexe, native = map(absolute_path, words[:2])
        options.compare = [*options.compare, Given(pexe, native, tuple(words[2:]))]


def describe() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python3 -m benchmarks", description="Compares AOT, JIT, native code and WebAssembly. "
        "A LIST has commas between its items.")
    translators = {name: engine for name, engine in ENGINES.items() if engine.translates_ahead}
    add = parser.add_argument
    add("--parts", type=names_of(PARTS), metavar="LIST",
        help="engines, long, compilers, x86-32; by default the first three, or only the first if "
        "programs, engines or a scale are chosen")
    add("--programs", type=names_of(WORKLOADS), default="all", metavar="LIST",
        help=", ".join(WORKLOADS))
    add("--engines", type=names_of(ENGINES), default="all", metavar="LIST", help=", ".join(ENGINES))
    add("--repetitions", type=int, metavar="N",
        help="by default 6 for engines, 1 for long, and otherwise 3")
    add("--scale", type=positive_numbers, default="1", metavar="LIST",
        help="how long the programs run; 1 is about a second")
    add("--retranslate", type=names_of(translators), default="none", metavar="LIST",
        help="the engines whose translation is timed again for each repetition")
    add("--compare", nargs="+", action=AddComparison, default=[], metavar="WORD",
        help="PEXE NATIVE [ARGUMENT...]: one more program for the engines part, with its native "
        "executable or C source; may be repeated")
    add("--build-only", action="store_true", help="build, and measure nothing")
    add("--build", type=absolute_path, default=ROOT / "build", metavar="FOLDER",
        help="where pnacl-run was built")
    add("--work", type=absolute_path, metavar="FOLDER",
        help="where the benchmark builds; by default benchmarks/ in the build folder")
    add("--output", type=absolute_path, metavar="STEM",
        help="write STEM.md, STEM.json and STEM.svg; by default in the work folder")
    add("--compile", nargs="+", type=existing_file, default=[], metavar="PEXE",
        help="files for the compilers part, besides the generated ones")

    add = parser.add_argument_group("a pexe of your own").add_argument
    add("pexe", nargs="?", type=existing_file, help="measure this; options end here")
    add("arguments", nargs=argparse.REMAINDER, help="its arguments")
    add("--stdin", type=existing_file, default=Path("/dev/null"), metavar="FILE", help="its input")
    add("--native", type=existing_file, metavar="FILE",
        help="its native executable or C source, to compare with")
    add("--run-options", default="", metavar="WORDS", help="options for pnacl-run")
    add("--no-check", action="store_true", help="its output may differ from run to run")

    add = parser.add_argument_group("scaling").add_argument
    add("--scaling", nargs="*", type=existing_file, metavar="PEXE",
        help="measure only translation, of these files or of generated ones")
    add("--sizes", type=positive_numbers, default="0.4,1,2,4", metavar="LIST",
        help="the generated files' sizes in MB; by default 0.4,1,2,4")
    add("--shape", choices=SHAPES, help="generate one large function of this shape instead")
    add("--counts", type=positive_numbers, default="1000,2000,4000", metavar="LIST",
        help="how many cases, blocks or the like it has; by default 1000,2000,4000")
    return parser


def chooses_runs(parser: argparse.ArgumentParser, options: argparse.Namespace) -> bool:
    defaults = parser.parse_args([])
    return any(getattr(options, name) != getattr(defaults, name)
               for name in ("programs", "engines", "scale", "compare", "pexe"))


def parse_options() -> argparse.Namespace:
    parser = describe()
    options = parser.parse_args()
    if options.repetitions is not None and options.repetitions < 1:
        parser.error("--repetitions must be at least 1")
    if not options.pexe and (options.native or options.run_options or options.no_check):
        parser.error("--native, --run-options and --no-check are for a pexe of your own")
    names = [*WORKLOADS, *(given.name for given in options.compare)]
    if len(set(names)) < len(names):
        parser.error("each pexe of --compare needs a file name that no other program has")
    options.work = options.work or options.build / "benchmarks"
    if options.parts is None:
        options.parts = ["engines"] if chooses_runs(parser, options) else USUAL_PARTS
    if options.output and len(options.parts) > 1 and options.scaling is None:
        parser.error("--output is for one part")
    return options
