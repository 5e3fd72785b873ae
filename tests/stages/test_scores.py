import csv
import json
import re
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy import sparse, stats

from hyperwords.evaluation.analogy import evaluate_analogies
from hyperwords.evaluation.mean_score import mean_score
from hyperwords.evaluation.similarity import evaluate_similarity
from hyperwords.evaluation.tasks import load_analogy_task, load_similarity_task
from hyperwords.methods.loading import load_vectors
from hyperwords.representations.matrix_serializer import save_matrix
from hyperwords.settings import Settings
from tests.reference.evaluation import analogy_scores

WORDS = [f"{form}{stem}" for stem in range(20) for form in "xy"] + [f"w{n}" for n in range(560)] + ["X3", "Y4"]


def write_lines(path, lines):
    Path(path).write_text("".join(f"{line}\n" for line in lines))


def save(stem, words, vectors):
    np.save(f"{stem}.words.npy", np.asarray(vectors, np.float32))
    write_lines(f"{stem}.words.vocab", words)
    write_lines(f"{stem}.words.freq", (f"{word} {9999 - rank}" for rank, word in enumerate(words)))


@pytest.fixture(autouse=True)
def model(in_tmp):
    """Vectors in which x:y is a noisy offset, two sets that they partly cover, and gensim's view of them."""
    random = np.random.default_rng(0)
    vectors = random.normal(size=(len(WORDS), 12)).astype(np.float32)
    vectors[1:40:2] = vectors[0:40:2] + random.normal(size=12) + 0.5 * vectors[1:40:2]
    vectors[-2:] = vectors[[6, 9]] + 0.2 * vectors[-2:]
    save("v", WORDS, vectors)
    keyed = KeyedVectors(12)
    keyed.add_vectors(WORDS, vectors)
    pairs = random.choice(WORDS[:100], (80, 2), replace=True)
    rows = [f"{x.upper()}\t{y}\t{round(8 * keyed.similarity(x, y) + random.normal(9, 2))}" for x, y in pairs if x != y]
    write_lines("pairs", [*rows, "x1\tunknown\t12", "unknown\ty1\t3"])
    lines = []
    for section, stems in {"first": range(10), "second": range(10, 21)}.items():
        lines += [f": {section}", *(f"X{i} y{i} x{j} Y{j}" for i, j in permutations(stems, 2))]
    write_lines("questions", lines)
    return keyed


@pytest.fixture
def report(cli):
    return lambda command, *words: json.loads(cli(command, "--json", *words).out)


@pytest.mark.parametrize("oov", ["zero", "skip"])
def test_similarity_agrees_with_gensim(report, model, oov):
    ours = report("ws_eval", "--oov", oov, "SGNS", "v", "pairs")
    theirs = model.evaluate_word_pairs("pairs", dummy4unknown=oov == "zero")[1].statistic
    assert ours["spearman"] == pytest.approx(theirs, abs=1e-6)
    assert ours["spearman_interval"][0] < theirs < ours["spearman_interval"][1]
    assert ours["covered"] == ours["total"] - 2


@pytest.mark.parametrize("oov", ["zero", "skip"])
@pytest.mark.parametrize("restrict", [30, 1000])
def test_analogies_agree_with_gensim(report, model, oov, restrict):
    ours = report("analogy_eval", "--oov", oov, "--restrict", restrict, "SGNS", "v", "questions")
    theirs, sections = model.evaluate_word_analogies("questions", restrict, dummy4unknown=oov == "zero")
    assert 0.1 < theirs < 0.95 and ours["add"] == pytest.approx(theirs)
    for mine, section in zip(ours["sections"], sections[:-1], strict=True):
        right, wrong = len(section["correct"]), len(section["incorrect"])
        assert (mine["name"], mine["add"]) == (section["section"], pytest.approx(right / (right + wrong)))


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
def test_3cosmul_agrees_with_gensim(model):
    write_lines("lower", Path("questions").read_text().lower().splitlines())
    task, settings = load_analogy_task("lower"), Settings(epsilon=1e-6, exact_case=True)
    result = evaluate_analogies(load_vectors("SGNS", "v"), task, settings)
    for given, row in zip(task.questions.given[:90], result.predicted["mul"], strict=False):
        a, a_star, b = (task.questions.words[word] for word in given)
        assert WORDS[row] == model.most_similar_cosmul([a_star, b], [a], topn=1)[0][0]


