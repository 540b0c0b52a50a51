"""pnacl-run --window, on a virtual X server, with real keys and clicks."""
import ctypes
import json
import os
import shutil
import struct
import subprocess
import time
from pathlib import Path

import pytest

from harness import BIN, PATIENCE, execute, tool
from playing import PIANO, PROBE, loudness, read_sound


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    """Gives the display's name, and the file that has its pixels."""
    folder = tmp_path_factory.mktemp("screen")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-fbdir", folder,
               "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}", folder / "Xvfb_screen0"
        server.terminate()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Window:
    def __init__(self, screen, pexe, *options):
        self.display, self.pixels = screen
        self.environment = {**os.environ, "DISPLAY": self.display, "SDL_VIDEODRIVER": "x11",
                            "SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "speaker.raw",
                            "SDL_RENDER_DRIVER": "software", "SDL_FRAMEBUFFER_ACCELERATION": "0",
                            "LIBGL_ALWAYS_SOFTWARE": "true"}
        self.do("mousemove 0 0")
        self.child = subprocess.Popen(
            [BIN / "pnacl-run", "--window", "--size", "320x240", "--timeout", str(PATIENCE),
             *options, pexe], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
            env=self.environment)
        self.id = self.do(f"search --sync --onlyvisible --pid {self.child.pid}").split()[0]
        self.do(f"windowfocus --sync {self.id}")

    def do(self, words):
        return execute("xdotool", *words.split(), env=self.environment).expect_success().text

    def point(self, x, y):
        self.do(f"mousemove --window {self.id} {x} {y}")

    def tell(self, message):
        self.child.stdin.write(json.dumps(message).encode() + b"\n")

    def expect(self, *starts):
        """Skips lines until one has each start in turn, and returns all that it read."""
        lines = []
        for start in starts:
            lines.append(json.loads(self.child.stdout.readline()))
            while not lines[-1].startswith(start):
                lines.append(json.loads(self.child.stdout.readline()))
        return lines

    def colour_at(self, x, y):
        """The window is in the middle of the screen, whose file is in the format of xwd."""
        data = self.pixels.read_bytes()
        header = struct.unpack_from(">25I", data)
        offset = header[0] + 12 * header[19] + (120 + y) * header[12] + 4 * (160 + x)
        return int.from_bytes(data[offset:offset + 3], "little")

    def close(self):
        """Does what a window manager would, and returns the exit status."""
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(self.display.encode()))
        protocols, delete = (x11.XInternAtom(display, name, 0)
                             for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        client_message = struct.pack("iLiPLLil", 33, 0, 0, 0, int(self.id), protocols, 32, delete)
        x11.XSendEvent(display, ctypes.c_ulong(int(self.id)), 0, ctypes.c_long(0),
                       client_message.ljust(192, b"\0"))
        x11.XCloseDisplay(display)
        return self.child.wait(PATIENCE)


@pytest.fixture
def open_window(screen):
    windows = []

    def open_one(*arguments):
        windows.append(Window(screen, *arguments))
        return windows[-1]
    yield open_one
    for window in windows:
        with window.child:
            window.child.kill()


def test_each_kind_of_input(open_window):
    window = open_window(PROBE)
    window.expect("view 320x240 scale 1 fullscreen 0", "focus 1")
    window.point(10, 20)
    window.expect("mouseenter", "mousemove at 10,20")
    window.do("mousedown 1 mousemove_relative 5 6 mouseup 1 click 3 click 4 click 7")
    window.expect("mousedown at 10,20 by 0,0 button 0 clicks 1 mod 40",
                  "mousemove at 15,26 by 5,6 button 0 clicks 0 mod 40",
                  "mouseup at 15,26 by 0,0 button 0 clicks 1 mod 0",
                  "mousedown at 15,26 by 0,0 button 2", "contextmenu",
                  "wheel 0,53 ticks 0,1", "wheel -53,0 ticks -1,0")
    window.do("key shift+a Left Return Escape")
    window.expect("keydown 16 ShiftLeft mod 801", "keydown 65 KeyA mod 1", "char 0 A mod 1",
                  "keyup 65 KeyA", "keydown 37 ArrowLeft mod 0", "keydown 13 Enter", "char 0 \r",
                  "keydown 27 Escape")
    window.do(f"mousemove 0 0 windowsize {window.id} 200 100")
    window.expect("mouseleave", "view 200x100")
    window.child.stdin.close()  # it is idle now, but the user may yet act
    window.do("key b")
    window.expect("char 0 b")
    assert window.close() == 0


def test_escape_frees_the_user(open_window):
    window = open_window(PROBE)
    window.point(10, 20)
    window.expect("mousemove at 10,20")
    for command, answer in [("cursor -1 16", "cursor 1"), ("lock", "locked 0")]:
        window.tell(command)
        window.expect(answer)
    window.do("mousemove_relative 7 0")
    window.expect("mousemove at 10,20 by 7,0")
    window.tell("fullscreen 1")
    while not window.expect("view")[-1].endswith("fullscreen 1"):
        continue
    window.do("key Escape")
    seen = window.expect("lock lost")
    while not seen[-1].endswith("fullscreen 0"):
        seen += window.expect("view")
    window.tell("lock")
    seen += window.expect("locked")
    assert seen[-1] == "locked -2" and not any("Escape" in line for line in seen)
    window.point(10, 20)
    window.do("click 1")
    window.expect("mouseup")
    window.tell("lock")
    assert window.expect("locked")[-1] == "locked 0"
    window.tell("unlock")
    window.expect("lock lost")
    window.do("key Escape")
    window.expect("keyup 27 Escape")
    window.tell("lock")
    assert window.expect("locked")[-1] == "locked -2"


def test_frames_are_scaled_and_paced(open_window):
    window = open_window(PROBE)
    window.tell("clocks")
    start = float(window.expect("frame")[-1].split()[3].rstrip(":"))
    window.tell("animate 20 10")
    assert float(window.expect("painted 20")[-1].split()[-1]) - start > 18 * 1000 / 60
    wait_until(lambda: window.colour_at(39, 19) == 0xff0014)
    assert window.colour_at(41, 19) == window.colour_at(39, 21) == 0


@pytest.mark.parametrize("scale", [4000, 100_000_000])
def test_a_hugely_scaled_frame_is_shown_in_little_memory(open_window, scale):
    window = open_window(PROBE)
    window.tell(f"animate 1 {scale}")
    wait_until(lambda: window.colour_at(0, 0) == window.colour_at(319, 239) == 0xff0001)
    status = Path(f"/proc/{window.child.pid}/status").read_text()
    assert int(status.partition("VmHWM:")[2].split()[0]) < 300_000  # KiB


def test_the_example_draws_and_sounds(open_window):
    window = open_window(PIANO, "--audio", "piano.wav", "--report", "report.json")
    wait_until(lambda: window.colour_at(220, 220) == 0xf1f3f5)
    window.do("keydown h")
    wait_until(lambda: window.colour_at(220, 220) == window.colour_at(220, 150) == 0x22b8cf)
    wait_until(lambda: Path("speaker.raw").exists() and any(Path("speaker.raw").read_bytes()))
    status = window.close()
    window.do("keyup h")
    assert status == 0 and json.loads(Path("report.json").read_text())["outcome"] == "exit"
    rate, left, _ = read_sound("piano.wav")
    assert loudness(left[-2205:], rate, 440) == pytest.approx(4096, rel=0.02)


def test_a_3d_module_fills_the_window_and_takes_keys(open_window):
    tool("pnacl-cc", Path(__file__).parent / "probe/lamp.c", "-lppapi_gles2", "-lppapi", "-o",
         "lamp.pexe").expect_success()
    window = open_window("lamp.pexe")
    wait_until(lambda: (window.colour_at(100, 80), window.colour_at(300, 220)) == (0xff0000, 0xff))
    window.do("keydown space")
    wait_until(lambda: window.colour_at(100, 80) == 0x00ff00)
    window.do("keyup space")
    assert window.close() == 0


def test_with_no_display():
    environment = {"SDL_VIDEODRIVER": "x11", "PNACL_CACHE_DIR": os.environ["PNACL_CACHE_DIR"]}
    result = tool("pnacl-run", "--window", PROBE, env=environment)
    assert result.status == 125 and "cannot open a window" in result.stderr


def test_with_no_sdl():
    Path("libSDL2-2.0.so.0").write_text("not a library")
    broken = tool("pnacl-run", "--window", PROBE, env={"LD_LIBRARY_PATH": str(Path.cwd())})
    absent = execute(shutil.copy(BIN / "pnacl-run", Path.cwd()), "--window", PROBE)
    for result, package in [(broken, "libsdl2-2.0-0"), (absent, "pnacl-media")]:
        assert result.status == 125 and f"install the package {package}" in result.stderr
