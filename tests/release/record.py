"""Record a release: `PYTHONPATH=its/checkout python record.py FOLDER`. test_promises.py holds later code to it.

FOLDER gets tiny files of each kind that the release stores, what it answered about them, and its interface. The
commands here are those of the last release that was recorded. Earlier ones keep only their files and their answers.
"""

import importlib
import inspect
import json
import os
import random
import re
import shlex
import sys
from contextlib import redirect_stdout
from io import BytesIO, TextIOWrapper
from pathlib import Path
from unittest.mock import patch

import hyperwords as hw
from hyperwords.cli import dispatch
from hyperwords.formats.checkpoint import Checkpoint

TRAIN = "--thr 1 --dim 4 --neg 2 --cpu 1"
JOINED = "--phrases phrases.txt --replace spellings.csv"
SWEEP = "sweep --cpu 1 grid.toml text.txt sweep"
WRITE = [
    "clean_corpus text.txt -o clean.txt",
    "corpus2counts --thr 1 clean.txt counts",
    "corpus2counts --thr 1 clean.txt counts.npz",
    "counts2pmi counts pmi",
    "counts2ppmi --cds 0.75 counts.npz ppmi",
    "ppmi2svd --dim 4 ppmi svd",
    "glove --dim 4 --epochs 2 counts glove",
    f"dsg {TRAIN} clean.txt dsg",
    f"corpus2vectors --method sgns {TRAIN} --sub 0 text.txt all",
    "export --format word2vec-bin SVD svd vectors.bin",
    "text2numpy vectors.bin",
    "align SGNS dsg all/sgns aligned",
    f"corpus2vectors --method blend {TRAIN} --sub 0 --epochs 2 text.txt all",
    "subwords SVD svd spelt",
    "blend --out mixed svd all/sgns",
    f"corpus2vectors --method svd {JOINED} --thr 1 --dim 4 text.txt joined",
    f"clean_corpus {JOINED} text.txt -o joined.txt",
    f"cbow {TRAIN} --sub 0 joined.txt cbow",
    SWEEP,
]
INTERRUPTED = f"corpus2vectors --method sgns {TRAIN} --sub 0 --epochs 3 text.txt cut"
STORED = ["PPMI pmi", "PPMI ppmi", "SVD svd", "--w+c --eig 0 SVD svd", "GLOVE glove", "--w+c DSG dsg", "SGNS all/sgns"]
STORED += ["SGNS aligned", "VECTORS all/vectors.txt", "VECTORS vectors.bin", "VECTORS vectors.bin.npy"]
STORED += ["mixed", "joined/svd", "cbow", "saved/svd", "saved/ppmi", "saved/own", "Word2Vec.model"]
# In these, known words leaned on their n-grams, which they no longer do.
WITH_NGRAMS = ["all/blend", "spelt", "saved/blend", "FastText.model"]
STORED += [f"--spelling 0 {each}" for each in WITH_NGRAMS]
READ = [*(f"similarity {each} pairs.txt" for each in STORED), "nearest SVD svd Cat", "ws_eval SVD svd pairs.txt"]
READ += [f"nearest --top 3 {model} {word}" for model in ("joined/svd", "cbow") for word in ("Kat", "'Red Hen'")]
READ += ["nearest --spelling 0 --top 3 spelt hens"]
PUBLIC = {
    "": "Corpus fit load find_phrases WordVectors KeyedVectors Word2Vec FastText",
    "analysis": "axis weat usage documents wordmap",
    "stages.blending": "blend subwords",
    "settings": "Settings Runtime preset",
    "progress": "report_to",
    "corpus.encode": "encode",
    "stages.pipeline": "corpus2vectors",
    "stages.cleaning": "clean_corpus",
    "stages.pairs": "corpus2pairs",
    "stages.counts": "corpus2counts pairs2counts counts2vocab",
    "stages.matrices": "counts2ppmi counts2pmi",
    "stages.svd": "ppmi2svd",
    "stages.queries": "nearest",
    "stages.training": "train train_on_pairs train_on_counts glove",
    "stages.conversion": "export text2numpy",
    "stages.scores": "ws_eval analogy_eval",
    "evaluation.similarity": "evaluate_similarity",
    "evaluation.analogy": "evaluate_analogies",
    "evaluation.tasks": "load_similarity_task load_analogy_task",
    "representations.embedding": "Embedding SVDEmbedding EnsembleEmbedding DualEmbeddingWrapper",
    "representations.explicit": "Explicit PositiveExplicit",
    "representations.representation_factory": "load_representation load_sides create_representation",
    "representations.matrix_serializer": "save_matrix load_matrix save_vocabulary load_vocabulary "
    "save_count_vocabulary load_count_vocabulary",
    "analysis.comparison": "compare",
    "analysis.explanation": "explain",
    "analysis.stability": "stability",
    "analysis.alignment": "align",
    "analysis.aligned_files": "write_aligned",
    "analysis.change": "Measure",
    "analysis.drift": "drift drift_of_corpora",
    "analysis.path_plot": "plot_path",
    "experiments.results": "read_results",
}


