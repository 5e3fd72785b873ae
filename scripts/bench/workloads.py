"""What is run, and what is compared with what.

Commands run in a folder that has the text as corpus.txt. A job's files start with its name.
"""

from dataclasses import dataclass

from scripts.bench import quality
from scripts.bench.measure import HYPERWORDS, PYTHON

FULL = {"thr": 100, "dim": 500, "epochs": 5, "glove_epochs": 10, "rows": 400_000, "queries": 1000}
SMALL = {"thr": 20, "dim": 16, "epochs": 2, "glove_epochs": 2, "rows": 2_000, "queries": 10}


@dataclass(frozen=True)
class Job:
    label: str
    command: str
    quality: "quality.Quality | None" = None
    reads: tuple[str, ...] = ()  # The jobs whose files it needs.
    requires: str = ""  # A peer
    matches: str = ""  # A job whose score it is to reach, with as few `{passes}` as will do

    @property
    def is_ours(self) -> bool:
        return not self.requires


@dataclass(frozen=True)
class Comparison:
    workload: str
    ours: str
    other: str
    by_figure: bool = False  # Whether the times are those that the programs report, without what they prepare.


_PROGRAM = f"{PYTHON} -m scripts.bench.programs"
_PWORD2VEC = (
    "OPENBLAS_NUM_THREADS=1 {pword2vec} -train corpus.txt -output pword2vec.bin -binary 1 -size 200 -window 5 -debug 0"
    " -sample 1e-4 -negative 5 -threads {threads} -iter {epochs} -min-count 5 -alpha 0.025 -batch-size 11"
)
_STANFORD_COUNTS = (
    "{glove}/vocab_count -min-count 5 -verbose 0 < corpus.txt > stanford-counts.vocab && {glove}/cooccur -memory 4"
    " -vocab-file stanford-counts.vocab -window-size 5 -verbose 0 < corpus.txt > stanford-counts.bin"
)
_STANFORD_GLOVE = (
    "{glove}/shuffle -memory 4 -verbose 0 < stanford-counts.bin > shuffled && {glove}/glove -input-file shuffled"
    " -vocab-file stanford-counts.vocab -save-file stanford-glove -binary 1 -threads {threads} -x-max 100"
    " -iter {glove_epochs} -vector-size 200 -verbose 0 && rm shuffled"
)
_COUNTS = f"{HYPERWORDS} corpus2counts --thr 5 --win 5 --del --weight harmonic corpus.txt counts.npz"
_GLOVE = HYPERWORDS + " glove --dim 200 --epochs {glove_epochs} counts.npz glove"
_PPMI = (
    f"{HYPERWORDS} corpus2counts --thr {{thr}} --win 2 corpus.txt ppmi-counts.npz"
    f" && {HYPERWORDS} counts2ppmi --cds 0.75 ppmi-counts.npz ppmi"
)
_CORPUS2SVD = HYPERWORDS + " corpus2svd --thr {thr} --win 2 --cds 0.75 --dim {dim} corpus.txt corpus2svd"
_EXPORT = f"{HYPERWORDS} export --format word2vec-bin --nrm none SGNS sgns exported.bin"
_ANALOGIES = HYPERWORDS + " analogy_eval --oov skip VECTORS exported.bin {google}"
_DEMO = f"{HYPERWORDS} testsets --demo demo.txt demo-sets && {HYPERWORDS} clean_corpus demo.txt -o demo-clean.txt"
_FIRST_RUN = f"NUMBA_CACHE_DIR=$(mktemp -d -p .) {HYPERWORDS} corpus2vectors --quiet demo.txt first-run"
_BLEND = f"{HYPERWORDS} corpus2vectors demo.txt blend"
_FASTTEXT = f"{PYTHON} -m scripts.bench.peers fasttext demo-clean.txt fasttext.bin 1 {{threads}}"
_BINARY = quality.vectors("vectors", ".bin")


def _trainer(label: str, method: str, name: str, flags: str = "") -> Job:
    command = f"{HYPERWORDS} {method} --preset song --epochs {{epochs}} {flags} corpus.txt {name}"
    return Job(label, command, quality.vectors(method))


def _reaching(peer: str, label: str, corpus: str, *reads: str) -> Job:
    command = f"{HYPERWORDS} corpus2vectors --epochs {{passes}} {corpus} reach-{peer}"
    return Job(f"Blend, until it has {label}'s score", command, quality.vectors("blend", "/blend"), reads, matches=peer)


def _gensim(call: str, score: quality.Quality, *reads: str) -> Job:
    return Job("gensim", f"{_PROGRAM} {call}", score, reads, "gensim")


