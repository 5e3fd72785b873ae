import logging
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.errors import InputError, UnknownWordError, UsageError, naming_flags
from hyperwords.progress import log
from hyperwords.settings import Settings


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        (
            "no word reaches --thr 5: none; lower --thr or add text",
            "no word reaches thr=5: none; lower `thr` or add text",
        ),
        ("raise --min-count, or name fewer --connectors.", "raise `min_count`, or name fewer `connectors`."),
        ("add --w+c, or --no-clean", "add w_plus_c=True, or clean=False"),
        ("add --format text to the file's --text", "add format='text' to the file's `text`"),
        ("--init and --extend both name it", "`init` and `extend` both name it"),
        ("--thr 5 --dyn --sub 1e-05 --eig -0.5 --side both", "thr=5 dyn=True sub=1e-05 eig=-0.5 side='both'"),
        ("as in --by year:1880,1946 (or --where 'year>=1945')", "as in by='year:1880,1946' (or where='year>=1945')"),
        ("run `hyperwords testsets --from x`", "run `hyperwords testsets --from x`"),
        ("a--b, out/--thr and --thr.txt are names", "a--b, out/--thr and --thr.txt are names"),
    ],
)
def test_a_message_names_keywords_in_python_and_flags_in_a_command(written, in_python):
    for error in (UsageError(written), pickle.loads(pickle.dumps(UnknownWordError(written)))):
        assert str(error) == in_python
        with naming_flags():
            assert str(error) == written


@given(st.lists(st.sampled_from([" ", "--thr", "5", "'", '"', "`", "\\", "a", "\n"])).map("".join))
def test_a_users_own_text_is_left_as_it_is(text):
    assert str(InputError(text, f"it's not {text!r}; lower --thr")) == f"{text}: it's not {text!r}; lower `thr`"


def test_notices_are_worded_likewise(caplog):
    with caplog.at_level(logging.INFO, log.name):
        log.info("100%% of %s", Settings(dyn=True).flags(["win", "dyn"]))
    assert caplog.messages == ["100% of win=2 dyn=True"]
