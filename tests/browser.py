"""Drives a real Chromium with keys and touches, through its DevTools pipe."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
    "--disable-features=IsolateSandboxedIframes",  # so that one session reaches into the frame
]  # fmt: skip
KEYS = {"Tab": 9, "PageDown": 34, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}


@contextmanager
def chromium(folder):
    if (program := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("there is no Chromium on the PATH")
    flags = [*FLAGS, f"--user-data-dir={folder}", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()


class Browser:
    def __init__(self, process):
        self._process, self._unread, self._session, self.events = process, b"", {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setTouchEmulationEnabled", enabled=True)

    def _receive(self):
        while b"\0" not in self._unread:
            more = self._process.stdout.read1()
            assert more, "Chromium has ended"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def send(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while "id" not in (reply := self._receive()):
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def sent(self, method):
        return [each["params"] for each in self.events if each.get("method") == method]

    def open_in_frame(self, page, width, height):
        """Open a page as a course's site would: in a frame that allows nothing but scripts."""
        host = page.with_name("course.html")
        host.write_text(
            '<meta name="viewport" content="width=device-width"><body style="margin: 0">'
            f'<iframe src="{page.name}" sandbox="allow-scripts" style="border: 0; display: block;'
            f' width: {width}px; height: {height}px"></iframe>'
        )
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": True}
        self.send("Emulation.setDeviceMetricsOverride", **screen)
        self.events.clear()
        self.send("Page.navigate", url=host.as_uri())
        while not self.sent("Page.loadEventFired"):
            self._receive()
        (frame,) = self.send("Page.getFrameTree")["frameTree"]["childFrames"]
        world = self.send("Page.createIsolatedWorld", frameId=frame["frame"]["id"])
        self._context = world["executionContextId"]

    def value(self, selector, expression):
        """Evaluate JavaScript on `it`: the first element that matches and is shown."""
        found = f"[...document.querySelectorAll({selector!r})].find(x => x.checkVisibility())"
        code = f"(it => {expression})({found})"
        reply = self.send(
            "Runtime.evaluate", expression=code, contextId=self._context, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait_for(self, selector, text):
        deadline = time.monotonic() + 20
        while text not in (shown := self.value(selector, "it?.innerText ?? ''")):
            assert time.monotonic() < deadline, shown
            time.sleep(0.02)

    def tap(self, selector):
        box = self.value(selector, "it.getBoundingClientRect().toJSON()")
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
        self.send("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def press(self, key):
        for kind in ("rawKeyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEYS[key])
