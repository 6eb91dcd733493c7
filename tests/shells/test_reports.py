import base64
import csv
import hashlib
import json
import re
from html.parser import HTMLParser

import pytest
from helpers import EXAMPLES, as_document
from markdown_it import MarkdownIt

import whenwhy
from whenwhy.shells.report import scripts

NASTY = ["<b>bold</b>", "a|b", "*star*", "`tick`", 'say "hi"\\', "\x1b[31mred", "[x](http://y)", "two\nlines", "&amp;"]
FOREIGN_TAGS = {"b", "img", "script", "x"}
COURIER = EXAMPLES / "courier.csv"
PICTURES = {
    "map": "A map of the usual action",
    "order": "Which action follows which",
    "course": "The mix of actions over the log",
    "timeline": "The episode as a timeline",
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(re.sub(r"<style>.*?</style>", "", html, flags=re.DOTALL))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]

    @property
    def pictures(self):
        return [kind for label in self.values("aria-label") for kind, known in PICTURES.items() if label == known]

    @property
    def dead_links(self):
        return {address for address in self.values("href") if address[0] == "#"} - {
            f"#{id}" for id in self.values("id")
        }


def shown(name):
    return name.replace("\x1b", "\\x1b").replace("\n", "\\n")


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_names_and_questions_stay_text(form, write, cli):
    log = write("<i>.json", json.dumps(as_document([({name}, f"{name}!") for name in NASTY] * 12, NASTY)))
    report = cli("report", log, "--format", form).out
    failed = cli("report", log, "-", "--format", form, stdin="<img src=x> [a](b) \x1b[2J `*why*`?")
    for output, names in ((report, NASTY), (failed.out, ["<img src=x> [a](b)"])):
        page = Page(output if form == "html" else MarkdownIt("commonmark").enable("table").render(output))
        assert not FOREIGN_TAGS & {tag for tag, _ in page.tags}
        assert all(address.startswith("#") for address in page.values("href"))
        assert "\x1b" not in output + failed.err
        assert all(shown(name) in page.text for name in names)