def test_ppmi_is_scored_on_its_own_cosines(model, report):
    ppmi = np.maximum(model.vectors[:600], 0)
    save_matrix("pmi", sparse.csr_matrix(np.where(ppmi > 0, np.exp(ppmi), 0)))
    write_lines("pmi.words.vocab", WORDS[:600])
    write_lines("pmi.contexts.vocab", range(12))
    unit = ppmi / np.maximum(np.linalg.norm(ppmi, axis=1, keepdims=True), 1e-9)
    write_lines("few", [f"x0 y0 x{stem} y{stem}" for stem in range(1, 20)])
    right = [
        analogy_scores(unit, range(600), [0, 1, b], 0.001, dense=False).argmax(axis=0) == b + 1 for b in range(2, 40, 2)
    ]
    ours = report("analogy_eval", "PPMI", "pmi", "few")
    assert [ours["add"], ours["mul"]] == pytest.approx(np.mean(right, axis=0)) and ours["add"] > 0


def test_the_output_lines(cli, report):
    rho = report("ws_eval", "SGNS", "v", "pairs")["spearman"]
    said = cli("ws_eval", "--quiet", "sgns", "v", "pairs")
    assert said.out == f"sgns v \t{rho:.3f}\n"
    assert re.fullmatch(r"ws_eval: pairs: \d+ of \d+ covered \(97\.\d%\); .*\n", said.err)
    assert cli("ws_eval", "SGNS", "v", "pairs", "./pairs").out == "".join(
        f"SGNS v \t{rho:.3f}\t{name}\n" for name in ("pairs", "./pairs")
    )
    both = report("analogy_eval", "SGNS", "v", "questions")
    said = cli("analogy_eval", "SGNS", "v", "questions")
    assert said.out == f"SGNS v \t{both['add']:.3f} \t{both['mul']:.3f}\n"
    assert "180 of 200 covered" in said.err and re.search(r"90 of +110  second\n", said.err)


def test_an_output_file_is_whole_or_as_it_was(cli):
    assert cli("ws_eval", "-o", "out/score.txt", "SGNS", "v", "pairs").out == ""
    cli("ws_eval", "-o", "out/score.txt", "SGNS", "v", "pairs", "questions", code=1)
    assert Path("out/score.txt").read_text() == cli("ws_eval", "SGNS", "v", "pairs").out
    Path("pairs").rename("pairs.txt")
    assert "replace an input" in cli("ws_eval", "-o", "pairs.txt", "SGNS", "v", "pairs.txt", code=1).error


def test_3cosmul_has_no_score_without_cosines(cli, report):
    assert cli("analogy_eval", "--nrm", "none", "SGNS", "v", "questions").out.endswith(" \tn/a\n")
    assert report("analogy_eval", "--nrm", "col", "SGNS", "v", "questions")["mul"] is None


def test_the_signature_follows_the_content_and_the_settings(report):
    def signed(*words):
        return report("ws_eval", "SGNS", "v", *words)["signature"]

    rows = Path("pairs").read_text().splitlines()
    write_lines("other.csv", ["a;b;score", *(row.lower().replace("\t", ";") + ",0" for row in reversed(rows))])
    write_lines("changed", [*rows[:-1], "unknown\ty1\t4"])
    assert signed("pairs") == signed("other.csv") == signed("pairs", "--seed", 2)
    others = [["changed"], ["pairs", "--oov", "skip"], ["pairs", "--nrm", "none"], ["other.csv", "--exact-case"]]
    assert len({signed("pairs"), *(signed(*words) for words in others)}) == 5
    flags = [[], ["--epsilon", 0.01], ["--restrict", 50]]
    assert len({report("analogy_eval", *each, "SGNS", "v", "questions")["signature"] for each in flags}) == 3


def test_column_encoding_and_exact_case(report):
    Path("wide").write_text("x1 y1 1 3\nx1 w1 2 2\nX2 w2 3 1\n", encoding="utf-16")
    flags = ["--encoding", "utf-16", "SGNS", "v", "wide"]
    assert report("ws_eval", *flags)["spearman"] == -report("ws_eval", "--column", 4, *flags)["spearman"] != 0
    assert report("ws_eval", "--exact-case", *flags)["covered"] == 2


def test_bats_accepts_any_listed_answer_and_a_zero_row_is_no_answer(report):
    save("b", ["cat", "pet", "void", "oak", "plant"], [[1, 0, 0], [1, 0, 1], [0, 0, 0], [0, 1, 0], [0, -1, -1]])
    write_lines("bats", ["cat\tpet", "oak\ttree/void/plant", "void\tpet"])
    ours = report("analogy_eval", "--oov", "skip", "SGNS", "b", "bats")
    assert (ours["add"], ours["mul"], ours["covered"], ours["total"]) == (1, 1, 1, 6)


