"""A tab of Chromium or of Firefox, used with real clicks and keys.

Playwright cannot drive Debian's Firefox, so that is driven through WebDriver BiDi.
"""

import contextlib
import itertools
import json
import subprocess
import threading

import pytest
from support import need

WIDTH = 1100
HEIGHT = 700
PATIENCE = 60  # seconds, before a browser is taken to hang
# Neither browser is to reach the network.
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
# As WebDriver names them.
KEY_CODES = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}
FIND = """(selector, text) => {
    const found = [...document.querySelectorAll(selector)].find((each) => each.textContent.includes(text));
    if (!found?.checkVisibility()) throw new Error(`no ${selector} with '${text}' is shown`);
    return found;
}"""
# The middle of an element's first line, if nothing covers it.
VISIBLE_POINT = """(element) => {
    const box = element.getClientRects()[0];
    const point = [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
    return element.contains(document.elementFromPoint(...point)) ? point : null;
}"""


class Tab:
    """The page draws before an event's handler returns, so nothing here needs to poll."""

    def __init__(self):
        self.trouble = []  # errors, dialogs, and requests for anything but the report

    def note_request(self, url):
        if not url.startswith("data:") and not url.partition("#")[0].endswith("/report.html"):
            self.trouble.append(url)

    def on(self, selector, function, text=""):
        """Calls a JavaScript function with the first element that fits."""
        return self.evaluate(f"({function})(({FIND})({json.dumps(selector)}, {json.dumps(text)}))")

    def texts(self, selector):
        shown = f"[...document.querySelectorAll({json.dumps(selector)})].filter((each) => each.checkVisibility())"
        return [" ".join(text.split()) for text in self.evaluate(f"{shown}.map((each) => each.textContent)")]

    def text(self, selector):
        [text] = self.texts(selector)
        return text

    def value(self, selector):
        return self.on(selector, "(element) => element.value")

    def is_in_sight(self, selector, text=""):
        return self.on(selector, VISIBLE_POINT, text) is not None

    def scroll_to(self, selector, text=""):
        self.on(selector, "(element) => element.scrollIntoView({ block: 'center', inline: 'center' })", text)

    def click(self, selector, text=""):
        if not self.is_in_sight(selector, text):
            self.scroll_to(selector, text)
        self.click_at(*self.on(selector, VISIBLE_POINT, text))

    def double_click(self, selector, text=""):
        self.click_at(*self.on(selector, VISIBLE_POINT, text), times=2)

    def paste(self, selector, text):
        self.on(selector, "(field) => { field.focus(); field.select(); }")
        self.evaluate(f"document.execCommand('insertText', false, {json.dumps(text)})")

    def choose(self, selector, label):
        choose = "(option) => { option.selected = true; option.parentElement.dispatchEvent(new Event('change')); }"
        options = f"[...document.querySelector({json.dumps(selector)}).options]"
        self.on(selector, "(menu) => menu.focus()")
        self.evaluate(f"({choose})({options}.find((option) => option.text === {json.dumps(label)}))")

    def travel(self, steps):
        """Back or forward."""
        self.evaluate(f"new Promise((done) => {{ onpopstate = () => done(null); history.go({steps}); }})")

    @property
    def address(self):
        return self.evaluate("location.href")

    @property
    def focused(self):
        return self.evaluate("document.activeElement.id || document.activeElement.textContent")


class ChromiumTab(Tab):
    def __init__(self, browser):
        super().__init__()
        self.page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        self.page.on("console", lambda message: self.trouble.append(message.text))
        self.page.on("request", lambda request: self.note_request(request.url))
        self.page.on("pageerror", lambda error: self.trouble.append(error))
        self.page.on("dialog", lambda dialog: self.trouble.append(dialog))

    def open(self, url):
        self.page.goto(url)

    def reload(self):
        self.page.reload()

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def click_at(self, x, y, times=1):
        self.page.mouse.click(x, y, click_count=times)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)


class FirefoxTab(Tab):
    def __init__(self, socket):
        super().__init__()
        self._socket = socket
        self._ids = itertools.count()
        self._is_loading = False
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]
        events = [
            "browsingContext.load",
            "log.entryAdded",
            "network.beforeRequestSent",
            "browsingContext.userPromptOpened",
        ]
        self._send("session.subscribe", events=events, contexts=[self._context])
        self._send("browsingContext.setViewport", context=self._context, viewport={"width": WIDTH, "height": HEIGHT})

    def _send(self, method, **parameters):
        request = next(self._ids)
        self._socket.send(json.dumps({"id": request, "method": method, "params": parameters}))
        answer = {}
        while answer.get("id") != request:
            answer = self._receive()
        assert answer["type"] == "success", answer
        return answer["result"]

    def _receive(self):
        message = json.loads(self._socket.recv(timeout=PATIENCE))
        event = message.get("method")
        if event == "browsingContext.load":
            self._is_loading = False
        elif event == "network.beforeRequestSent":
            self.note_request(message["params"]["request"]["url"])
        elif event:
            self.trouble.append(message["params"])
        return message

    def _load(self, method, **parameters):
        # Firefox's own waiting is not reliable for a page that changes its history while it loads.
        self._is_loading = True
        self._send(method, context=self._context, wait="none", **parameters)
        while self._is_loading:
            self._receive()

    def open(self, url):
        self._load("browsingContext.navigate", url=url)

    def reload(self):
        self._load("browsingContext.reload")

    def evaluate(self, expression):
        as_json = f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))"
        answer = self._send("script.evaluate", expression=as_json, target={"context": self._context}, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def click_at(self, x, y, times=1):
        move = {"type": "pointerMove", "x": x, "y": y}
        click = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._perform("pointer", [move, *click * times])

    def press(self, *keys):
        codes = [KEY_CODES.get(key, key) for key in keys]
        self._perform("key", [{"type": kind, "value": code} for code in codes for kind in ("keyDown", "keyUp")])

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])


@contextlib.contextmanager
def chromium():
    program = need("chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


@contextlib.contextmanager
def firefox_tab(profile):
    program = need("firefox-esr")
    client = pytest.importorskip("websockets.sync.client")
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in FIREFOX_PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0", "about:blank"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    try:
        announcement = next(line for line in process.stderr if "WebDriver BiDi listening on" in line)
        # Firefox would stop once the pipe is full.
        threading.Thread(target=process.stderr.read, daemon=True).start()
        with client.connect(f"{announcement.split()[-1]}/session", proxy=None, open_timeout=PATIENCE) as socket:
            yield FirefoxTab(socket)
    finally:
        process.terminate()
        process.wait()