# In the order in which they run. A machine's speed drifts, so jobs that are compared are neighbours.
JOBS = {
    "demo": Job("The demo corpus", _DEMO),
    "first-run": Job("A first run", _FIRST_RUN, quality.vectors("blend", "/blend"), ("demo",)),
    "gensim-first-run": _gensim("gensim_demo {threads}", _BINARY, "demo"),
    "blend": Job("Blend", _BLEND, quality.vectors("blend", "/blend"), ("demo",)),
    "fasttext": Job("fastText", _FASTTEXT, _BINARY, ("demo",), "fasttext"),
    "reach-fasttext": _reaching("fasttext", "fastText", "demo.txt", "demo"),
    "stanford-counts": Job("GloVe's counter", _STANFORD_COUNTS, quality.stanford_cells, requires="glove"),
    "counts": Job("Text to counts", _COUNTS, quality.cells),
    "phrases": Job("Phrases", f"{HYPERWORDS} phrases --no-clean corpus.txt -o phrases.tsv", quality.phrases),
    "gensim-phrases": _gensim("gensim_phrases", quality.phrases),
    "ppmi": Job("PPMI", _PPMI),
    "arpack": Job("ARPACK", _PROGRAM + " arpack ppmi.npz {dim}", None, ("ppmi",), "scipy"),
    "svd": Job("SVD", HYPERWORDS + " ppmi2svd --dim {dim} ppmi svd", quality.singular_values(), ("ppmi", "arpack")),
    "corpus2svd": Job("Text to SVD vectors", _CORPUS2SVD, quality.vectors("svd", "/svd")),
    "pword2vec": Job("pWord2Vec", _PWORD2VEC, _BINARY, requires="pword2vec"),
    "sgns": _trainer("SGNS", "sgns", "sgns"),
    "gensim-sgns": _gensim("gensim_train sgns {epochs} {threads}", _BINARY),
    "reach-gensim-sgns": _reaching("gensim-sgns", "gensim", "corpus.txt"),
    "gensim-lists": _gensim("token_lists gensim {epochs} {threads}", _BINARY),
    "lists": Job("Word2Vec on token lists", _PROGRAM + " token_lists hyperwords {epochs} {threads}", _BINARY),
    "gensim-cbow": _gensim("gensim_train cbow {epochs} {threads}", _BINARY),
    "cbow": _trainer("CBOW", "cbow", "cbow"),
    "deterministic": _trainer("SGNS, --deterministic", "sgns", "deterministic", "--deterministic"),
    "dsg": _trainer("DSG", "dsg", "dsg"),
    "baseline": _trainer("SGNS", "sgns", "baseline"),
    "sssg": _trainer("SSSG", "sssg", "sssg"),
    "ssg": _trainer("SSG", "ssg", "ssg"),
    "cwin": _trainer("CWin", "cwin", "cwin"),
    "exported": Job("Export", _EXPORT, reads=("sgns",)),
    "gensim-analogies": _gensim("gensim_analogies exported.bin {google}", quality.accuracy, "exported"),
    "analogies": Job("Analogies", _ANALOGIES, quality.accuracy, ("exported",)),
    "random": Job("Random vectors", _PROGRAM + " random_vectors random {rows}"),
    "gensim-load": _gensim("gensim_load random.txt", quality.shape, "random"),
    "load": Job("Loading text vectors", f"{_PROGRAM} load random.txt", quality.shape, ("random",)),
    "gensim-most-similar": Job("gensim", _PROGRAM + " most_similar gensim {queries}", None, ("random",), "gensim"),
    "most-similar": Job("most_similar", _PROGRAM + " most_similar hyperwords {queries}", None, ("random",)),
    "nearest": Job("Many queries at once", _PROGRAM + " nearest {queries}", None, ("random",)),
    "glove": Job("GloVe", _GLOVE, quality.vectors("glove"), ("counts",)),
    "stanford-glove": Job("Stanford's", _STANFORD_GLOVE, quality.stanford_vectors, ("stanford-counts",), "glove"),
}

COMPARISONS = [
    Comparison("first-run", "first-run", "gensim-first-run"),
    Comparison("blend", "blend", "fasttext"),
    Comparison("reach-fasttext", "reach-fasttext", "fasttext"),
    Comparison("reach-gensim", "reach-gensim-sgns", "gensim-sgns"),
    Comparison("sgns", "sgns", "pword2vec"),
    Comparison("sgns-gensim", "sgns", "gensim-sgns"),
    Comparison("lists", "lists", "gensim-lists", by_figure=True),
    Comparison("cbow", "cbow", "gensim-cbow"),
    Comparison("dsg", "dsg", "baseline"),
    Comparison("sssg", "sssg", "baseline"),
    Comparison("ssg", "ssg", "baseline"),
    Comparison("cwin", "cwin", "baseline"),
    Comparison("deterministic", "deterministic", "baseline"),
    Comparison("glove", "glove", "stanford-glove"),
    Comparison("counts", "counts", "stanford-counts"),
    Comparison("phrases", "phrases", "gensim-phrases"),
    Comparison("svd", "svd", "arpack"),
    Comparison("corpus2svd", "corpus2svd", "arpack"),
    Comparison("analogies", "analogies", "gensim-analogies"),
    Comparison("load", "load", "gensim-load"),
    Comparison("most-similar", "most-similar", "gensim-most-similar", by_figure=True),
    Comparison("nearest", "nearest", "gensim-most-similar", by_figure=True),
]
WORKLOADS = [comparison.workload for comparison in COMPARISONS]
