"""Starts pnacl-serve, and drives a headless browser that can reach only the loopback address.

Chromium speaks its DevTools protocol and Firefox speaks WebDriver BiDi. Both are JSON requests and
answers on a WebSocket, so one small class for each is all that the tests and the benchmark need.
"""
import base64
import json
import os
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

import websocket  # type: ignore[import]

from .messages import BIN

PATIENCE = 120  # seconds; it only keeps a hang from stalling the suite


def eventually(condition: Callable[[], Any], patience: float = PATIENCE) -> Any:
    """Returns the first true result of the function."""
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "what was awaited did not happen"
        time.sleep(0.05)
    return result


class Server:
    def __init__(self, path: Path | str, *options: Any, program: Path = BIN / "pnacl-serve",
                 **settings: Any) -> None:
        self.process = subprocess.Popen([str(word) for word in [program, *options, path]],
                                        stdout=subprocess.PIPE, text=True, **settings)
        assert self.process.stdout
        self.url = self.process.stdout.readline().strip()
        self.host = self.url.split("/")[2]
        self.port = int(self.host.split(":")[1])

    def sandboxes(self) -> list[int]:
        """The process ids of its instances."""
        found = []
        for entry in Path("/proc").glob("[0-9]*/stat"):
            try:
                name, rest = entry.read_text().split("(", 1)[1].rsplit(")", 1)
            except OSError:
                continue
            if name == "pnacl-sandbox" and int(rest.split()[1]) == self.process.pid:
                found.append(int(entry.parent.name))
        return found

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *failure: Any) -> None:
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)


