"""Run gensim's own tests of Word2Vec and KeyedVectors, from its installed package, with our classes in their place.

Usage:
    gensim_tests.py [--no-hs] [<name>...]

Prints each test that does not pass, with its error, and then the counts, which docs/gensim.md reports. Give names
to run only the tests that have one of them in theirs. It needs `pip install gensim testfixtures`.

Options:
    --no-hs  Where a test asks for hierarchical softmax, which we lack, train by negative sampling.
"""

import logging
import unittest
from collections.abc import Iterator
from typing import Any

import gensim.models
from docopt import docopt

import hyperwords as hw

MODULES = ("test_keyedvectors", "test_word2vec")
# These test gensim's readers of sentences, its script and a private function, and so none of the two classes.
OTHERS = ("TestWord2VecSentenceIterators", "TestWord2VecScripts", "LoadWord2VecFormatTest")


class NegativeSampling(hw.Word2Vec):
    def __init__(self, *arguments: Any, hs: int = 0, negative: int = 5, **keywords: Any) -> None:
        keywords["negative"] = negative or 5 * hs
        super().__init__(*arguments, **keywords)


def cases(suite: Any) -> Iterator[unittest.TestCase]:
    for each in suite:
        yield from cases(each) if isinstance(each, unittest.TestSuite) else [each]


def main() -> None:
    arguments = docopt(__doc__)
    names = arguments["<name>"] or [""]
    logging.getLogger("hyperwords").setLevel(logging.ERROR)
    gensim.models.word2vec.Word2Vec = NegativeSampling if arguments["--no-hs"] else hw.Word2Vec
    gensim.models.keyedvectors.KeyedVectors = hw.KeyedVectors
    for module in MODULES:
        tests = cases(unittest.defaultTestLoader.loadTestsFromName(f"gensim.test.{module}"))
        chosen = [test for test in tests if type(test).__name__ not in OTHERS and any(n in test.id() for n in names)]
        unittest.TestSuite(chosen).run(result := unittest.TestResult())
        failed = {test.id(): trace for test, trace in result.errors + result.failures}
        for name, trace in failed.items():
            print(f"{name.rpartition('.')[2]}: {trace.strip().splitlines()[-1]}")
        run = result.testsRun - len(result.skipped)
        print(f"{module}: {run - len(failed)} of {run} pass; gensim skips {len(result.skipped)} more", flush=True)


if __name__ == "__main__":
    main()
