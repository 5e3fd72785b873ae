"""No command replaces a file that it reads. A hard link makes an output and an input the same file."""

import re
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import mkdtemp

import pytest

from hyperwords.cli.dispatch import NAMES
from hyperwords.formats.artefact import beside, reading
from tests.reference.extras import needs
from tests.reference.writers import GIVEN, NAME_NO_INPUT, OTHERS, WRITERS, name_of, runs, write_inputs

NEEDED = {"pos_eval": needs("torch", "torchcrf"), "wordmap": needs("sklearn")}
CASES = [
    pytest.param(line, id=name_of(line), marks=NEEDED.get(name_of(line), ()))
    for line in WRITERS + OTHERS
    if not line.endswith(tuple(GIVEN))
]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("overwriting"))


def files_of(stem):
    with reading(stem) as sidecar:
        return [Path(stem)] if Path(stem).is_file() else [beside(stem, suffix) for suffix in sidecar["files"]]


def test_every_command_is_tried():
    assert {*map(name_of, WRITERS + OTHERS), *NAME_NO_INPUT} == set(NAMES)


@pytest.mark.parametrize("line", CASES)
def test_an_output_that_is_an_input_is_refused(cli, inputs, line):
    _, words = runs(line)
    with chdir(mkdtemp(dir=inputs)):
        sources = [path for word in words if word.startswith("../") for path in files_of(word)]
        if "-o" in words:
            outputs = [Path(words[words.index("-o") + 1])]
        else:
            cli(*words)
            outputs = sorted(path for path in Path("out").iterdir() if path.is_file() and path.suffix != ".json")
        clashes = [(each, outputs[0]) for each in sources] + [(sources[0], each) for each in outputs[1:]]
        for source, output in clashes:
            shutil.rmtree("out", ignore_errors=True)
            Path("out").mkdir()
            output.hardlink_to(source)
            assert re.search("would (replace an input|be replaced)", cli(*words, code=1).error), (source, output)
            assert output.samefile(source)
