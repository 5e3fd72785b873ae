import json

import numpy as np
import pytest

from hyperwords import WordVectors
from hyperwords.errors import InputError


@pytest.fixture
def sidecar(in_tmp):
    WordVectors.of(["a", " "], np.eye(2)).save("model")
    return in_tmp / "model.json"


@pytest.mark.parametrize(
    "change",
    [
        {"load_flags": None},
        {"history": []},
        {"provenance": []},
        {"stage": 1},
        {"quoted": 1},
        {"quoted": [1]},
        {"quoted": ['"']},
    ],
    ids=str,
)
def test_a_field_of_the_wrong_kind_is_refused(sidecar, change):
    sidecar.write_text(json.dumps(json.loads(sidecar.read_bytes()) | change))
    with pytest.raises(InputError, match=r"model\.json: this sidecar is damaged"):
        WordVectors.load("model")


def test_a_sidecar_that_is_cut_is_not_taken_for_absent(sidecar):
    sidecar.write_bytes(sidecar.read_bytes()[:-20])
    with pytest.raises(InputError, match="this sidecar is damaged"):
        WordVectors.load("model")


def test_a_sidecar_needs_no_stage(sidecar):
    fields = json.loads(sidecar.read_bytes()) | {"losses": []}
    del fields["stage"]
    sidecar.write_text(json.dumps(fields))
    assert WordVectors.load("model").index_to_key == ["a", " "]
