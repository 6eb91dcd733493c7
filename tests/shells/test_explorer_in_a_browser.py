import re
import threading
import time
from contextlib import contextmanager

import browsers
import pytest
from helpers import EXAMPLES
from werkzeug.serving import make_server

import whenwhy
from whenwhy.shells.conversation import Conversation
from whenwhy.shells.explorer.access import Tokens
from whenwhy.shells.explorer.server import create_app

expect = pytest.importorskip("playwright.sync_api").expect
PHONE = {"width": 390, "height": 800}
# The size of the circuit's letters, and how far it reaches out of its frame.
VIEW = """(() => {
  const frame = document.getElementById("viewport"), svg = frame.querySelector("svg");
  return [12 * svg.getScreenCTM().a, frame.scrollWidth - frame.clientWidth, frame.scrollHeight - frame.clientHeight];
})()"""


@pytest.fixture(scope="module")
def browser():
    with browsers.chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def courier():
    return whenwhy.load(EXAMPLES / "courier.csv", glossary=EXAMPLES / "courier.toml")


@contextmanager
def serving(policy):
    tokens = Tokens()
    server = make_server("127.0.0.1", 0, create_app(policy, {}, tokens), threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=(0.02,))
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}/?token={tokens.printed}"
    finally:
        server.shutdown()
        thread.join()


