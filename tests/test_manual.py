"""The manual keeps up with the product."""

import re
from pathlib import Path

import pytest

from hyperwords.cli.dispatch import NAMES
from hyperwords.settings import OPTIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "testsets/README.md", *sorted(ROOT.glob("docs/*.md"))]


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not heading or heading in headings(target)


def test_every_command_and_setting_is_described():
    text = "".join(ROOT.joinpath("docs", name).read_text("utf-8") for name in ("commands.md", "hyperparameters.md"))
    words = {*re.findall(r"[\w+-]+", text.replace("--no-", "--"))}
    assert {*NAMES, *(option.flag for option in OPTIONS.values())} - words == set()