def output_of(line, code=0):
    with redirect_stdout(TextIOWrapper(BytesIO(), "utf-8", newline="\n")) as out:
        assert dispatch.run(shlex.split(line)) == code, line
        out.flush()
        return out.buffer.getvalue().decode()


def flags_of(command, asking="--help"):
    return sorted(set(re.findall(r"^    (?:-\w, )?(--?[\w+-]+)", output_of(f"{command} {asking}"), re.MULTILINE)))


def parameters_of(name):
    """For each: its name, whether it can be given by its place, and its default, or None where it needs a value."""
    module, _, name = name.rpartition(".")
    function = getattr(importlib.import_module(f"hyperwords.{module}".rstrip(".")), name)
    parameters = inspect.signature(function).parameters.values()
    return [
        [each.name, each.kind < each.VAR_POSITIONAL, None if each.default is each.empty else repr(each.default)]
        for each in parameters
        if each.kind != each.VAR_KEYWORD
    ]


def write_inputs():
    """The text has marks that later rules of cleaning may treat otherwise."""
    draw = random.Random(0)
    topics = [["Cat", "dog", "cow", "hen", "fox,owl"], ["red", "blue", "green", "ﬁne", "wait...then"]]
    lines = [" ".join(draw.choices(topics[at % 2], k=6)) + ".\n" for at in range(60)]
    Path("text.txt").write_bytes("".join([*lines, "Red hen, kat.\n" * 9]).encode())
    Path("pairs.txt").write_bytes(b"cat dog 9\ncow hen 8\nred blue 7\ncat red 1\ndog green 2\n")
    Path("grid.toml").write_bytes(b'methods = ["svd", "cbow"]\nthr = 1\ndim = 4\nsimilarity = ["pairs.txt"]\n')
    Path("phrases.txt").write_bytes(b"red hen\n")
    Path("spellings.csv").write_bytes(b"kat,cat\n")


def save_from_the_library():
    sentences = [line.lower().strip(".").split() for line in Path("text.txt").read_text("utf-8").splitlines()]
    hw.fit(sentences, "svd", dim=4, thr=1, eig=1).save("saved/svd")
    hw.fit("text.txt", "ppmi", thr=1, neg=2).save("saved/ppmi")
    hw.fit("text.txt", dim=4, thr=1, sub=0, epochs=2, cpu=1).save("saved/blend")
    hw.WordVectors.of(["cat", "dog", "red", " New York\n"], [[1, 0], [1, 1], [0, 1], [2, 1]]).save("saved/own")
    for kind in (hw.Word2Vec, hw.FastText):
        kind(sentences, vector_size=4, window=3, sg=1, sample=0, workers=1).save(f"{kind.__name__}.model")


def main(folder):
    folder.mkdir()
    os.chdir(folder)
    write_inputs()
    for line in WRITE:
        output_of(line)
    save_from_the_library()
    save = Checkpoint.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with patch.object(Checkpoint, "save", save_and_stop):
        output_of(INTERRUPTED, code=130)
    recorded = {
        "answers": {line: output_of(line) for line in READ},
        "flags": {command: " ".join(flags_of(command)) for command in dispatch.NAMES},
        "functions": {
            f"{module}.{name}": parameters_of(f"{module}.{name}")
            for module in PUBLIC
            for name in PUBLIC[module].split()
        },
    }
    for part, entries in recorded.items():
        lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        Path(f"recorded-{part}.json").write_bytes(f"{{\n{lines}\n}}\n".encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
