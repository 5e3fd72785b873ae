import shlex
from itertools import takewhile

import pytest

from hyperwords import __version__
from hyperwords.cli.call import Call
from hyperwords.cli.dispatch import NAMES, command
from hyperwords.cli.usage import Usage
from hyperwords.settings import OPTIONS, preset


def call(name, *words):
    usage = Usage.of(command(name))
    return Call(name, usage, usage.parse(list(words)))


@pytest.mark.parametrize("name", NAMES)
def test_help_lists_every_flag_and_has_an_example_that_parses(cli, name):
    text, whole = cli(name, "--help").out, cli(name, "--help-all").out
    assert all(f"    {OPTIONS[setting].flag}" in whole for setting in command(name).SETTINGS)
    assert text.startswith(command(name).__doc__.partition("{methods}")[0].strip())
    examples = text.partition("\nExample:\n")[2].partition("\n\n")[0].replace("\\\n", "")
    runs = [shlex.split(part.splitlines()[0]) for part in examples.split("hyperwords ")[1:]]
    assert name in [words[0] for words in runs]
    for words in runs:
        call(*takewhile(lambda word: word not in ("|", ">", "<", "&&"), words)).settings()


def test_help_leaves_the_unusual_flags_to_help_all(cli):
    text = cli("corpus2vectors", "--help").out
    assert "--method" in text and "--where" in text and "--dim" in text and "--help-all" in text
    assert "--sub-formula" not in text and "--sub-formula" in cli("corpus2pairs", "--help").out


def test_the_overview_lists_every_command(cli):
    assert set(NAMES) <= set(cli("--help").out.split())
    assert cli("--version").out == f"hyperwords {__version__}\n"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("sgns --neg 0 c o", "from 1 to 10,000"),
        ("sgns --win 0 c o", "from 1 to 1,000,000"),
        ("corpus2vectors --dim 1000000 c o", "from 1 to 10,000"),
        ("ssg --win 100000 c o", "at most 100"),
        ("sgns --pos --win 101 c o", "at most 100"),
        ("sgns --cpu -1 c o", "from 1 to 4,096"),
        ("sgns --sub abc c o", "a number from 0 to 1"),
        ("sgns --memory lots c o", "such as 500M"),
        ("sgns --epoch 3 c o", "did you mean --epochs?"),
        ("sgns --preset recomended c o", "did you mean recommended?"),
        ("sgns --dyn --weight linear c o", "choose one"),
        ("sgns --dyn --no-dyn c o", "drop one"),
        ("sgns --dyn=yes c o", "takes no value"),
        ("sgns c o --dim", "takes a value"),
        ("sgns c", "<corpus> <out>"),
        ("sgns --pairs --counts c o", "do not fit"),
        ("sngs c o", "did you mean sgns?"),
        ("", "name a command"),
    ],
)
def test_bad_usage_is_one_line_and_exit_2(cli, in_tmp, line, said):
    result = cli(*line.split(), code=2)
    assert said in result.error and result.err == result.error + "\n" and not result.out
    assert not list(in_tmp.iterdir())


@pytest.mark.parametrize(
    ("flags", "changes"),
    [
        ("--no-dyn --dim=7", {"dyn": False, "dim": 7}),
        ("--no-del", {"del_sub": False, "del_rare": False}),
        ("--del --no-del-rare", {"del_rare": False}),
        ("--win 3 --win 4 --pos --pos", {"win": 4, "pos": True}),
        ("--weight harmonic", {"weight": "harmonic", "dyn": False}),
        ("-q --quiet", {}),
    ],
)
def test_flags_override_a_preset_wherever_they_stand(flags, changes):
    assert call("sgns", "c", *flags.split(), "o", "--preset", "song").settings() == preset("song", **changes)


def test_arguments_may_look_like_flags():
    assert call("nearest", "SVD", "-", "--", "-ing", "--help")["<query>"] == ["-ing", "--help"]
    assert call("sgns", "--stop", "--", "c", "o").settings().stop == "--"
    assert call("sgns", "--stop", "-h", "c", "o").settings().stop == "-h"
    assert call("nearest", "--eig", "-0.5", "SVD", "svd", "word").settings().eig == -0.5
