"""The system's browsers, for the tests that need one. Each is skipped where it is absent."""

import base64
import json
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

PATIENCE = 60  # seconds, for a busy machine
A4 = {"width": 21.0, "height": 29.7}


def _found(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    path = _found("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


class ChromiumViewer:
    def __init__(self, browser):
        self.page = browser.new_page()

    def show(self, address, width):
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.goto(address)

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def pdf(self):
        return self.page.pdf(format="A4", margin=dict.fromkeys(["top", "right", "bottom", "left"], "2cm"))


class FirefoxViewer:
    """Over WebDriver BiDi, since Playwright drives only a Firefox of its own."""

    def __init__(self, connection):
        self.connection = connection
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **parameters):
        self.connection.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        reply = json.loads(self.connection.recv(PATIENCE))
        assert reply["type"] == "success", reply
        return reply["result"]

    def show(self, address, width):
        self.send("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": 800})
        self.send("browsingContext.navigate", context=self.context, url=address, wait="complete")

    def evaluate(self, expression):
        script = f"(async () => JSON.stringify(await ({expression})))()"
        found = self.send("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True)
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])

    def pdf(self):
        margin = dict.fromkeys(["top", "right", "bottom", "left"], 2)
        printed = self.send("browsingContext.print", context=self.context, page=A4, margin=margin, shrinkToFit=False)
        return base64.b64decode(printed["data"])


@contextmanager
def firefox(profile):
    from websockets.sync.client import connect

    command = [_found("firefox-esr", "firefox"), "--headless", "--no-remote", "--remote-debugging-port=0"]
    process = subprocess.Popen([*command, "--profile", profile], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        announcement, deadline = profile / "WebDriverBiDiServer.json", time.monotonic() + PATIENCE
        while not (announcement.exists() and announcement.read_text().rstrip().endswith("}")):
            assert time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.1)
        port = json.loads(announcement.read_text())["ws_port"]
        with connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None) as connection:
            yield FirefoxViewer(connection)
    finally:
        process.terminate()
        process.wait(PATIENCE)