@pytest.mark.parametrize(
    ("command", "rows", "message"),
    [
        ("ws_eval", ["p q 1", "r s 2"], "0 of 2 covered (0.0%), and too few pairs"),
        ("ws_eval", ["x1 y1 5", "x2 y2 5"], "2 of 2 covered (100.0%), and the gold scores are all the same"),
        ("ws_eval", ["x1 x1 1", "x2 x2 2", "x3 x3 3"], "every pair the same score"),
        ("analogy_eval", ["x1 y1 x2 unknown"], "0 of 1 covered"),
    ],
)
@pytest.mark.parametrize("oov", ["zero", "skip"])
def test_a_score_that_would_mean_nothing_is_an_error(cli, command, rows, message, oov):
    write_lines("task", rows)
    said = cli(command, "--oov", oov, "SGNS", "v", "task", code=1)
    assert message in said.error and said.out == ""


def test_callers_fix_the_items_and_rescore_any_part(model):
    save("small", WORDS[:60], model.vectors[:60])
    small, full = (load_vectors("SGNS", stem) for stem in ("small", "v"))
    task = load_similarity_task("pairs")
    items = task.covered_by(WORDS[:60])
    assert (items == evaluate_similarity(small, task).covered).all()
    result = evaluate_similarity(full, task, items=items)
    assert result.score("spearman") == evaluate_similarity(small, task, Settings(oov="skip")).score("spearman")
    assert result.against(evaluate_similarity(small, task), "spearman").p_value == 1
    half = np.arange(len(items)) % 2 == 0
    expected = stats.spearmanr(result.predicted[items & half], result.gold[items & half]).statistic
    assert result.score("spearman", half) == pytest.approx(expected)

    questions = load_analogy_task("questions")
    items = questions.covered_by(WORDS[:20])
    fixed, free = evaluate_analogies(full, questions, items=items), evaluate_analogies(full, questions)
    assert items.sum() == 90 and fixed.score("mul") == free.right["mul"][items].mean()
    assert fixed.signature != free.signature


def test_the_mean_score_skips_unknown_words(model, monkeypatch):
    monkeypatch.setenv("HYPERWORDS_TESTSETS", "sets")
    Path("sets").mkdir()
    for name in ("ws353", "bruni_men", "simlex999", "luong_rare", "google", "msr"):
        Path(f"sets/{name}.txt").write_text(Path("questions" if name in ("google", "msr") else "pairs").read_text())
    rho, accuracy = model.evaluate_word_pairs("pairs")[1].statistic, model.evaluate_word_analogies("questions")[0]
    scores = mean_score(load_vectors("SGNS", "v"))
    assert len(scores) == 7 and scores["mean"] == pytest.approx((4 * rho + 2 * accuracy) / 6)


def test_ws_eval_imports_neither_numba_nor_scipy():
    script = (
        "import sys; from hyperwords.cli.dispatch import run\n"
        "assert run(['ws_eval', '--json', 'SGNS', 'v', 'pairs']) == 0\n"
        "assert not {'numba', 'scipy'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(("command", "task"), [("ws_eval", "pairs"), ("analogy_eval", "questions")])
def test_the_notice_gives_the_score_under_each_rule_for_unknown_words(cli, command, task):
    runs = [cli(command, "--quiet", "--oov", oov, "SGNS", "v", task) for oov in ("zero", "skip")]
    zero, skip = ("/".join(run.out.split()[2:]) for run in runs)
    assert zero != skip and "on all" not in runs[1].err
    assert f"; {zero} on all, and {skip} on those covered (--oov skip)" in runs[0].err


def test_the_notice_counts_the_candidates(cli):
    assert f"among {len(WORDS) - 2} candidates" in cli("analogy_eval", "SGNS", "v", "questions").err  # X3 is x3.
    assert "among 50 candidates" in cli("analogy_eval", "--restrict", 50, "SGNS", "v", "questions").err


def test_words_stay_text_on_a_terminal_and_in_a_table(cli):
    save("odd", ["a", "\x1b[2j", "=cmd()", '"b'], [[1, 0], [1, 0], [0, 1], [-1, 0]])
    write_lines("odd_pairs", ["=cmd() \x1b[2j"])
    assert cli("nearest", "SGNS", "odd", "a").out.split()[::2] == [r"\x1b[2j", "=cmd()", '"b']
    assert cli("similarity", "SGNS", "odd", "odd_pairs").out == "=cmd()\t\\x1b[2j\t0.000000\n"
    cli("nearest", "SGNS", "odd", "a", "-o", "near.tsv")
    with Path("near.tsv").open() as table:
        assert [row["word"] for row in csv.DictReader(table, delimiter="\t")] == [r"\x1b[2j", "'=cmd()", '"b']
