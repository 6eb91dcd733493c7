"""Reports as browsers lay them out: on a phone, on a desk and on paper."""

import csv
import random
import re
import shutil
import subprocess
import unicodedata

import browsers
import pytest
from helpers import EXAMPLES, SHARED

from whenwhy.shells.cli import main

LONG = "the_reading_of_the_pressure_sensor_that_is_mounted_behind_the_second_valve_of_the_cooling_circuit_number_"
NAMES = {
    "long": ([f"{LONG}one", f"{LONG}two", "a" * 60], [f"open_{LONG[:60]}{end}" for end in ("left", "right", "both")]),
    "japanese": (
        ["前方の障害物までの距離センサーの測定値", "現在の走行速度", "路面が濡れている"],
        ["直ちに急ブレーキをかけて停止する", "加速する", "待つ"],
    ),
    "arabic": (["السرعة", "المسافة إلى السيارة الأمامية", "ممطر"], ["توقف", "تسارع", "انتظر"]),
}
WIDE_TABLE = "|" + "|".join(f"heading_number_{n}" for n in range(9)) + "|\n" + "|--" * 9 + "|\n"
WIDE_TABLE += "|" + "|".join(f"a_cell_with_text_{n}" for n in range(9)) + "|\n"
# Every stretch of visible text: its words, how far it reaches past the window, and how high its letters are.
TEXTS = """(() => {
  document.querySelectorAll("details").forEach(details => { details.open = true; });
  const found = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  while (walker.nextNode()) {
    const node = walker.currentNode, parent = node.parentElement;
    range.selectNodeContents(node);
    const box = range.getBoundingClientRect();
    if (!node.data.trim() || !box.width) continue;
    const size = parseFloat(getComputedStyle(parent).fontSize) * (parent.getScreenCTM?.().a ?? 1);
    found.push([node.data, Math.max(-box.left, box.right - document.documentElement.clientWidth), size]);
  }
  return found;
})()"""


def write_log(path, columns, actions):
    rng = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["episode", *columns, "action"])
        for step in range(400):
            one, other, flag = rng.randrange(100), rng.randrange(10), rng.randrange(2)
            action = 0 if 30 <= one < 70 else 1 if other < 5 and flag else 2
            writer.writerow([step // 10, one, other, flag, actions[action]])


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    inputs = {"courier": [EXAMPLES / "courier.csv"], "template": [EXAMPLES / "kettle.json", folder / "wide.md"]}
    (folder / "wide.md").write_text(f"{WIDE_TABLE}\n    {'a long line of code, ' * 12}\n")
    for name, names in NAMES.items():
        write_log(folder / f"{name}.csv", *names)
        inputs[name] = [folder / f"{name}.csv"]
    if SHARED.is_dir():
        inputs["traffic"] = [SHARED / "logs/paper/traffic-p2-full.json", "--no-baseline"]
    for name, arguments in inputs.items():
        assert main(["report", *map(str, arguments), "-o", str(folder / f"{name}.html")]) == 0
    return {name: (folder / f"{name}.html").as_uri() for name in inputs}


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def viewer(request, tmp_path_factory):
    if request.param == "chromium":
        with browsers.chromium() as browser:
            yield browsers.ChromiumViewer(browser)
    else:
        with browsers.firefox(tmp_path_factory.mktemp("profile")) as opened:
            yield opened


@pytest.mark.parametrize("width", [390, 620, 1280])
def test_nothing_overflows_or_is_too_small_to_read(viewer, reports, width):
    for name, address in reports.items():
        viewer.show(address, width)
        texts = viewer.evaluate(TEXTS)
        assert len(texts) > 20
        assert [(name, text) for text, beyond, _ in texts if beyond > 0.5] == []
        assert [(name, text) for text, _, size in texts if size < 9] == []
        assert viewer.evaluate("document.documentElement.scrollWidth") <= width


def test_rules_have_the_width_of_a_phone(viewer, reports):
    for name in ("long", "courier", *reports.keys() & {"traffic"}):
        viewer.show(reports[name], 390)
        widths = viewer.evaluate("[...document.querySelectorAll('td.long[data-title=when]')].map(td => td.offsetWidth)")
        assert widths
        assert min(width for width in widths if width) > 300


def test_a_range_around_an_arabic_name_keeps_its_order(viewer, reports):
    viewer.show(reports["arabic"], 1280)
    lefts = viewer.evaluate("""(() => {
      const name = [...document.querySelectorAll("code")].find(code => code.previousSibling?.data?.endsWith("30 <= "));
      const left = (node, at) => {
        const range = new Range();
        range.setStart(node, at);
        range.setEnd(node, at + 1);
        return range.getBoundingClientRect().left;
      };
      const [before, after] = [name.previousSibling, name.nextSibling];
      return [left(before, before.length - 6), name.getBoundingClientRect().left, left(after, 1), left(after, 3)];
    })()""")
    assert lefts == sorted(lefts)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
@pytest.mark.parametrize("name", ["long", "template"])
def test_everything_is_on_the_printed_page(viewer, reports, name):
    """Tables and folded parts included. Text that runs off the paper is not in the PDF."""
    viewer.show(reports[name], 1280)
    pdf = viewer.pdf()
    wanted = viewer.evaluate(
        "[...document.querySelectorAll('td, p, pre, summary, figcaption')].map(part => part.textContent)"
    )
    printed = subprocess.run(
        ["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True, check=True
    ).stdout.decode()

    def letters(text):
        return re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFKC", text))

    page = letters(printed)
    assert len(wanted) > 10
    assert [text for text in wanted if letters(text) not in page] == []
