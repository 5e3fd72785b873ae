"""Every analysis has the one form: in Python, on the command line, and in the files that it writes."""

import inspect
import json
import re
import shlex
import shutil
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import pytest
from lxml import html

from hyperwords import analysis, load
from hyperwords.cli import dispatch
from tests.reference import parties
from tests.reference.extras import needs
from tests.reference.parties import read_sheet

SECRET = "hidden-folder-whose-name-is-so-long-that-a-figure-would-cut-it-short"
MARKUP, FORMULA = "<img/src=x>", "=1+cmd"

# @ is the folder of the inputs.
LINES = [
    "align --anchors @/all.txt @/one @/two aligned",
    "axis @/one @/war.txt peace0,peace1 @/all.txt",
    "compare @/one @/two @/pairs.txt",
    "concordance --top 9 --vectors @/one --near @/war.txt @/s.csv power",
    "concordance --by party @/s.csv @/war.txt",
    "describe --by party --replace @/names.txt @/s.csv",
    "documents --eig 0 --concept @/war.txt --expand 2 --by party @/one @/s.csv",
    "drift --corpora --vectors @/one --by party --shuffles 19 --top 2 @/s.csv",
    "drift --top 2 @/one @/two",
    "explain --corpus @/s.csv --top 2 @/one war0 war1",
    "senses --by party @/one @/s.csv power",
    "stability --method ppmi --samples 2 --stop @/war.txt @/s.csv power",
    "usage --by party --axis @/war.txt:peace0,peace1 @/one @/s.csv power",
    "weat @/one @/war.txt peace0,peace1 war5,war6 peace5,peace6",
    "wordmap --around 4 @/one map.html @/war.txt",
]
CASES = [
    pytest.param(line, id=line.split()[0], marks=needs("sklearn") if line.startswith("wordmap") else ())
    for line in LINES
]
# These say where the result goes, or how a model is loaded.
NO_KEYWORDS = {"json", "plot", "list", "sample", "sample_size", "first", "second"}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("form") / SECRET).mkdir()
    rows = parties.speeches()
    for row in rows:
        row["party"] = {"dove": MARKUP, "hawk": FORMULA}[row["party"]]
        row["text"] = row["text"].replace(" power ", f" {MARKUP} power {FORMULA} ")
    with chdir(folder):
        parties.write_speeches("s.csv", rows)
        Path("war.txt").write_text("war0\nwar1\n")
        Path("all.txt").write_text("\n".join(parties.WORDS[2:]))
        Path("names.txt").write_text("unknown\tperson1\n")
        pairs = enumerate(zip(parties.WORDS, parties.WORDS[5:], strict=False))
        Path("pairs.txt").write_text("".join(f"{first} {second} {at % 7}\n" for at, (first, second) in pairs))
        for name, win in (("one", 5), ("two", 2)):
            assert dispatch.run(f"corpus2vectors -q --method svd --dim 8 --win {win} --cpu 1 s.csv {name}".split()) == 0
    return folder


def words_of(line, folder):
    return [word.replace("@", str(folder)) for word in line.split()]


def sidecar(path):
    return json.loads(Path(f"{path}.json").read_text())


def test_every_analysis_is_tried():
    assert {line.split()[0] for line in LINES} == set(analysis.__all__) - {"Result"}


@pytest.mark.parametrize("name", sorted(set(analysis.__all__) - {"Result"}))
def test_a_commands_own_flags_are_keywords(name):
    flags = re.findall(r"^    --([\w-]+)", dispatch.command(name).__doc__, re.MULTILINE)
    keywords = {flag.replace("-", "_") for flag in flags} - NO_KEYWORDS
    assert "json" in flags and keywords <= inspect.signature(getattr(analysis, name)).parameters.keys()


@pytest.mark.parametrize("line", CASES)
def test_the_sidecar_repeats_the_run_elsewhere_as_a_command_and_in_python(cli, inputs, in_tmp, line):
    printed = cli(*words_of(line, inputs), "--cpu", 1, "-o", "a.csv").out
    assert bool(printed) == (not line.startswith("concordance") or "--by" in line)
    first, rows = sidecar("a.csv"), read_sheet("a.csv")
    assert rows and SECRET not in json.dumps([first, rows]) and "person1" not in json.dumps(first)
    assert not [cell for row in rows for cell in (*row, *row.values()) if cell.startswith(("=", "+", "@"))]

    with chdir(shutil.copytree(inputs, in_tmp / "elsewhere")):
        printed = cli(*shlex.split(first["command"])[1:], "--json").out
        assert sidecar("a.csv")["output_sha256"] == first["output_sha256"]

        models = {
            each["name"]: load(each["name"], **each["load_flags"]) for each in first["vectors"] if each["load_flags"]
        }
        keywords = first["settings"] | ({"vectors": models[first["settings"]["vectors"]]} if models else {})
        result = getattr(analysis, first["stage"])(**keywords, cpu=1)
        assert read_sheet(result.save("b.csv")) == read_sheet(result.save("b.tsv"), "\t") == rows
        assert result.save("b.jsonl").read_text() == printed
        objects = list(map(json.loads, printed.splitlines()))
        assert json.loads(result.save("b.json").read_text()) in (objects, objects[0])
        assert result.save("b.txt").read_text("utf-8") == f"{result}\n"
    for library in filter(find_spec, ("pandas", "polars")):
        frame = __import__(library).DataFrame(result)
        assert (list(frame.columns), len(frame)) == (list(rows[0]), len(rows))


@pytest.mark.parametrize("line", CASES)
def test_the_page_can_be_sent(cli, inputs, in_tmp, line):
    name, *_ = words = words_of(line, inputs)
    printed = cli(*words, "--cpu", 1, "-o", "a.html").out
    source = Path("a.html").read_text("utf-8")
    page = html.fromstring(source)
    assert SECRET[:12] not in source and inputs.parent.name not in source
    assert not page.xpath("//*[@src]|//link") and len(page.xpath("//script")) == 2 * (name == "wordmap")
    assert (MARKUP in printed) <= (MARKUP in page.text_content())
    methods, works, repeat = page.xpath("//section[h2]")[-3:]
    assert len(methods.findtext("p").split(". ")) > 2 and works.xpath(".//li")
    assert repeat.find("pre").text_content() == sidecar("a.html")["command"] and "checksum" in repeat.text_content()
    if find_spec("matplotlib") and "--plot" in dispatch.command(name).__doc__:
        assert page.xpath("//svg")