def test_categories_stay_text_in_pictures():
    rows = [{"episode": NASTY[n // 30 % 9], "kind": NASTY[n % 9], NASTY[0]: n % 7} for n in range(270)]
    policy = whenwhy.load([row | {"action": NASTY[(row[NASTY[0]] > 2) + len(row["kind"]) % 2]} for row in rows])
    page = Page(policy.ask("What can you do?").to_html() + policy._repr_html_())
    assert page.pictures == ["map", "course"]
    assert not FOREIGN_TAGS & {tag for tag, _ in page.tags}


def test_a_whole_report_opens_with_findings_rules_and_contents(cli):
    html = cli("report", COURIER, "--format", "html").out
    first_screen, page = Page(html[: html.index('id="the-findings-in-detail"')]).text, Page(html)
    assert "stuck" in first_screen.partition("What it does")[0]
    assert all(action in first_screen for action in whenwhy.read_log(COURIER).steps.action.names)
    assert first_screen.count("exact") == 7
    assert "How this was made" in first_screen
    assert not re.search("circuit|encoding|d-DNNF|fluent|baseline", first_screen)
    assert page.pictures == list(PICTURES)
    assert len(page.values("href")) > 5
    assert not page.dead_links
    assert not re.search(r"<script|\bsrc=|url\(", html)
    assert html == cli("report", COURIER, "--format", "html").out


def test_every_one_of_many_actions_has_its_rule(cli, write):
    pairs = [({f"p{index}"}, f"act{index}") for index in range(100)]
    report = cli("report", write("log.json", json.dumps(as_document(pairs, [])))).out
    assert report.count("### When I") == 12
    assert re.search(r"\| `act99` \|.* 1 \(1%\) \| `p99` \| exact", report)


@pytest.mark.parametrize("text", ["x,action\n1,go\n", "x,action\n1,go\n2,go\n", "x,n,action\n1,500,go\n2,900,stay\n"])
def test_a_report_on_next_to_nothing(text, cli, write):
    result = cli("report", write("log.csv", text), "--format", "html", *(["--count", "n"] if ",n," in text else []))
    assert result.status == 0
    assert "What it does, and when" in result.out


def test_a_saved_policy_reports_the_logs_hash_and_settings(cli, tmp_path):
    options = ["--ignore", "parcel_north", "--glossary", EXAMPLES / "courier.toml"]
    assert cli("compile", COURIER, *options, "-o", tmp_path / "saved.whenwhy").status == 0
    saved, direct = (cli("report", *source).out for source in ([tmp_path / "saved.whenwhy"], [COURIER, *options]))
    made = saved.partition("## How this was made")[2]
    assert made == direct.partition("## How this was made")[2]
    digest = hashlib.sha256(COURIER.read_bytes()).hexdigest()
    for expected in ("courier.csv", digest, "ignore `parcel_north`", "glossary `courier.toml`", whenwhy.__version__):
        assert expected in made


def test_messages_appear_only_where_a_step_is_cited(cli, write):
    def conversation(number):
        call = {"id": "1", "type": "function", "function": {"name": ["find", "book"][number % 2], "arguments": "{}"}}
        return [
            {"role": "user", "content": f"My secret is s{number}s."},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "done"},
            {"role": "assistant", "content": "Goodbye."},
        ]

    log = write("log.jsonl", "\n".join(json.dumps({"messages": conversation(number)}) for number in range(60)))
    html = cli("report", log, "--format", "html").out
    assert "book" in html
    assert set(re.findall(r"secret is s(\d+)s", html)) <= set(re.findall(r"episode (\d+), step", html))


def test_a_diff_has_a_report(cli, tmp_path):
    rows = list(csv.DictReader(COURIER.read_text().splitlines()))
    with (tmp_path / "new.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {"action": "wait"} if row["action"] == "deliver" else row for row in rows)
    assert cli("diff", COURIER, tmp_path / "new.csv", "-o", tmp_path / "diff.html").status == 0
    page = Page((tmp_path / "diff.html").read_text(encoding="utf-8"))
    assert page.pictures == ["map", "map", "course", "order", "order"]
    assert "deliver became wait when" in page.text
    assert re.search(r"old.*deliver: (\d+) of \1.*new.*wait: \1 of \1", page.text, re.DOTALL)
    assert all(hashlib.sha256(log.read_bytes()).hexdigest() in page.text for log in (COURIER, tmp_path / "new.csv"))


@pytest.mark.parametrize(
    ("question", "pictures"),
    [
        ("What can you do?", ["map"]),
        ("When do you deliver?", ["map"]),
        ("What is the most common sequence of actions?", ["order"]),
        ("Does the chance that you do east change over time?", ["course"]),
        ("Show me episode 5.", ["timeline"]),
        ("What do you do at episode 5, step 8?", ["timeline"]),
        ("How often do you deliver?", []),
    ],
)
def test_answers_have_pictures_in_notebooks_and_pages(question, pictures, cli):
    assert Page(whenwhy.load(COURIER).ask(question)._repr_html_()).pictures == pictures
    assert Page(cli("ask", COURIER, question, "--format", "html").out).pictures == pictures


TEMPLATE = """---
title: "Our audit"
---

See [the limits](#known-limits), [the answer](#k1-what-can-you-do) and [notes](notes/more%20notes.txt#top).[^why]

![A plan](pictures/plan.png "The plan") ![Again][plan]

```whenwhy
K1: What can you do?
```

## Known limits

`![not an image](pictures/plan.png)`

[^why]: Because.

[plan]: pictures/plan.png
"""


@pytest.fixture
def template(tmp_path):
    for folder in ("in/pictures", "out"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "in/pictures/plan.png").write_bytes(b"\x89PNG picture")
    (tmp_path / "in/template.md").write_text(TEMPLATE)
    return tmp_path / "in/template.md"


def test_a_template_is_whole_in_one_page_in_another_folder(template, cli, tmp_path):
    assert cli("report", EXAMPLES / "kettle.json", template, "-o", tmp_path / "out/report.html").status == 0
    html = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    page = Page(html)
    assert page.values("src") == ["data:image/png;base64," + base64.b64encode(b"\x89PNG picture").decode()] * 2
    assert {"#known-limits", "#fn1", "../in/notes/more%20notes.txt#top"} <= set(page.values("href"))
    assert not page.dead_links
    assert "<title>Our audit</title>" in html
    assert "title:" not in page.text
    assert "[^why]" not in page.text


def test_a_template_as_markdown_still_finds_its_files(template, cli, tmp_path):
    assert cli("report", EXAMPLES / "kettle.json", template, "-o", tmp_path / "out/report.md").status == 0
    report = (tmp_path / "out/report.md").read_text(encoding="utf-8")
    assert report.startswith('---\ntitle: "Our audit"\n---\n')
    assert '![A plan](../in/pictures/plan.png "The plan")' in report
    assert "[plan]: ../in/pictures/plan.png" in report
    assert "[notes](../in/notes/more%20notes.txt#top)" in report
    assert "`![not an image](pictures/plan.png)`" in report


@pytest.mark.parametrize(("name", "cause"), [("absent.png", "absent.png"), ("notes.txt", "an image must be one of")])
def test_what_is_no_image_is_reported_and_not_copied(name, cause, cli, write):
    write("notes.txt", "private")
    result = cli("report", EXAMPLES / "kettle.json", write("mine.md", f"# Mine\n\n![x]({name})"), "--format", "html")
    assert (result.status, "mine.md, line 3" in result.err, cause in result.err) == (1, True, True)
    assert "base64" not in result.out


def test_a_template_keeps_everything_else(cli, write):
    before, after = "# Mine\r\n\r\n````text\r\n```whenwhy\r\nnot this\r\n```\r\n````\r\n\r\n", "\r\n*The  end*\r\n"
    block = "> ```whenwhy\r\n> K1: When do you Fill_in_pot?\r\n> When do you fly?\r\n> ```\r\n"
    result = cli("report", EXAMPLES / "kettle.json", write("mine.md", before + block + after))
    assert result.out.startswith(
        before + "> ### K1: When do you Fill\\_in\\_pot?\r\n>\r\n> **I do `Fill_in_pot` exactly"
    )
    assert after in result.out
    assert (result.status, "fly" in result.out, "mine.md, line 11" in result.err) == (1, True, True)


@pytest.mark.parametrize("name", ["audit.html", "audit.md"])
def test_the_example_template(name, cli, tmp_path):
    glossary, output = EXAMPLES / "courier.toml", tmp_path / name
    assert cli("report", COURIER, EXAMPLES / "audit.md", "--glossary", glossary, "-o", output).status == 0
    assert "It must never drive into one." in output.read_text(encoding="utf-8")
    assert "888 of 980 steps" in output.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "is_script"),
    [
        ("What can you do?", True),
        ("# Mine\nQ1: When do you go, if wet?\n:assume wet\nShow me episode 3.\n", True),
        ("When do you go, if wet, x < 3 or (y > 2)?\nWhy?", True),
        ("# A title\n\nSome words, and more.\n\n```whenwhy\nWhy?\n```", True),
        ("is it wet?,the chosen action\nyes it is,go on\n", False),
        ("wet,action\n1,go\n", False),
        ("wet action reward\nyes go far\n", False),
        ('{"state": ["why is it so?"], "action": "go"}', False),
        ("(:trajectory (:state (at a b)) (:action (move a b)))", False),
    ],
)
def test_questions_are_told_from_a_log_with_the_same_extension(text, is_script, write):
    log, other = str(write("log.txt", "wet action reward\nno stay here\n")), str(write("other.txt", text))
    assert scripts.split([log, other]) == (([log], other) if is_script else ([log, other], ""))


def test_a_report_on_questions_with_the_logs_extension(cli, write):
    log = write("log.csv", "room # 1,action\n1,go\n0,stay\n")
    result = cli("report", log, write("questions.csv", "K1: What do you do when room # 1? # a comment"))
    assert result.status == 0
    assert "I always `go`" in result.out


def test_the_example_notebook():
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(EXAMPLES / "notebook.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": EXAMPLES}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    page = Page("".join(output.get("data", {}).get("text/html", "") for output in outputs))
    assert "1,949 steps" in page.text
    assert set(page.pictures) == set(PICTURES)