class Browser(ABC):
    """One tab at a time. A subclass has the protocol."""

    def __init__(self, command: list[str], profile: Path, port_file: Path) -> None:
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL,
                                        stderr=subprocess.DEVNULL, start_new_session=True,
                                        env={**os.environ, "HOME": str(profile)})
        self.console: list[tuple[str, str]] = []  # (level, text), since the tab was opened
        self.count = 0
        self.tab = ""
        try:
            eventually(lambda: port_file.exists() and port_file.read_text())
            self.socket = websocket.create_connection(
                self.address(port_file.read_text()), timeout=PATIENCE, suppress_origin=True,
                skip_utf8_validation=True, http_no_proxy=["127.0.0.1"])
        except BaseException:
            self.quit()
            raise

    def quit(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def call(self, method: str, envelope: Any = (), **parameters: Any) -> Any:
        self.count += 1
        self.socket.send(json.dumps({"id": self.count, "method": method, "params": parameters,
                                     **dict(envelope)}))
        while (answer := json.loads(self.socket.recv())).get("id") != self.count:
            self.note(answer.get("method"), answer.get("params"))
        assert "error" not in answer, answer
        return answer["result"]

    def run(self, statements: str) -> Any:
        """Runs the body of an async function in the page, and returns its result as JSON data."""
        return json.loads(self.evaluate(
            f"(async () => {{{statements}\n}})().then(result => JSON.stringify([result]))"))[0]

    def value(self, expression: str) -> Any:
        return self.run(f"return await ({expression})")

    def wait_for(self, expression: str, patience: float = PATIENCE) -> Any:
        return eventually(lambda: self.value(expression), patience)

    def click(self, x: int, y: int, button: int = 0) -> None:
        self.move(x, y)
        self.mouse_button(button, True)
        self.mouse_button(button, False)

    def press(self, key: str) -> None:
        self.key(key, True)
        self.key(key, False)

    @abstractmethod
    def address(self, text: str) -> str:
        """The URL of its WebSocket, from the file in which it tells its port."""

    @abstractmethod
    def note(self, method: str, fields: Any) -> None:
        """Takes an event that came while an answer was awaited."""

    @abstractmethod
    def open_tab(self) -> None: ...

    @abstractmethod
    def visit(self, url: str) -> None: ...

    @abstractmethod
    def evaluate(self, expression: str) -> str: ...

    @abstractmethod
    def move(self, x: int, y: int) -> None: ...

    @abstractmethod
    def mouse_button(self, button: int, down: bool) -> None: ...

    @abstractmethod
    def key(self, key: str, down: bool) -> None: ...


class Chromium(Browser):
    KEY_CODES = {"Enter": 13, " ": 32, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39,
                 "ArrowDown": 40}

    def __init__(self, profile: Path, size: tuple[int, int] = (800, 600)) -> None:
        self.size = size
        command = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                   "--disable-background-networking", "--disable-component-update",
                   "--disable-sync", "--no-proxy-server", "--mute-audio",
                   "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
                   "--remote-debugging-port=0", f"--user-data-dir={profile}", "about:blank"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")  # or it does not start
        super().__init__(command, profile, profile / "DevToolsActivePort")

    def address(self, text: str) -> str:
        return "ws://127.0.0.1:{}{}".format(*text.split())

    def note(self, method: str, fields: Any) -> None:
        if method == "Runtime.consoleAPICalled":
            words = [str(word.get("value", word.get("description"))) for word in fields["args"]]
            self.console.append((fields["type"].replace("warning", "warn"), " ".join(words)))
        elif method == "Runtime.exceptionThrown":
            details = fields["exceptionDetails"]
            self.console.append(("exception", str(details.get("exception", details))))

    def in_tab(self, method: str, **parameters: Any) -> Any:
        return self.call(method, {"sessionId": self.session}, **parameters)

    def open_tab(self) -> None:
        self.console = []
        self.tab = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=self.tab,
                                 flatten=True)["sessionId"]
        self.in_tab("Runtime.enable")
        self.in_tab("Emulation.setDeviceMetricsOverride", width=self.size[0], height=self.size[1],
                    deviceScaleFactor=1, mobile=False)

    def close_tab(self) -> None:
        self.call("Target.closeTarget", targetId=self.tab)

    def visit(self, url: str) -> None:
        self.in_tab("Page.navigate", url=url)
        self.wait_for("document.readyState === 'complete'")

    def evaluate(self, expression: str) -> str:
        answer = self.in_tab("Runtime.evaluate", expression=expression, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer["result"]
        return str(answer["result"]["value"])

    def screenshot(self) -> bytes:
        return base64.b64decode(self.in_tab("Page.captureScreenshot")["data"])

    def move(self, x: int, y: int) -> None:
        self.pointer = {"x": x, "y": y}
        self.in_tab("Input.dispatchMouseEvent", type="mouseMoved", **self.pointer)

    def mouse_button(self, button: int, down: bool) -> None:
        self.in_tab("Input.dispatchMouseEvent", type="mousePressed" if down else "mouseReleased",
                    button=["left", "middle", "right"][button], clickCount=1, **self.pointer)

    def scroll(self, distance: int) -> None:
        self.in_tab("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=distance,
                    **self.pointer)

    def key(self, key: str, down: bool) -> None:
        text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
        self.in_tab("Input.dispatchKeyEvent", type="keyDown" if down else "keyUp", key=key,
                    code=f"Key{key.upper()}" if len(key) == 1 else key, text=text if down else "",
                    windowsVirtualKeyCode=self.KEY_CODES.get(key) or ord(key.upper()))


class Firefox(Browser):
    KEYS = {"Enter": "\ue006", "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014",
            "ArrowDown": "\ue015"}
    # With remote control on, Firefox also turns off its updates, telemetry and suggestions.
    PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5,
                   "network.captive-portal-service.enabled": False,
                   "network.connectivity-service.enabled": False,
                   "dom.push.connection.enabled": False, "media.volume_scale": "0.0",
                   "services.settings.server": "data:,"}

    def __init__(self, profile: Path, size: tuple[int, int] = (800, 600)) -> None:
        self.size = size
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n'
            for name, value in self.PREFERENCES.items()))
        super().__init__(["firefox-esr", "--headless", "--no-remote", "--profile", str(profile),
                          "--remote-debugging-port", "0"],
                         profile, profile / "WebDriverBiDiServer.json")
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])

    def address(self, text: str) -> str:
        return f"ws://127.0.0.1:{json.loads(text)['ws_port']}/session"

    def note(self, method: str, fields: Any) -> None:
        if method == "log.entryAdded":
            # What the browser has blocked comes as an uncaught exception does.
            level = "exception" if "Error: " in fields["text"] else "error"
            self.console.append((fields.get("method", level), fields["text"]))

    def in_tab(self, method: str, **parameters: Any) -> Any:
        return self.call(method, context=self.tab, **parameters)

    def open_tab(self) -> None:
        self.console = []
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.in_tab("browsingContext.setViewport",
                    viewport={"width": self.size[0], "height": self.size[1]})

    def close_tab(self) -> None:
        self.in_tab("browsingContext.close")

    def visit(self, url: str) -> None:
        self.in_tab("browsingContext.navigate", url=url, wait="complete")

    def evaluate(self, expression: str) -> str:
        answer = self.call("script.evaluate", expression=expression, awaitPromise=True,
                           target={"context": self.tab})
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return str(answer["result"]["value"])

    def screenshot(self) -> bytes:
        return base64.b64decode(self.in_tab("browsingContext.captureScreenshot")["data"])

    def act(self, device: str, **action: Any) -> None:
        self.in_tab("input.performActions",
                    actions=[{"type": device, "id": device, "actions": [action]}])

    def move(self, x: int, y: int) -> None:
        self.pointer = {"x": x, "y": y}
        self.act("pointer", type="pointerMove", **self.pointer)

    def mouse_button(self, button: int, down: bool) -> None:
        self.act("pointer", type="pointerDown" if down else "pointerUp", button=button)

    def scroll(self, distance: int) -> None:
        self.act("wheel", type="scroll", deltaX=0, deltaY=distance, **self.pointer)

    def key(self, key: str, down: bool) -> None:
        self.act("key", type="keyDown" if down else "keyUp", value=self.KEYS.get(key, key))


def start_browser(profile: Path, **options: Any) -> Browser:
    """PNACL_BROWSER=firefox chooses Firefox."""
    kind = Firefox if os.environ.get("PNACL_BROWSER") == "firefox" else Chromium
    return kind(profile, **options)
