import json
import os
from contextlib import nullcontext
from contextvars import Context
from pathlib import Path

import pytest

from hyperwords import __version__
from hyperwords.errors import InputError
from hyperwords.formats import artefact
from hyperwords.formats.artefact import Origin, commit, digest_files, reading, remove, writing, writing_stream
from hyperwords.formats.clashes import guarding_inputs
from hyperwords.formats.text import read_text

pytestmark = pytest.mark.usefixtures("in_tmp")


def write(stem, suffixes=(".a", ".b"), kind="matrix", inputs=()):
    with writing(stem, Origin("stage", kind, {"dim": 3}, inputs)) as draft:
        for suffix in suffixes:
            draft.path(suffix).write_text(suffix)


def names():
    return sorted(path.name for path in Path().iterdir())


def test_the_sidecar_says_what_made_an_artefact_in_a_new_folder():
    Path("input").write_text("text")
    write("new/er/out.v1", inputs=["input"])
    with reading("new/er/out.v1") as sidecar:
        assert (sidecar["hyperwords"], sidecar["stage"], sidecar["settings"]) == (__version__, "stage", {"dim": 3})
    Path("input").write_text("edit")
    assert sidecar["inputs_sha256"] != digest_files(["input"])
    assert Path("new/er/out.v1.b").read_text() == ".b"


def test_replacing_or_removing_an_artefact_takes_its_own_files_and_no_others():
    Path("out.notes").touch()
    write("out")
    write("out", [".b"])
    assert names() == ["out.b", "out.json", "out.notes"]
    remove("out")
    assert names() == ["out.notes"]


def test_nothing_else_is_ever_replaced():
    write("svd", kind="svd")
    Path("mine.json").write_text('{"mine": 1}')
    Path("input.a").touch()
    Path("folder.a").mkdir()
    before = names()
    for stem, cause in {"svd": "holds the output", "mine": "not a hyperwords", "input": "an input"}.items():
        with pytest.raises(InputError, match=cause):
            write(stem, inputs=["input.a"])
    for stem in ("folder", ".", ".."):
        with pytest.raises(InputError, match="is a folder"):
            write(stem)
    assert names() == before


@pytest.mark.parametrize(
    ("change", "cause"), [({"complete": False}, "not finished"), ({"format_version": 99}, "newer")]
)
def test_an_unfinished_or_newer_artefact_is_refused(change, cause):
    write("out")
    Path("out.json").write_text(json.dumps(json.loads(Path("out.json").read_text()) | change))
    with pytest.raises(InputError, match=cause), reading("out"):
        pass


@pytest.mark.parametrize(
    "text", [b"", b"[1]", b"\xff", b"[" * 10**5, b'{"format_version": 1, "files": ["/../x"]}'], ids=len
)
def test_somebody_elses_json_is_no_sidecar(text):
    Path("out.json").write_bytes(text)
    with reading("out") as sidecar:
        assert sidecar == {}


def test_a_reader_notices_a_replacement_under_it():
    write("out")
    with pytest.raises(InputError, match="while it was being read"), reading("out"):
        write("out")


def test_a_writer_that_was_suspended_until_it_lost_the_lock_commits_nothing(monkeypatch):
    monkeypatch.setattr(artefact, "locked", nullcontext)
    with pytest.raises(InputError, match="took over"), writing("out", Origin("stage", "matrix")) as draft:
        draft.path(".a").write_text("from before the sleep")
        Context().run(write, "out")  # Another run
    assert names() == ["out.a", "out.b", "out.json"] and Path("out.a").read_text() == ".a"


@pytest.mark.parametrize("read_first", [True, False])
def test_a_text_that_is_read_is_not_replaced_though_the_stage_does_not_list_it(read_first):
    Path("words").write_text("mine")
    with pytest.raises(InputError, match="replace an input"), guarding_inputs():
        if read_first:
            read_text("words")
        with writing_stream(Path("words").absolute(), Origin("stage", "text")):
            assert not read_first
            read_text("words")
    assert names() == ["words"] and read_text("words") == "mine"


def test_a_sidecar_is_not_replaced_by_results_and_two_outputs_cannot_share_a_name():
    write("model")
    with pytest.raises(InputError, match="sidecar of model"), writing_stream("model.json", Origin("stage", "text")):
        pass
    with pytest.raises(InputError, match="two outputs"), writing("out", Origin("stage", "matrix")):
        write(Path("out").absolute())


def test_drafts_that_are_committed_together_are_never_whole_with_one_old_and_one_new(monkeypatch):
    def states():
        sidecars = [json.loads(Path(f"{name}.json").read_text()) for name in "ab"]
        return tuple(sidecar["stage"] if sidecar["complete"] else None for sidecar in sidecars)

    def write_both(stage):
        with writing("a", Origin(stage, "text")) as first, writing_stream("b", Origin(stage, "text")) as (_, second):
            first.path().touch()
            commit(first, second)

    write_both("old")
    seen, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: (replace(*paths), seen.append(states())))
    write_both("new")
    assert seen[-1] == ("new", "new") and not any({"old", "new"} <= set(each) for each in seen)


def test_a_sidecar_names_no_folder_of_this_machine(tmp_path):
    settings = {"stop": str(tmp_path / "stop.txt"), "init": Path("../old/sgns"), "words": ["/s", "/r/news", "and/or"]}
    with writing("out", Origin("stage", "matrix", settings)) as draft:
        draft.notes["inputs"] = [{"corpus": str(tmp_path / "novels")}]
    with reading("out") as sidecar:
        assert sidecar["settings"] == {"stop": "stop.txt", "init": "sgns", "words": ["/s", "/r/news", "and/or"]}
        assert sidecar["inputs"] == [{"corpus": "novels"}]
