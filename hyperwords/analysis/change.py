"""`drift`: which words changed between periods or communities. It reads what was asked, and chooses the method."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Unpack

from hyperwords.analysis import change_in_mentions, change_in_spaces
from hyperwords.analysis.arguments import Count, Positive, analysis, open_corpus, open_vectors, open_words
from hyperwords.analysis.change_in_spaces import SpaceMeasure
from hyperwords.analysis.mentions import Query
from hyperwords.analysis.periods import Periods, period_names
from hyperwords.analysis.word_change import Drift
from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.corpus.groups import MOST_GROUPS
from hyperwords.corpus.preparation import check_comparable
from hyperwords.corpus.samples import read_together
from hyperwords.corpus.source import corpus_files
from hyperwords.errors import UsageError
from hyperwords.formats.word_list import Words
from hyperwords.keywords import FitKeywords
from hyperwords.methods.engine import build_vectors
from hyperwords.methods.fit import fit_settings
from hyperwords.methods.records import method_named
from hyperwords.options import Choice, Whole
from hyperwords.progress import log
from hyperwords.settings import OPTIONS, READING, RESOURCES, Runtime, Settings, split_runtime
from hyperwords.vectors.word_vectors import VectorsLike, WordVectors

_MIN_COUNT = 20
_WORDS_FOR_A_DIMENSION = 2  # With one, a rotation can fit any two spaces to each other.
_TWO_PERIODS = "a change needs two periods or more; name another, or divide a corpus with --corpora and --by"


@analysis
def drift(
    periods: Sequence[VectorsLike] | Sequence[CorpusSource] | Mapping[str, Any] | CorpusSource,
    *,
    corpora: bool = False,
    by: str | None = None,
    words: Words | None = None,
    top: Positive = 20,
    method: str | None = None,
    vectors: VectorsLike | None = None,
    measure: Annotated[str, Choice("mentions", "cosine", "neighbours")] | None = None,
    neighbours: Positive | None = None,
    min_count: Count | None = None,
    restrict: Positive | None = None,
    unit: str | None = None,
    shuffles: Annotated[int, Whole(0, 9_999)] | None = None,
    table: bool = True,
    preset: str = "recommended",
    **flags: Unpack[FitKeywords],
) -> Drift:
    """The words that changed most, or the `words` that are named.

    `periods` is a list with one item for each, or a dict of them by their names. They are vectors, or with `corpora`
    texts; a `Corpus` needs no such keyword. With `by`, they are the groups of one corpus.

    Of texts, one model is built by `method`, unless `vectors` are given, and each word's mentions are compared. The
    measures `cosine` and `neighbours` build a space for each period instead. The other keywords are those of `fit`.
    """
    names, items = _listed(periods, by)
    asked = [] if words is None else open_words(words)
    if neighbours and measure != "neighbours":
        raise UsageError("--neighbours belongs to --measure neighbours; add that, or drop it")
    if not (corpora or by or any(isinstance(item, Corpus) for item in items)):
        given = {"method": method, "vectors": vectors, "unit": unit, "shuffles": shuffles} | dict(flags)
        _refuse(given, RESOURCES, "without --corpora")
        if measure == "mentions":
            raise UsageError("--measure mentions needs the texts; name them, and add --corpora")
        spaces = list(map(open_vectors, items))
        check_comparable({space.name: space.preparation for space in spaces})
        names = names or period_names([space.name for space in spaces])
        chosen = SpaceMeasure(measure or "cosine", neighbours, min_count or 0, restrict)
        return replace(change_in_spaces.compare_spaces(spaces, names, chosen, asked, top), as_table=table)

    measure = measure or ("mentions" if not method or method_named(method).is_dense else "cosine")
    record = method_named(method or ("blend" if measure == "mentions" else "svd"))
    min_count = _MIN_COUNT if min_count is None else min_count
    if measure == "mentions" and not record.is_dense:
        raise UsageError("--measure mentions needs dense vectors, and PPMI is sparse; drop one of them")
    if measure == "mentions" and 0 < (shuffles or 0) < change_in_mentions.FEWEST_SHUFFLES:
        raise UsageError(f"fewer than {change_in_mentions.FEWEST_SHUFFLES} shuffles can flag no word; raise --shuffles")
    if vectors is None:
        usual = {"dim": change_in_mentions.DIMENSIONS} if measure == "mentions" and not flags.get("init") else {}
        space, (settings, runtime) = None, fit_settings(record.name, preset, usual | dict(flags))
    else:
        kept = (*READING, *RESOURCES, "seed")
        _refuse(
            {"method": method, "measure": None if measure == "mentions" else measure} | flags, kept, "with --vectors"
        )
        space = open_vectors(vectors)
        settings, runtime = _reading_for(space, items[0], dict(flags))
    texts = list(map(open_corpus, read_together(items, settings, runtime)))
    check_comparable({text.name: text.preparation for text in texts})
    divided = Periods(texts, names or period_names([text.name for text in texts]), by, unit)

    def build(corpus: Corpus) -> WordVectors:
        return build_vectors(record.name, corpus, settings, runtime)

    if measure == "mentions":
        shuffles = change_in_mentions.SHUFFLES if shuffles is None else shuffles
        queries = Query.each(divided.corpus, asked) if asked else []  # A misspelt word is an error before the build.
        space = open_vectors(build(divided.corpus)) if space is None else space
        found = change_in_mentions.compare_mentions(
            space, divided, queries, top, min_count, restrict, shuffles, settings.seed
        )
    else:
        shuffles = change_in_spaces.SHUFFLES if shuffles is None else shuffles
        if by:
            needed = _WORDS_FOR_A_DIMENSION * settings.dim if record.is_dense else 0
            change_in_spaces.leave_out_small(divided, needed, max(min_count, settings.thr))
        chosen = SpaceMeasure(measure, neighbours, min_count, restrict)
        found = change_in_spaces.build_and_compare(build, divided, chosen, asked, top, shuffles, settings.seed)
    if found.too_few:
        log.warning("no word can be flagged: %s", found.too_few)
    if shuffles:
        found = replace(found, unit=divided.units.name, units=divided.unit_count, notes=divided.notes())
    return replace(found, by=by, ordered=divided.ordered)


def _listed(periods: Any, by: str | None) -> tuple[list[str], list[Any]]:
    """Their names, where they have any, and an item for each."""
    if isinstance(periods, Mapping) and not by:
        names, items = list(map(str, periods)), list(periods.values())
    elif isinstance(periods, list | tuple) and not (by and periods and isinstance(periods[0], Mapping)):
        names, items = [], list(periods)
    else:
        names, items = [], [periods]
    if len(items) < (1 if by else 2):
        raise UsageError(_TWO_PERIODS)
    if len(items) > MOST_GROUPS and not by:
        raise UsageError(f"there are {len(items):,} periods, and the limit is {MOST_GROUPS}; put them in fewer folders")
    return names, items


def _refuse(given: Mapping[str, Any], allowed: Sequence[str], reason: str) -> None:
    for name in (name for name, value in given.items() if value is not None and name not in allowed):
        raise UsageError(f"{OPTIONS[name].flag if name in OPTIONS else f'--{name}'} does not apply {reason}; drop it")


def _reading_for(vectors: WordVectors, source: CorpusSource, flags: dict[str, Any]) -> tuple[Settings, Runtime]:
    """Settings that spell the words as in the text of the vectors."""
    given, runtime = split_runtime(flags)
    is_as_written = not isinstance(source, Corpus) and given.get("clean", True)
    inherited = vectors.preparation.spelling_settings(corpus_files(source)) if is_as_written else {}
    return Settings(**inherited | given), runtime
