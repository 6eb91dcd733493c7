import hashlib
import json
import re
from html.parser import HTMLParser

import networkx
import pytest
from helpers import EXAMPLES, as_document
from markdown_it import MarkdownIt

import whenwhy

NASTY = ["<b>bold</b>", "a|b", "*star*", "`tick`", 'say "hi"\\', "\x1b[31mred", "[x](http://y)", "two\nlines", "&amp;"]
OUR_TAGS = {"html", "head", "meta", "title", "style", "body", "main", "section", "div", "p", "span", "code", "pre"}
OUR_TAGS |= {"h1", "h2", "h3", "h4", "table", "thead", "tbody", "tr", "th", "td", "details", "summary", "figure"}
OUR_TAGS |= {"figcaption", "svg", "g", "rect", "circle", "path", "text", "strong", "em", "blockquote"}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def shown(name):
    return name.replace("\x1b", "\\x1b").replace("\n", "\\n")


@pytest.fixture
def nasty_log(write):
    pairs = [({name}, f"{name}!") for name in NASTY] * 3
    return write("<i>.json", json.dumps(as_document(pairs, NASTY)))


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_names_and_questions_stay_text(form, nasty_log, cli):
    report = cli("report", nasty_log, "--format", form).out
    failed = cli("batch", nasty_log, "-", "--format", form, stdin="<img src=x> [a](b) \x1b[2J `*why*`?")
    for output in (report, failed.out):
        page = Page(output if form == "html" else MarkdownIt("commonmark").enable("table").render(output))
        assert page.tags <= OUR_TAGS
        assert "\x1b" not in output + failed.err
        assert all(shown(name) in page.text for name in (NASTY if output is report else ["<img src=x> [a](b)"]))


def test_names_stay_text_in_the_terminal_and_in_exports(nasty_log, cli):
    for command in (
        ["info"],
        ["ask", "What can you do?", "--theory"],
        ["export", "--to=dimacs"],
        ["export", "--to=dot"],
    ):
        assert "\x1b" not in cli(command[0], nasty_log, *command[1:]).out
    dot = cli("export", nasty_log, "--to=dot").out.splitlines()[1:-1]
    assert all(re.fullmatch(r'  \d+ (-> \d+|\[label="([^"\\]|\\[\\"])*", shape=\w+\]);', line) for line in dot)
    graph = networkx.parse_graphml(cli("export", nasty_log, "--to=graphml").out)
    assert set(map(shown, NASTY)) <= set(networkx.get_node_attributes(graph, "label").values())


def test_awkward_names_can_be_asked_about(nasty_log):
    policy = whenwhy.load(nasty_log)
    for name in NASTY:
        assert policy.ask(f"What do you do when {name}?").to_dict()["given"] == name


def test_a_whole_report(cli, tmp_path):
    log = EXAMPLES / "tireworld.json"
    assert cli("report", log, "-o", tmp_path / "report.html").status == 0
    html = (tmp_path / "report.html").read_text()
    assert not re.search(r"<script|\bsrc=|\bhref=|url\(", html)
    for expected in [hashlib.sha256(log.read_bytes()).hexdigest(), whenwhy.__version__, "amoa,aloa", 'class="circuit"']:
        assert expected in html
    assert Page(html).text.count("exactly when") == 7


def test_a_report_on_many_actions_stays_short(cli, write):
    pairs = [({f"p{index}"}, f"act{index}") for index in range(100)]
    report = cli("report", write("log.json", json.dumps(as_document(pairs, [])))).out
    assert report.count("QM baseline (minimum)") == 12
    assert "| `act99` | 1 | `p99` (exact) | `p99` (minimum) |" in report


def test_a_template_keeps_everything_else(cli, write):
    before, after = "# Mine\r\n\r\n````text\r\n```whenwhy\r\nnot this\r\n```\r\n````\r\n\r\n", "\r\n*The  end*\r\n"
    template = write(
        "mine.md", f"{before}> ```whenwhy\r\n> K1: When do you Fill_in_pot?\r\n> When do you fly?\r\n> ```\r\n{after}"
    )
    result = cli("report", EXAMPLES / "kettle.json", template)
    assert result.out.startswith(
        before + "> ### K1: When do you Fill\\_in\\_pot?\r\n>\r\n> **I do `Fill_in_pot` exactly"
    )
    assert after in result.out
    assert (result.status, "I do not know 'fly'" in result.out, "mine.md, line 11" in result.err) == (1, True, True)


@pytest.mark.parametrize("name", ["audit.html", "audit.md"])
def test_the_example_template(name, cli, tmp_path):
    log, glossary, output = EXAMPLES / "courier.csv", EXAMPLES / "courier.toml", tmp_path / name
    assert cli("report", log, EXAMPLES / "audit.md", "--glossary", glossary, "-o", output).status == 0
    assert "It must never drive into one." in output.read_text()
    assert "888 of 980 steps" in output.read_text()


def test_a_report_on_a_file_of_questions(cli, write):
    result = cli("report", EXAMPLES / "kettle.json", write("questions.txt", "K1: What can you do?"))
    assert "### K1: What can you do?" in result.out


def test_the_example_notebook():
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(EXAMPLES / "notebook.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": EXAMPLES}}).execute()
    policy, answer = (notebook.cells[index].outputs[0].data["text/html"] for index in (1, 2))
    assert "326 steps" in Page(policy).text
    assert "I never move on when the tyre is flat" in Page(answer).text
