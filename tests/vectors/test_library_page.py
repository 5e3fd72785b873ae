"""The examples of the pages on the library, on the text that they name."""

import doctest
import os
import re
from pathlib import Path

import pytest

from hyperwords.errors import HyperwordsError
from hyperwords.stages.testsets import write_demo_corpus

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["library.md", "gensim.md"])
def test_each_example_prints_what_the_page_shows(in_tmp, page):
    try:
        write_demo_corpus("addresses.txt")
    except HyperwordsError as error:
        if os.environ.get("HYPERWORDS_REQUIRE_EXTRAS") == "1":
            raise
        pytest.skip(str(error))
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL))
    session = doctest.DocTestParser().get_doctest(examples, {}, page, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
    assert (failed, attempted > 5) == (0, True)
