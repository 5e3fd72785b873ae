"""A small run of every command that writes. Its inputs are in `..`, and its outputs go under `out`.

Brackets hold two choices, which give other results: the first is for an earlier run, which the second replaces.
"""

from contextlib import chdir
from pathlib import Path

import numpy as np

from hyperwords.cli import dispatch
from tests.reference.training_runs import write_corpus
from tests.reference.windows import zipf_lines

TRAIN = "--dim 4 --epochs 2 --cpu 1 --tmp tmp"
LISTS = "--vocab ../keep --stop ../stop"
# One of each way to write.
STAGES = [
    "clean_corpus [--keep-case|] ../corpus -o out/clean.xz",
    f"corpus2pairs {LISTS} --win [1|2] ../corpus -o out/pairs",
    "pairs2counts ../pairs [../pairs|] -o out/counts",
    "corpus2counts --thr [1|9] --stop ../stop --tmp tmp ../corpus out/counts",
    "corpus2counts --thr [1|9] --tmp tmp ../corpus out/counts.npz",
    "counts2ppmi ../[counts|fewer] out/ppmi",
    "counts2pmi ../[counts|fewer] out/pmi",
    "ppmi2svd --dim [2|3] ../ppmi out/svd",
    f"[dsg --neg 4 --thr 9|sgns --neg 5 --thr 1] --sub 0 {TRAIN} --resume ../corpus out/vectors",
    f"sgns --neg 3 --seed [1|2] {TRAIN} --pairs ../pairs out/vectors",
    "glove --dim 4 --epochs 1 --cpu 1 ../[counts|fewer] out/glove",
    "svd2text --eig [0|1] ../svd out/vectors.txt",
    "sgns2text [--w+c|] ../sgns out/vectors.txt",
    "export --format word2vec-bin --eig [0|1] SVD ../svd out/vectors.bin",
    "export --format projector [SGNS ../sgns|SVD ../svd] out/vectors",
    "nearest SVD ../svd [w1|w2] -o out/nearest",
    "index [--keep-case|] ../corpus out/index",
    "concordance --top [1|2] ../corpus ../stop -o out/hits.csv",
    "counts2vocab out/given",
    "text2numpy out/given.txt",
    "corpus2vectors --method svd --thr [1|9] --stop ../stop --sub 0 --dim 3 --cpu 1 ../corpus out",
    "corpus2sgns --thr [1|9] --neg 5 --dim 3 --cpu 1 ../corpus out",
    "word2vecf --train ../pairs --size [3|4] --threads 1 --dumpcv out/contexts --output out/words",
]
# These two stages write beside their input, so it is the input that differs.
GIVEN = {"out/given": ["3 a b\n1 c d\n", "2 e f\n" * 9], "out/given.txt": ["a 1 2\nb 3 4\n", "c 5 6\nd 7 8\ne 9 1\n"]}

WRITERS = [
    *STAGES,
    *(f"{name} --seed [1|2] {LISTS} {TRAIN} ../corpus out/vectors" for name in ("dsg", "ssg", "sssg", "cbow", "cwin")),
    "corpus2svd --thr [1|9] --stop ../stop --dim 3 --cpu 1 ../corpus out",
    "blend --dim [2|3] --out out/both ../svd ../sgns",
    "subwords --minn [1|2] ../sgns out/spelt",
    "pmi2svd --dim [2|3] ../ppmi out/svd",
    "describe --top [1|2] ../corpus -o out/described",
    "phrases --min-count 1 --threshold=-1 --top [1|2] ../corpus -o out/phrases",
    "ws_eval --eig [0|1] ../svd ../alike -o out/scores",
    "analogy_eval --json --eig [0|1] ../svd ../questions -o out/scores",
    "similarity --eig [0|1] ../svd ../alike -o out/scores",
    "explain --top [1|2] --corpus ../corpus --counts ../counts ../ppmi w1 w2 -o out/explained",
    "compare --top [1|2] ../svd ../sgns ../alike -o out/compared",
    f"stability --method ppmi {LISTS} --samples 2 --top [1|2] --cpu 1 ../lines w1 -o out/stability",
    "align --anchors ../keep --eig [0|1] ../svd ../svd2 out/aligned",
    "drift --top [1|2] ../svd ../svd2 -o out/drift.csv",
    "senses --top [1|2] ../svd ../corpus ../stop -o out/senses.json",
    "axis --eig [0|1] ../svd w1,w2 w3,w4 ../keep -o out/axis",
    "weat --eig [0|1] ../svd w1,w2 w3,w4 w5 ../stop -o out/weat",
    "usage --top [1|2] --min-count 1 --transform ../identity.npy ../svd ../corpus ../stop -o out/usage",
    "documents --eig [0|1] --concept ../keep ../svd ../corpus -o out/documents",
    "sweep --stop ../stop --cds [1|0.5] --cpu 1 ../grid.toml ../corpus out",
]
# These take long, so they are tried only with an output that is an input.
OTHERS = [
    "pos_eval ../svd ../tagged ../tagged ../tagged -o out/scores",
    "wordmap ../svd out/map.html ../keep -o out/places",
]
NAME_NO_INPUT = {"testsets", "report"}


def runs(template):
    """The words of the earlier run and of the later one."""
    head, _, rest = template.partition("[")
    choices, _, tail = rest.partition("]")
    return [[*f"{head}{choice}{tail}".split(), "--quiet"] for choice in (choices or "|").split("|")]


def name_of(template):
    return runs(template)[1][0]


def write_inputs(folder):
    write_corpus(folder / "corpus", [["Cased", "Words"], *zipf_lines(0, 12, 20)])
    texts = {
        "keep": "".join(f"w{rank}\n" for rank in range(9)),
        "stop": "w8\n",
        "alike": "".join(f"w{x} w{y} {x + y}\n" for x in range(8) for y in range(x)),
        "lines": "".join(" ".join(line) + "\n" for line in zipf_lines(0, 300, 6)),
        "questions": "w0 w1 w2 w3\nw4 w5 w6 w7\n",
        "tagged": "w0\tA\nw1\tB\n",
        "grid.toml": 'methods = ["ppmi", "svd"]\nthr = 1\ndim = 6\nsimilarity = ["alike"]\nanalogy = []\n',
    }
    with chdir(folder):
        for name, text in texts.items():
            Path(name).write_text(text)
        np.save("identity.npy", np.eye(6))
        for line in (
            "corpus2pairs --thr 1 corpus -o pairs",
            "corpus2counts --thr 1 corpus counts",
            "corpus2counts --thr 9 corpus fewer",
            "counts2ppmi counts ppmi",
            "counts2ppmi --cds 0.5 counts ppmi2",
            "ppmi2svd --dim 6 ppmi svd",
            "ppmi2svd --dim 6 ppmi2 svd2",
            "sgns --thr 1 --dim 4 --neg 5 corpus sgns",
        ):
            assert dispatch.run([*line.split(), "--quiet"]) == 0
    return folder
