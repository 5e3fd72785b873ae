import json
from pathlib import Path

import numpy as np
import pytest

from hyperwords.settings import Runtime, Settings
from hyperwords.stages import tagging
from tests.reference.extras import needs

pytestmark = needs("torch", "torchcrf")

FILES = ("train.txt", "dev.txt", "test.txt")


@pytest.fixture(autouse=True)
def language(in_tmp, monkeypatch):
    """A vector says if a word is a noun or a verb. `run` is whichever the word before it is not.

    Of each kind, words 0 to 9 are in the training file, and 10 to 19 are not.
    """
    monkeypatch.setattr("hyperwords.evaluation.tagger.STATE_SIZE", 24)
    monkeypatch.setattr("hyperwords.evaluation.tagger._BATCH_TOKENS", 48)
    random = np.random.default_rng(1)
    for name, words, sentences in zip(FILES, (10, 20, 20), (160, 40, 40), strict=True):
        with Path(name).open("w") as file:
            for _ in range(sentences):
                for tag in random.choice(["N", "V"], random.integers(1, 4)):
                    file.write(f"{tag}{random.integers(words)}\t{tag}\n")
                file.write(f"run\t{'V' if tag == 'N' else 'N'}\n\n")
    vectors = {f"{kind}{at}": np.eye(3)["nv".index(kind)] for kind in "nv" for at in range(20)} | {"run": np.eye(3)[2]}
    Path("vectors.txt").write_text(
        "".join(f"{word} {' '.join(map(str, row.repeat(4)))}\n" for word, row in vectors.items())
    )


def test_vectors_carry_tags_to_unseen_words_and_random_ones_do_not(cli):
    real = json.loads(cli("pos_eval", "--json", "--cpu=1", "VECTORS", "vectors.txt", *FILES).out)
    baseline = json.loads(cli("pos_eval", "--json", "--cpu=1", "--random", "--dim=12", *FILES).out)

    words = [line.split()[0] for line in Path("test.txt").read_text().splitlines() if line]
    unseen = sum(len(word) == 3 and word != "run" for word in words)
    assert (real["total"], real["covered"], real["unseen"]) == (len(words), len(words), unseen)
    assert baseline["covered"] == len(words) - unseen
    assert real["dev"] == real["test"] == real["test_unseen"] == 1
    assert baseline["test_unseen"] < 0.75
    assert baseline["test_interval"][0] < baseline["test"] < baseline["test_interval"][1]


def test_the_plain_line_and_a_tag_that_training_lacks(cli):
    Path("test.txt").write_text("n1\tN\nrun\tV\n\nv2\tV\n\nn3\tNEW\n")
    result = cli("pos_eval", "--cpu=1", "VECTORS", "vectors.txt", *FILES)
    assert result.out == "VECTORS vectors.txt \t1.000 \t0.750\n"
    assert "4 of 4 tokens covered" in result.err
    assert "1.000 on dev, n/a on test" in result.err


def test_the_best_epoch_on_dev_is_scored_and_a_seed_repeats(caplog):
    from hyperwords.evaluation.tagger import LEAST_GAIN, PATIENCE

    def run(seed):
        caplog.clear()
        with caplog.at_level("INFO", "hyperwords"):
            result = tagging.pos_baseline(FILES, Settings(dim=4, seed=seed), Runtime(cpu=1))
        return result, [float(message.split()[2]) for message in caplog.messages]

    (result, curve), (_, again), (_, other) = run(1), run(1), run(2)
    assert curve == again != other
    assert (round(result.accuracy["dev"], 4), result.epoch) == (max(curve), np.argmax(curve) + 1)
    setbacks = [epoch for epoch in range(1, len(curve)) if curve[epoch] < max(curve[:epoch]) + LEAST_GAIN]
    assert (len(setbacks), setbacks[-1]) == (PATIENCE, len(curve) - 1)


@pytest.mark.parametrize(("words", "spread"), [(1, 1), (7, 1), (300, 30)])
def test_the_likelihood_and_its_gradients_are_the_librarys(words, spread):
    import torch

    from hyperwords.evaluation.tagger import CRF, log_likelihood

    torch.manual_seed(words)
    crf, scores, tags = CRF(5), (spread * torch.randn(words, 3, 5)).requires_grad_(), torch.randint(5, (words, 3))
    for weights in crf.parameters():
        torch.nn.init.normal_(weights, std=3)
    ours, theirs = (
        [value, *torch.autograd.grad(value, [scores, *crf.parameters()], materialize_grads=True)]
        for value in (log_likelihood(crf, scores, tags), crf(scores.double(), tags, tags >= 0))
    )
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-4, check_dtype=False)


def test_batches_hold_each_sentence_once_and_whole():
    from hyperwords.evaluation.tagger import TaggerInput

    lengths = np.random.default_rng(1).choice([1, 2, 7, 300], 50)
    sentences = np.split(np.arange(lengths.sum()), np.cumsum(lengths)[:-1])
    batches = TaggerInput(None, None, lengths).batches(np.random.default_rng(1))
    assert sorted(column for batch in batches for column in batch.T.tolist()) == [each.tolist() for each in sentences]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["PPMI", "pmi"], 2, "dense"),
        (["--tags=penn", "VECTORS", "vectors.txt"], 2, "upos, xpos"),
        (["--dim=5", "VECTORS", "vectors.txt"], 2, "without --random"),
        (["--random", "--w+c"], 2, "random vectors"),
        (["--random", "--dim=100000"], 2, "from 1 to 10,000"),
        (["VECTORS", "foreign.txt"], 1, "training tokens are covered"),
        (["-o", "dev.txt", "--random"], 1, "replace an input"),
    ],
)
def test_refusals(cli, words, code, message):
    if "PPMI" in words:
        Path("counts").write_text("2 a b\n1 c d\n")
        cli("counts2ppmi", "counts", "pmi")
    Path("foreign.txt").write_text("chat 1 0\nchien 0 1\n")
    assert message in cli("pos_eval", *words, *FILES, code=code).error


def test_files_of_different_tag_sets_are_refused(cli):
    Path("dev.txt").write_text("n1\tNOUN\n")
    assert "dev.txt: most of its tags" in cli("pos_eval", "--random", *FILES, code=1).error


def test_without_the_extra_one_line_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr(tagging, "find_spec", lambda name: None)
    assert 'pip install ".[pos]"' in cli("pos_eval", "--random", *FILES, code=1).error
