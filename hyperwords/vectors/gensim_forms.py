"""Our scores and files in the forms that gensim's methods have, and what to say of the names that stay gensim's."""

from typing import Any

import numpy as np

from hyperwords.errors import UsageError
from hyperwords.evaluation.result import Scorable
from hyperwords.evaluation.similarity import evaluate_similarity
from hyperwords.evaluation.tasks import load_analogy_task, load_similarity_task
from hyperwords.formats.artefact import Origin, PathLike, writing_stream
from hyperwords.formats.vocabulary import read_token_counts, show_count
from hyperwords.model.provenance import Provenance
from hyperwords.settings import Runtime, Settings
from hyperwords.vectors.load_flags import Side

_RULES = {"most_similar": "add", "most_similar_cosmul": "mul", "3CosMul": "mul"}
_IN_A_COPY = (
    *("wmdistance", "similarity_unseen_docs", "sort_by_descending_frequency", "resize_vectors", "allocate_vecattrs"),
    *("next_index", "mapfile_path", "lifecycle_events", "add_lifecycle_event"),
    *("log_accuracy", "log_evaluate_word_pairs"),
)
_OF_HASHED_NGRAMS = (
    *("vectors_vocab", "vectors_ngrams", "vectors_vocab_lockf", "vectors_ngrams_lockf", "buckets_word"),
    *("adjust_vectors", "recalc_char_ngram_buckets", "init_post_load", "bucket", "compatible_hash"),
)
_RENAMED = {
    **{"vocab": "key_to_index, or get_vecattr for a count", "index2word": "index_to_key"},
    **{"index2entity": "index_to_key", "syn0": "vectors", "wv": "these vectors themselves"},
    **{"vectors_norm": "get_normed_vectors()", "syn0norm": "get_normed_vectors()", "words_closer_than": "closer_than"},
}
ABSENT = {
    **dict.fromkeys(_IN_A_COPY, "is gensim's own; to_gensim() gives a copy of these vectors that has it"),
    **dict.fromkeys(_OF_HASHED_NGRAMS, "is gensim's own, since our n-grams are not hashed; use gensim's FastText"),
    **dict.fromkeys(("min_n", "max_n"), "is here an attribute of the FastText, and not of its wv"),
    **{name: f"is an older name of gensim's; use {remedy}" for name, remedy in _RENAMED.items()},
}


def why_absent(owner: str, name: str) -> str:
    return f"{name} {ABSENT[name]}" if name in ABSENT else f"{owner!r} object has no attribute {name!r}"


def refuse(**unsupported: bool) -> None:
    for name in filter(unsupported.__getitem__, unsupported):
        raise UsageError(f"this value of {name} is not supported; leave it out, or use gensim with to_gensim()")


def require_count(attr: str) -> None:
    if attr != "count":
        raise KeyError(f"the only attribute is 'count', not {attr!r}; to_gensim() gives a copy that takes others")


def require_dense(is_dense: bool) -> None:
    if not is_dense:
        raise UsageError('PPMI is sparse, and this needs dense vectors; fit "svd" in its place')


def scoring(case_insensitive: bool, dummy4unknown: bool) -> Settings:
    return Settings(exact_case=not case_insensitive, oov="zero" if dummy4unknown else "skip")


def correlations(vectors: Scorable, pairs: PathLike, settings: Settings) -> tuple[Any, Any, float]:
    from scipy.stats import pearsonr, spearmanr

    result = evaluate_similarity(vectors, load_similarity_task(pairs, settings), settings)
    scores = result.gold[result.scored], result.predicted[result.scored]
    return pearsonr(*scores), spearmanr(*scores), 100 * float(np.mean(~result.covered))


def sections(
    vectors: Scorable, analogies: PathLike, settings: Settings, function: str
) -> tuple[float, list[dict[str, Any]]]:
    from hyperwords.evaluation.analogy import evaluate_analogies  # It brings in numba.

    if function not in _RULES:
        raise UsageError(f"similarity_function must be one of {', '.join(_RULES)}, not {function!r}")
    task, rule = load_analogy_task(analogies, settings), _RULES[function]
    result, asked = evaluate_analogies(vectors, task, settings), task.questions
    names = [*asked.section_names, "Total accuracy"]
    listed: list[dict[str, Any]] = [{"section": name, "correct": [], "incorrect": []} for name in names]
    for at in np.flatnonzero(result.scored).tolist():
        words = [*(asked.words[word] for word in asked.given[at]), asked.answer_lists[asked.answers[at]][0]]
        question = tuple(word if settings.exact_case else word.upper() for word in words)
        for section in (listed[asked.sections[at]], listed[-1]):
            section["correct" if result.right[rule][at] else "incorrect"].append(question)
    return result.score(rule), listed


def read_word2vec(
    path: PathLike, counts_path: PathLike | None, encoding: str, limit: int | None
) -> tuple[list[str], np.ndarray, np.ndarray | None]:
    from hyperwords.formats.vectors import read_vectors

    words, matrix = read_vectors(path, Runtime().threads, Settings(encoding=encoding).encoding, limit=limit)
    if not counts_path:
        return words, matrix, None
    counts = read_token_counts(counts_path)
    return words, matrix, np.array([counts.get(word, 0) for word in words])


def write_word2vec(path: PathLike, counts_path: PathLike | None, side: Side, format: str, made: Provenance) -> None:
    from hyperwords.formats.vectors import write_vectors

    rows = np.arange(len(side.tokens)) if side.counts is None else np.argsort(-side.counts, kind="stable")
    words = [side.tokens[row] for row in rows.tolist()]
    with writing_stream(path, Origin("export", "text", {"format": format})) as (stream, draft):
        made.record(draft)
        write_vectors(stream, words, side.values[rows], format, Runtime().threads)
    if counts_path and side.counts is not None:
        with writing_stream(counts_path, Origin("vocabulary", "text")) as (stream, _):
            counts = map(show_count, side.counts[rows].tolist())
            stream.write("".join(f"{word} {count}\n" for word, count in zip(words, counts, strict=True)).encode())
