import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "hyperwords", "clean_corpus"]


@pytest.fixture(autouse=True)
def texts(in_tmp):
    Path("a").write_bytes("\ufeffOne, Café.\r\nTwo\r\n\r\nThree".encode())
    Path("b").write_bytes(b"Four\n")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], "one café\ntwo\n\nthree\nfour\n"),
        (["--ascii"], "one caf\ntwo\n\nthree\nfour\n"),
        (["--keep-case", "--lines", "paragraph"], "One Café Two\nThree\nFour\n"),
        (["--lines", "sentence"], "one café\ntwo\nthree\nfour\n"),
    ],
)
def test_flags(cli, flags, expected):
    assert cli("clean_corpus", *flags, "a", "b").out == expected


def test_output_to_a_compressed_file_with_a_sidecar(cli):
    assert cli("clean_corpus", "b", "-o", "new/clean.gz").out == ""
    assert gzip.decompress(Path("new/clean.gz").read_bytes()) == b"four\n"
    assert json.loads(Path("new/clean.gz.json").read_text())["settings"]["lines"] == "auto"


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (b"caf\xe9", [], "--encoding"),
        (b"", [], "is empty"),
        ("мир".encode(), ["--ascii"], "drop --ascii"),
        (b"fine", ["missing"], "check the path"),
        (b"fine", ["b"], "would replace an input"),
    ],
)
def test_a_refusal_leaves_the_old_output(cli, content, flags, message):
    Path("a").write_bytes(content)
    assert message in cli("clean_corpus", "a", *flags, "-o", "b", code=1).error
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"a": content, "b": b"Four\n"}


def test_a_pipe_in_the_c_locale():
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    result = subprocess.run([*COMMAND, "-"], input="МИР, 字!".encode(), capture_output=True, env=environment)
    assert (result.returncode, result.stdout.decode()) == (0, "мир 字\n")


def test_standard_output_is_not_read_back():
    with Path("clean").open("wb") as output:
        result = subprocess.run([*COMMAND, "."], stdout=output, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert "also the output" in result.stderr
