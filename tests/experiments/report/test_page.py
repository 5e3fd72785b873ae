"""The two renderings, read by a Markdown parser and a browser, and the command on a real sweep."""

import csv
import re
import shlex
import shutil
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pytest

from hyperwords.analysis.figures import canvas
from hyperwords.experiments import report
from hyperwords.experiments.configuration import Configuration
from hyperwords.formats.cells import printable
from hyperwords.methods.records import METHODS
from hyperwords.rendering.elements import Code, Page, Section, Table
from hyperwords.rendering.html import to_html
from hyperwords.rendering.markdown import to_markdown
from hyperwords.settings import Settings
from tests.reference.extras import OFFLINE, needs
from tests.reference.made_up_results import first_right, made_up

pytestmark = needs("matplotlib", "markdown_it")

NAMES = ["<script>document.title=1</script>", "=1+1", "a|b *c* _d_ [e](f) `g` &amp; \\", "$x^$ 词", "long" * 20]


@pytest.fixture(scope="module")
def document():
    configurations = [Configuration(method, Settings(stop=name)) for method in ("svd", "dsg") for name in NAMES]
    tasks = dict.fromkeys(NAMES, ("analogy", 100))
    corpus = f"```\n{NAMES[0]}"
    results = made_up(configurations, tasks, lambda each, _: first_right(len(str(each.settings.stop))), corpus=corpus)
    results.runs[0].failure = f"cannot read {NAMES[0]}"
    return report.compose(results)


def rendered(markdown):
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def contents(page, tags="t[dh]"):
    found = re.findall(rf"<({tags})\b[^>]*>(.*?)</\1>", page, re.DOTALL)
    return ["".join(unescape(re.sub("<[^>]*>", "", inner)).split()) for _, inner in found]


def test_markdown_says_what_the_page_says_and_names_stay_text(document):
    page, markdown = to_html(document), rendered(to_markdown(document, "report"))
    for tags in ("t[dh]", "h[123]", "pre"):
        assert contents(page, tags) == contents(markdown, tags) != []
    assert {"".join(name.split()) + "mul" for name in NAMES} <= set(contents(page))
    assert "<script" not in page + markdown


@pytest.mark.parametrize("text", ["`a`", "a``b", "a|b", "_a_ b_c", "~~a~~", "<b>", "![a](b)", "a\nb"])
def test_markup_in_a_cell_or_in_code_is_not_obeyed(text):
    table = Table(["a", "b"], [[text, Code(text)]], title="title")
    markdown = to_markdown(Page("title", "", [Section("title", [table])], ""), "report")
    assert contents(rendered(markdown), "td") == ["".join(printable(text).split())] * 2


@needs("playwright", program="chromium")
def test_in_a_browser_the_page_stands_alone_and_fits_a_phone(document, tmp_path):
    from playwright.sync_api import sync_playwright

    (file := tmp_path / "report.html").write_text(to_html(document), "utf-8")
    requests, complaints = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(file.as_uri())
        assert page.locator("script").count() == 0
        assert page.locator("h2").first.inner_text() == "What to use"
        assert NAMES[0] in page.locator("pre").first.text_content()
        assert page.locator("figure svg").bounding_box()["height"] > 100
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        table = page.locator(".scrolls", has_text="Configuration").first
        before = table.locator("tbody th").first.bounding_box()["x"]
        assert table.evaluate("each => { each.scrollLeft = 150; return each.scrollLeft }") == 150
        assert table.locator("tbody th").first.bounding_box()["x"] == before
        page.locator("nav a").last.click()
        assert -1 < page.locator("h2").last.bounding_box()["y"] < 700
        browser.close()
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
    assert complaints == []


def test_the_advised_command_builds_what_the_sweep_scored(cli, in_tmp):
    random = np.random.default_rng(1)
    lines = (
        " ".join(f"w{(at + step) % 30}" for step in random.integers(0, 6, 8)) for at in random.integers(0, 30, 300)
    )
    Path("my text.txt").write_text("\n".join(lines))
    Path("pairs.txt").write_text("".join(f"w{a} w{b} {a - b}\n" for a in range(12) for b in range(a + 1, 12)))
    grid = 'methods = "svd"\nthr = 1\ndim = 4\nwin = [1, 3]\neig = [0, 1]\nsimilarity = ["pairs.txt"]\n'
    Path("grid.toml").write_text(grid)

    cli("sweep", "--shard=1/2", "grid.toml", "my text.txt", "out")
    assert "shard 2/2" in cli("report", "out").err
    assert "`--shard 2/2`: 2 runs not finished" in Path("out/report.md").read_text()
    cli("sweep", "--shard=2/2", "grid.toml", "my text.txt", "out")
    assert cli("report", "out").out == f"{Path('out/report.html')}\n{Path('out/report.md')}\n"
    markdown = Path("out/report.md").read_text("utf-8")
    assert "incomplete" not in markdown
    assert sorted(re.findall(r"\]\((.*)\)", markdown)) == sorted(path.name for path in Path("out").glob("*.svg")) != []

    cli(*shlex.split(re.search("```sh\nhyperwords (.*)", markdown)[1]))
    built = float(cli("ws_eval", "VECTORS", "vectors/vectors.txt", "pairs.txt").out.split()[-1])
    win, eig = re.search(r"SVD\*\* with `--win (\d) --eig (\d)`", markdown).groups()
    rows = csv.DictReader(Path("out/results.tsv").read_text().splitlines(), delimiter="\t")
    (swept,) = (float(row["score"]) for row in rows if (row["win"], row["eig"]) == (win, eig))
    assert built == pytest.approx(swept, abs=0.001)


def test_a_new_method_needs_only_its_record(monkeypatch):
    monkeypatch.setitem(METHODS, "novel", replace(METHODS["dsg"], label="NoVeL"))
    configurations = [Configuration("novel", Settings(win=win)) for win in (2, 5)]
    results = made_up(configurations, {"questions": ("analogy", 100)}, lambda each, _: first_right(50))
    composed = report.compose(results)
    assert "NoVeL" in composed.plots()[0].svg
    assert "Song, Shi, Li and Zhang's tables" in [section.title for section in composed.sections]


def test_the_first_line_has_the_condition_and_no_folder_is_named(tmp_path):
    settings = [Settings(where="year>1900", stop=tmp_path / "stop.txt", win=win) for win in (2, 5)]
    tasks, corpus = {str(tmp_path / "questions"): ("analogy", 100)}, str(tmp_path / "my.txt")
    results = made_up(
        [Configuration("svd", each) for each in settings], tasks, lambda *_: first_right(50), corpus=corpus
    )
    composed = report.compose(results)
    assert "on `my.txt` with `--where 'year>1900'`, 10,000,000 tokens" in to_markdown(composed, "report")
    assert tmp_path.name not in to_html(composed) and "--stop stop.txt" in to_markdown(composed, "report")


def test_a_sweep_with_no_results_yet_has_a_report():
    results = made_up([Configuration("svd", Settings())], {"questions": ("analogy", 100)}, lambda *_: {})
    results.runs[0].outcomes, results.runs[0].pending = {}, True
    document = report.compose(results)
    assert [section.title for section in document.sections] == ["What to use", "What is missing"]
    assert "Nothing can be recommended" in to_html(document)


def test_refusals_leave_nothing_behind(cli, in_tmp, monkeypatch):
    assert "no sweep has written here" in cli("report", "out", code=1).error
    monkeypatch.setattr(canvas, "find_spec", lambda name: None)
    assert 'pip install ".[figures]"' in cli("report", "out", code=1).error
    assert not list(in_tmp.iterdir())
