import mimetypes
import re
from html import unescape
from urllib.parse import parse_qs

import pytest
from helpers import EXAMPLES

import whenwhy
from whenwhy.shells.explorer.access import Tokens
from whenwhy.shells.explorer.server import create_app


@pytest.fixture(autouse=True)
def own_state_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))


def admitted(policy):
    tokens = Tokens()
    client = create_app(policy, {}, tokens).test_client()
    assert client.get(f"/?token={tokens.printed}").status_code == 200
    return client


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/api/log", {"Origin": "http://localhost"}, 200),
        ("/api/log", {"Origin": "http://elsewhere.example"}, 403),
        ("/api/log", {"Origin": "http://localhost:81"}, 403),
        ("/api/log", {"Sec-Fetch-Site": "cross-site"}, 403),
        ("/static/../server.py", {}, 404),
    ],
)
def test_only_its_own_page_is_served(tireworld, path, headers, status):
    assert admitted(tireworld).get(path, headers=headers).status_code == status


def test_another_host_is_refused_even_with_the_token(tireworld):
    tokens = Tokens()
    client = create_app(tireworld, {}, tokens).test_client()
    assert client.get(f"/?token={tokens.printed}", headers={"Host": "elsewhere.example"}).status_code == 400


@pytest.mark.parametrize("path", ["/", "/api/log", "/api/log?token=", "/?token=wrong", "/?token=é"])
def test_nothing_is_served_without_the_token(tireworld, path):
    response = create_app(tireworld, {}, Tokens()).test_client().get(path)
    assert (response.status_code, "tireworld" in response.text, "token" in response.text) == (403, False, True)


def test_the_browsers_token_works_once_and_the_printed_one_always(tireworld):
    tokens = Tokens()
    app = create_app(tireworld, {}, tokens)
    tried = [tokens.for_browser, tokens.for_browser, tokens.printed, tokens.printed]
    assert [app.test_client().get(f"/?token={token}").status_code for token in tried] == [200, 403, 200, 200]


def test_a_bookmark_outlives_the_run_for_that_user_only(tireworld, monkeypatch, tmp_path):
    cookie = admitted(tireworld).get_cookie("whenwhy")

    def status_in_a_later_run():
        client = create_app(tireworld, {}, Tokens()).test_client()
        client.set_cookie(cookie.key, cookie.value)
        return client.get("/?true=x").status_code

    assert status_in_a_later_run() == 200
    assert (tmp_path / "whenwhy/explorer-key").stat().st_mode & 0o077 == 0
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another user"))
    assert status_in_a_later_run() == 403


def test_scripts_have_their_type_whatever_the_system_says(tireworld, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    assert admitted(tireworld).get("/static/explorer.js").mimetype == "text/javascript"


@pytest.mark.parametrize(
    ("body", "status"), [({"question": ":save x"}, 422), ({"true": ["zzz"]}, 422), ({"true": 1}, 400), ([], 400)]
)
def test_a_bad_request_is_refused(tireworld, body, status):
    assert admitted(tireworld).post("/api/ask", json=body).status_code == status


@pytest.mark.parametrize(("log", "glossary"), [("courier.csv", EXAMPLES / "courier.toml"), ("support.jsonl", None)])
def test_every_link_in_an_answer_leads_somewhere(log, glossary):
    client = admitted(whenwhy.load(EXAMPLES / log, glossary=glossary))
    html = "".join(
        client.post("/api/ask", json={"question": question}).json["html"]
        for question in ("What can you do?", "Is anything unusual?")
    )
    html += client.post("/api/circuit", json={"width": 2000, "height": 2000}).json["svg"]
    addresses = [parse_qs(unescape(found)) for found in set(re.findall(r'(?:href|address)="\?(.*?)"', html))]
    assert {key for address in addresses for key in address} >= {"true", "false", "episode", "step", "ask"}
    for address in addresses:
        if "episode" in address:
            cited = {key: value for key, (value,) in address.items()}
            assert f"Episode {cited['episode']} has" in client.post("/api/episode", json=cited).json["html"]
        elif "ask" in address:
            assert "html" in client.post("/api/ask", json={"question": address["ask"][0]}).json
        else:
            reply = client.post("/api/likelihoods", json=address).json
            assert re.match(r"[\d,]+ of", reply.get("summary", "")), (address, reply)
