"""Measure pnacl-serve in a headless browser: a message's round trip, and an animation's rate.

`make benchmark-serve` builds what this needs. PNACL_BROWSER=firefox chooses Firefox.
"""
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from .browser import Browser, Server, start_browser
from .messages import BIN, ROOT

BATCHES = 15
SECONDS = 4
# Each has a name, a size, and a count for each batch.
MESSAGES = [("A short string", 0, 200), ("An array buffer of 64 KiB", 1 << 16, 50)]
ANIMATIONS = {"moving": "A square moves", "fading": "Every pixel changes"}


def make_site(site: Path) -> None:
    site.mkdir()
    shutil.copy(BIN.parent / "tests/serve/module.pexe", site)
    shutil.copy(ROOT / "benchmarks/serve/measure.js", site)
    (site / "module.nmf").write_text(json.dumps(
        {"program": {"portable": {"pnacl-translate": {"url": "module.pexe"}}}}))
    (site / "index.html").write_text(
        "<!DOCTYPE html><script src=measure.js></script><body style='margin: 0'>")


def show_round_trips(browser: Browser) -> None:
    print("| Round trip | Bare WebSocket echo, ms | Module, ms | Ratio |\n|---|---|---|---|")
    with subprocess.Popen([BIN.parent / "benchmarks/serve/echo"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as echo:
        assert echo.stdout
        port = int(echo.stdout.readline())
        for name, size, count in MESSAGES:
            times = browser.value(f"compareRoundTrips({port}, {size}, {count}, {BATCHES})")
            bare, ours = (median(column) for column in zip(*times))
            ratio = median(module / socket for socket, module in times)
            print(f"| {name} | {bare:.2f} | {ours:.2f} | {ratio:.2f} |", flush=True)


def show_animations(browser: Browser) -> None:
    print("\n| At 1280x720 | The page's own script, frames/s | Module, frames/s |\n|---|---|---|")
    for kind, name in ANIMATIONS.items():
        own, ours = browser.value(f"compareAnimations('{kind}', {SECONDS})")
        print(f"| {name} | {own:.0f} | {ours:.0f} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        make_site(folder / "site")
        (folder / "profile").mkdir()
        with Server(folder / "site", "--port", 0, "--storage", folder / "storage") as server:
            browser = start_browser(folder / "profile", size=(1280, 720))
            try:
                browser.open_tab()
                browser.visit(server.url)
                show_round_trips(browser)
                show_animations(browser)
            finally:
                browser.quit()


if __name__ == "__main__":
    main()