@pytest.fixture
def page(browser, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    opened, problems = browser.new_page(viewport={"width": 1280, "height": 800}), []
    opened.set_default_timeout(1000 * browsers.PATIENCE)
    opened.on("pageerror", problems.append)
    opened.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
    yield opened
    opened.close()
    assert problems == []


@pytest.fixture
def explorer(page, courier):
    with serving(courier) as address:
        page.goto(address)
        settle(page)
        yield page


def settle(page):
    expect(page.locator("#lists[aria-busy=false], #viewport[aria-busy=false]")).to_have_count(2)
    expect(page.locator(".pending")).to_have_count(0)


def ask(page, question):
    page.fill("#question", question)
    page.press("#question", "Enter")


def row(page, name):
    return page.locator(".row").filter(has=page.get_by_text(name, exact=True))


def lead_of(answer):
    return answer.to_dict()["text"].partition("\n")[0]


def test_follow_ups_get_the_chats_answers(explorer, courier):
    chat = Conversation(courier)
    for question in ("Do you ever go east when a wall is to the east?", "Why?", "Show me.", "More."):
        ask(explorer, question)
        expect(explorer.locator("#reply h3")).to_have_text(question)
        expect(explorer.locator("#reply .lead")).to_have_text(lead_of(chat.respond(question).answer))


def test_a_negative_name_in_the_circuit_is_assumed_as_written(explorer, courier):
    explorer.locator("#circuit text[data-address]", has_text="I am empty").first.click()
    expect(explorer.locator(".chip[data-assumed]")).to_have_text("I am empty")
    expect(explorer.locator("#summary")).to_contain_text(f"{courier.condition(false=['loaded']).steps} of 1,949")
    expect(row(explorer, "I have the parcel")).to_have_attribute("data-assumed", "false")
    assert explorer.url.endswith("/?false=loaded")
    explorer.reload()
    explorer.get_by_role("button", name="Clear all").click()
    expect(explorer.locator("#summary")).to_contain_text("1,949 of 1,949")


def test_nothing_is_stale_while_work_is_pending(explorer):
    held = []
    explorer.route(re.compile("/api/(ask|likelihoods|circuit)"), lambda route: held.append(route))
    ask(explorer, "How many times do you go east?")
    row(explorer, "a wall is to the east").click()
    expect(explorer.locator("#summary.pending, #reply .pending")).to_have_count(2)
    expect(explorer.locator("#circuit")).to_be_hidden()
    expect(explorer.locator("#lists")).not_to_contain_text("%")
    deadline = time.monotonic() + browsers.PATIENCE
    while len(held) < 4:
        assert time.monotonic() < deadline, "the page did not send its requests"
        explorer.wait_for_timeout(20)
    for route in reversed(held):  # the answer under the old assumptions arrives last
        route.continue_()
    settle(explorer)
    expect(explorer.locator("#reply .lead")).to_contain_text("888")
    expect(explorer.locator("#reply .lead")).not_to_contain_text("1,316")


def test_nothing_is_stale_once_the_server_has_stopped(page, courier):
    with serving(courier) as address:
        page.goto(address)
        ask(page, "How many times do you go east?")
        expect(page.locator("#reply .lead")).to_contain_text("1,316")
        settle(page)
    row(page, "a wall is to the east").click()
    expect(page.locator("#trouble")).to_contain_text("The server is not answering")
    settle(page)
    assert not re.search(r"\d", "".join(page.locator("#status, #reply, #circuit").all_text_contents()))
    assert "%" not in page.inner_text("#lists")


def test_one_of_fifteen_actions_stays_under_the_pointer(page):
    pairs = [({f"at{n}", *["odd"] * (n % 2)}, f"act{n}") for n in range(15) for _ in range(n + 1)]
    with serving(whenwhy.load(pairs)) as address:
        page.goto(address)
        settle(page)
        box = row(page, "act7").bounding_box()
        for expected in ("?true=act7", "?false=act7", ""):
            page.mouse.click(box["x"] + 30, box["y"] + 8)
            settle(page)
            assert page.url == address.partition("?")[0] + expected


def test_fit_shows_all_at_a_readable_size_and_the_view_is_kept(explorer):
    folded = explorer.locator("#circuit .gate[aria-expanded=false]")
    explorer.get_by_label("Zoom in").click()
    size = explorer.evaluate(VIEW)[0]
    for _ in range(3):
        boxes = explorer.locator("#circuit .and").count()
        folded.last.click()
        expect(explorer.locator("#circuit .and")).not_to_have_count(boxes)
    before = explorer.evaluate(VIEW)
    ask(explorer, "When do you deliver the parcel?")
    expect(explorer.locator("#reply .lead")).to_be_visible()
    assert explorer.evaluate(VIEW) == pytest.approx(before)
    assert before[0] == pytest.approx(size, abs=0.05)
    assert before[1] > 0
    explorer.get_by_role("button", name="Fit").click()
    settle(explorer)
    size, *hidden = explorer.evaluate(VIEW)
    assert (size >= 10.5, hidden) == (True, [0, 0])


def test_a_mistyped_word_gets_an_offer_and_the_answer_stays(explorer):
    ask(explorer, "How many times do you go east?")
    expect(explorer.locator("#reply .lead")).to_contain_text("1,316")
    ask(explorer, "How many times do you dleivr?")
    offer = explorer.locator("#trouble .chip").first
    expect(offer).to_contain_text("deliver")
    expect(explorer.locator("#reply .lead")).to_contain_text("1,316")
    offer.click()
    expect(explorer.locator("#reply .lead")).to_contain_text("94")
    expect(explorer.locator("#trouble")).to_be_hidden()


def test_a_finding_opens_its_episode_and_a_rule_is_assumed(explorer):
    ask(explorer, "Is anything unusual?")
    cited = explorer.locator("#reply a[href*='step=']").first
    episode = re.search(r"\d+", cited.inner_text())[0]
    cited.click()
    expect(explorer.locator("#trace")).to_contain_text(f"Episode {episode} has 40 steps")
    expect(explorer.locator("#trace svg[role=img]")).to_be_visible()
    explorer.keyboard.press("Escape")
    explorer.locator("#reply a[href^='?true']").first.click()
    expect(explorer.locator("#summary")).to_contain_text("888 of 1,949")
    explorer.go_back()
    ask(explorer, "When do you deliver the parcel?")
    explorer.locator("#reply .lead a").click()
    expect(row(explorer, "deliver the parcel")).to_contain_text("100%")


def test_what_is_shortened_can_be_seen_in_full(page):
    pairs = [({f"at{n}"}, f"act{n}") for n in range(15)]
    with serving(whenwhy.load(pairs)) as address:
        page.goto(f"{address}&true=act3")
        page.locator("#circuit text", has_text=re.compile(r"and \d+ more")).click()
        expect(page.locator("#circuit")).to_contain_text("not at14")
        page.get_by_role("button", name="Clear all").click()
        ask(page, "What can you do?")
        page.get_by_role("link", name="a click here").click()
        expect(page.locator("#reply table").first.locator("tbody tr")).to_have_count(15)


def test_a_few_keys_reach_any_fluent(explorer):
    explorer.focus("#question")
    for key in ("Tab", "Tab", "w", "a", "l", "l", "Enter"):
        explorer.keyboard.press(key)
    expect(explorer.locator(".chip[data-assumed]")).to_have_text("a wall is to the east")
    explorer.fill("#filter", "")
    for key in ("Tab", "Tab", "Tab", "End", "Enter"):
        explorer.keyboard.press(key)
    expect(explorer.locator(".chip[data-assumed=false]")).to_have_count(1)


def test_completion(explorer):
    explorer.locator("#question").press_sequentially("When do you deliv")
    expect(explorer.get_by_role("option").first).to_contain_text("deliver")
    for key in ("ArrowDown", "Enter", "Enter"):
        explorer.keyboard.press(key)
    expect(explorer.locator("#reply")).to_contain_text("QM baseline")


def test_the_arrows_go_round_the_completions(explorer):
    explorer.fill("#question", "When do you ")
    options = explorer.get_by_role("option")
    expect(options.nth(1)).to_be_visible()
    for key, chosen in [("ArrowUp", options.last), ("ArrowDown", options.first), ("ArrowUp", options.last)]:
        explorer.keyboard.press(key)
        expect(chosen).to_have_attribute("aria-selected", "true")


def test_on_a_phone_the_rule_shows_and_a_swipe_scrolls_the_page(explorer):
    explorer.set_viewport_size(PHONE)
    explorer.reload()
    ask(explorer, "When do you go east?")
    expect(explorer.locator("#reply td.long").first).to_be_in_viewport(ratio=1)
    settle(explorer)
    assert explorer.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    explorer.click("#close")
    box = explorer.locator("#viewport").bounding_box()
    session = explorer.context.new_cdp_session(explorer)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    for kind, rise in [("touchStart", 0), *(("touchMove", rise) for rise in range(20, 160, 20))]:
        session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": box["y"] + 150 - rise}]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    explorer.wait_for_function("() => scrollY > 50")
