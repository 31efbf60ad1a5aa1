"""A page in a stock Firefox, which Playwright cannot drive. This speaks WebDriver BiDi to it."""

import itertools
import json
import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

from websockets.sync.client import connect

from tests.web.support import PATIENCE, eventually

KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Up": "\ue013", "Down": "\ue015"}


@contextmanager
def firefox(profile):
    program = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "install Firefox, or name its program in $FIREFOX"
    # With no names looked up, it reaches only the numeric address of the test's own server.
    # With reduced motion, nothing moves from under the pointer.
    (profile / "user.js").write_text(
        'user_pref("network.dns.disabled", true); user_pref("ui.prefersReducedMotion", 1);'
    )
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with ExitStack() as stack:
        stack.callback(stack.enter_context(subprocess.Popen(command, **quiet)).terminate)
        announcement = profile / "WebDriverBiDiServer.json"
        eventually(lambda: announcement.exists() and announcement.read_text())
        port = json.loads(announcement.read_text())["ws_port"]
        address = f"ws://127.0.0.1:{port}/session"
        yield Page(stack.enter_context(connect(address, proxy=None, max_size=None)))


class Page:
    """`errors` has what its scripts threw, and what its security policy blocked."""

    def __init__(self, link):
        self.link, self.numbers, self.errors = link, itertools.count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        # The first tab leaves the focus in its address bar.
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.link.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        while (reply := json.loads(self.link.recv(PATIENCE)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url, viewport):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")
        self.call("browsingContext.setViewport", context=self.context, viewport=viewport)

    def value(self, script):
        """None while the page is being replaced."""
        arguments = {"expression": script, "target": {"context": self.context}}
        try:
            result = self.call("script.evaluate", **arguments, awaitPromise=False)["result"]
        except AssertionError:
            return None
        return result if result["type"] == "node" else result.get("value")

    def find(self, selector, text=""):
        """Wait for an element that has this text, and return it."""
        all_ = f"[...document.querySelectorAll({selector!r})]"
        script = f"{all_}.find((each) => each.textContent.includes({text!r}))"
        eventually(lambda: self.value(script))
        return self.value(f"{script}.scrollIntoView({{ block: 'nearest' }}), {script}")

    def click(self, selector, text=""):
        origin = {"type": "element", "element": self.find(selector, text)}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *presses])

    def press(self, *keys):
        kinds = "keyDown", "keyUp"
        self._act("key", [{"type": kind, "value": KEYS[key]} for key in keys for kind in kinds])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.call("input.performActions", context=self.context, actions=[source])
