import shutil
import subprocess
import sys

import pytest
from helpers import EXAMPLES

from whenwhy.render.blocks import percent
from whenwhy.shells.explorer.server import create_app

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture
def client(tireworld):
    return create_app(tireworld, {}).test_client()


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/api/log", {"Origin": "http://localhost"}, 200),
        ("/api/log", {"Host": "evil.example"}, 400),
        ("/", {"Host": "localhost.evil.example"}, 400),
        ("/api/log", {"Origin": "http://evil.example"}, 403),
        ("/api/log", {"Origin": "http://localhost:81"}, 403),
        ("/api/log", {"Sec-Fetch-Site": "cross-site"}, 403),
        ("/static/../server.py", {}, 404),
    ],
)
def test_only_this_page_is_served(client, path, headers, status):
    assert client.get(path, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("body", "status"), [({"question": ":save x"}, 422), ({"true": ["x"]}, 422), ({"true": 1}, 400), ([], 400)]
)
def test_a_bad_request_is_refused(client, body, status):
    assert client.post("/api/ask", json=body).status_code == status


@pytest.mark.skipif(not CHROMIUM, reason="no browser")
def test_in_a_browser(tireworld):
    from playwright.sync_api import expect, sync_playwright

    command = [sys.executable, "-m", "whenwhy", "explore", EXAMPLES / "tireworld.json", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            problems = []
            page.on("pageerror", problems.append)
            page.on("console", lambda message: problems.append(message.text))
            page.goto(address)
            page.locator("#fluents .row", has_text="vehicle-at(l-2-2)").click()
            theory = tireworld.condition(true=["vehicle-at(l-2-2)"])
            row = page.locator("#actions .row", has_text="changetire_l-2-2")
            expect(row).to_contain_text(percent(theory.step_likelihoods["changetire_l-2-2"], 1))

            page.reload()
            page.get_by_label("distinct cases").check()
            expect(row).to_contain_text(percent(theory.likelihoods["changetire_l-2-2"], 1))

            boxes = page.locator("#circuit .and")
            expect(boxes).to_have_count(13)
            page.locator("#circuit .gate").first.press("Enter")
            expect(boxes).to_have_count(1)
            page.keyboard.press("Enter")
            expect(boxes).to_have_count(13)

            page.locator("#question").press_sequentially("When do you changetire_l-2-")
            expect(page.get_by_role("option")).to_have_count(2)
            for key in ("ArrowDown", "ArrowDown", "Enter", "Enter"):
                page.keyboard.press(key)
            expect(page.locator("#reply")).to_contain_text("I do changetire_l-2-2 exactly when not not-flattire()")
            expect(page.locator("#reply")).to_contain_text("QM baseline")
            assert problems == []
        finally:
            server.terminate()
