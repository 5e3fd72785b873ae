"""What `make eval` prints: one table of scores with their coverage, and the neighbours of some words."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from hyperwords.errors import HyperwordsError, InputError
from hyperwords.evaluation.scores import evaluate
from hyperwords.evaluation.tasks import AnyTask
from hyperwords.methods.loading import load_vectors
from hyperwords.methods.records import METHODS
from hyperwords.progress import log
from hyperwords.rendering.elements import Element, Paragraph, Table, show
from hyperwords.rendering.text import text_lines
from hyperwords.settings import Runtime, Settings
from hyperwords.vectors.word_vectors import WordVectors

_NEIGHBOURS = 6
_NO_SCORE = "n/a"


def print_scores(
    folder: Path, methods: Mapping[str, Settings], tasks: Sequence[AnyTask], words: Sequence[str], runtime: Runtime
) -> None:
    scores: list[list[str]] = []
    neighbours: dict[str, list[list[str]]] = {word: [] for word in words}
    for method, settings in methods.items():
        log.info("scoring %s: %s", folder / method, settings.flags(METHODS[method].load_flags))
        vectors = load_vectors(method, folder / method, settings, runtime)
        scores.append([method, *(_cell(vectors, task, settings, runtime) for task in tasks)])
        for word in words:
            neighbours[word].append([method, ", ".join(other for other, _ in vectors.nearest(word, _NEIGHBOURS))])
    if all(cell == _NO_SCORE for row in scores for cell in row[1:]):
        raise HyperwordsError("no test set could be scored; name sets that suit the corpus in WS and ANALOGY")

    unknown = "are left out" if settings.oov == "skip" else "count as wrong (OOV=skip leaves them out)"
    if settings.oov == "guess":
        unknown = "are not covered, but are guessed from spelling"
    measures = "Spearman's rho, or accuracy by 3CosAdd/3CosMul, and (coverage)."
    elements: list[Element] = [
        Paragraph(f"{measures} Items with an unknown word {unknown}."),
        Table(["method", *(Path(task.name).name for task in tasks)], scores),
        *(Table([], rows, title=f"Nearest to {word}:") for word, rows in neighbours.items()),
    ]
    print("", *text_lines(elements), sep="\n")


def _cell(vectors: WordVectors, task: AnyTask, settings: Settings, runtime: Runtime) -> str:
    try:
        result = evaluate(vectors, task, settings, runtime)
    except InputError as error:  # A small corpus may cover none of one set, and enough of the others.
        log.warning("%s", error)
        return _NO_SCORE
    return f"{'/'.join(show(result.score(metric)) for metric in result.measures())} ({result.covered.mean():.0%})"
