import json
from xml.etree import ElementTree

import pytest
from helpers import EXAMPLES, ROOT
from simulators import simulate
from worlds import Support

import whenwhy
from whenwhy.checking import starter

FAULTY, FIXED, CLAIMS = (EXAMPLES / name for name in ("courier.csv", "courier-fixed.csv", "courier-claims.txt"))
HOLDS, FAILS = "You always load before you deliver.", "You never go east when wall_east."
UNTESTED, TYPO = "You never go west when row > 50.", "You never go east when wall_eest."


def test_the_status_is_zero_only_if_all_hold(cli):
    assert cli("check", FAULTY, CLAIMS).status == 1
    passed = cli("check", FIXED, CLAIMS)
    assert passed.status == 0
    assert passed.out.endswith("claims hold.\n")


def test_each_claim_has_a_status(cli):
    claims = f"# comment\n{HOLDS}\nQ2: {FAILS}\n\n{UNTESTED}\n{TYPO}\nWhen do you go east?\n"
    results = [
        json.loads(line) for line in cli("check", FAULTY, "-", "--format", "json", stdin=claims).out.splitlines()
    ]
    statuses = [(result["line"], result["status"]) for result in results]
    assert statuses == [(2, "holds"), (3, "fails"), (5, "untested"), (6, "error"), (7, "error")]
    assert results[1]["label"] == "Q2"
    assert results[1]["cases"][0]["at"][0] == {"episode": "5", "step": 8}


@pytest.mark.parametrize(("claim", "status"), [(UNTESTED, 0), (TYPO, 1), (FAILS, 1)])
def test_only_untested_claims_can_be_let_through(cli, claim, status):
    assert cli("check", FAULTY, "-", stdin=claim).status == 1
    assert cli("check", FAULTY, "-", "--allow-untested", stdin=claim).status == status


@pytest.mark.parametrize("claim", ["You always verify before you refund.", "You only refund when known."])
def test_a_claim_about_an_action_that_is_never_taken_is_untested(claim):
    trace = {"state": [[], ["known"]], "action": ["verify", "close"]}
    policy = whenwhy.load({"fluents": ["known"], "actions": ["verify", "close", "refund"], "traces": {"0": trace}})
    with pytest.raises(AssertionError, match="This claim is untested"):
        policy.check(claim)


def test_a_file_without_claims_does_not_pass(cli):
    result = cli("check", FAULTY, "-", stdin="# nothing\n")
    assert result.status == 2
    assert "standard input has no claims" in result.err


@pytest.mark.parametrize(("options", "untested"), [((), "failure"), (("--allow-untested",), "skipped")])
def test_junit(cli, tmp_path, options, untested):
    claims = "\n".join([HOLDS, FAILS, UNTESTED, 'You never <go> & "\x07 \x1b[1m.'])
    cli("check", FAULTY, "-", "--junit", tmp_path / "out.xml", *options, stdin=claims)
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], [untested], ["error"]]
    assert (suite.get("tests"), suite.get("errors")) == ("4", "1")
    assert int(suite.get("failures")) + int(suite.get("skipped")) == 2
    assert "episode 5, step 8" in suite[1][0].text


def test_no_output_replaces_an_input(cli, write):
    claims = write("claims.txt", HOLDS)
    for options in (("--junit", claims), ("-o", claims), ("--starter",)):
        assert cli("check", FIXED, claims, *options).status == 2
    assert claims.read_text() == HOLDS


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_documents_keep_a_claim_as_text(cli, form):
    document = cli("check", FAULTY, "-", "--format", form, stdin=f"{FAILS}\nYou never <script>.").out
    assert "Of 2 claims, 1 fails and 1 is an error." in document
    assert "never <script>" not in document.partition("```")[0]


def test_a_failed_check_reads_well_in_pytest():
    policy = whenwhy.load(FAULTY)
    assert policy.check(HOLDS).verdict is True
    with pytest.raises(AssertionError, match=rf"(?s)^This claim fails: {FAILS}\n.*888 of 980 steps.*episode 5, step 8"):
        policy.check(FAILS)
    with pytest.raises(whenwhy.QuestionError):
        policy.check(TYPO)


def test_a_starter_file_holds_on_the_good_log_and_catches_the_fault(cli, tmp_path):
    path = tmp_path / "claims.txt"
    assert cli("check", FIXED, path, "--starter").status == 0
    assert "You always load before you deliver." in path.read_text()
    assert "You always deliver when column = 4 and loaded." in path.read_text()
    assert cli("check", FIXED, path).status == 0
    assert cli("check", FAULTY, path).status == 1


def test_a_starter_file_holds_on_another_sample_of_the_agent():
    good, again = (whenwhy.load(simulate(Support(), "deterministic", seed, 2000).columns) for seed in (0, 1))
    sections = dict(starter(good))
    assert "You always verify before you refund." in sections["Habits of order"]
    for claim in sections["Habits of order"] + sections["Outcomes"]:
        again.check(claim)


def test_the_walkthrough_shows_the_real_failure(cli):
    assert cli("check", FAULTY, CLAIMS).out in (ROOT / "docs/walkthrough.md").read_text()
