import numpy as np
import pytest

from hyperwords.errors import InputError
from hyperwords.formats.checkpoint import DATA, Checkpoint, Parameters, read_parameters

STATE = [np.arange(12, dtype=np.float32).reshape(3, 4), np.full((2, 4), 0.1, np.float32)]


@pytest.fixture
def saved(tmp_path):
    checkpoint = Checkpoint(tmp_path / "out.checkpoint", tmp_path / "draft", {"--dim": 4, "--init": None})
    checkpoint.save([0.1 + 0.2, 1 / 3], STATE)
    return checkpoint


def blank():
    return [np.zeros_like(array) for array in STATE]


def test_a_checkpoint_reads_back_exactly(saved):
    state = blank()
    assert saved.restore(state) == [0.1 + 0.2, 1 / 3]
    assert all(map(np.array_equal, state, STATE))


@pytest.mark.parametrize("run", [{"--dim": 5}, {"--dim": 4, "--init": None, "lists": "x"}, {"--dim": None}])
def test_a_run_with_another_setting_is_refused(saved, run):
    with pytest.raises(InputError, match="differs in"):
        saved._replace(run=run).restore(blank())


def test_a_switch_that_an_older_checkpoint_lacks_is_off(saved):
    assert len(saved._replace(run={"--dim": 4, "--shuffle": False}).restore(blank())) == 2


def test_on_other_data_its_vectors_can_be_started_from(saved):
    with pytest.raises(InputError, match="without its words"):
        read_parameters(saved.path)
    tables = [Parameters("words", ["a", "b", "c"], STATE[0][:, :3]), Parameters("bias", ["x"], STATE[1][1::2, 3])]
    saved.save([1.0], STATE, tables)
    with pytest.raises(InputError, match="now cleans otherwise; give it to `init`"):
        saved._replace(run={DATA: "other"}).restore(blank())
    for found, table in zip(read_parameters(saved.path), tables, strict=True):
        assert found[:2] == table[:2] and np.array_equal(found.values, table.values)


def test_a_checkpoint_cut_anywhere_is_refused(saved):
    whole = saved.path.read_bytes()
    for length in range(len(whole)):
        saved.path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="drop `resume`"):
            saved.restore(blank())


def test_a_mutated_checkpoint_gives_a_result_or_a_clear_error(saved):
    whole, random, refused = saved.path.read_bytes(), np.random.default_rng(0), 0
    for at in random.integers(len(whole), size=150):
        saved.path.write_bytes(whole[:at] + random.choice([b"[", b"9" * 400, b'"', b"\xff", b"\n"]) + whole[at + 1 :])
        try:
            saved.restore(blank())
        except InputError:
            refused += 1
    assert refused > 40
