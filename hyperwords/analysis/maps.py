"""A map of some words in two dimensions, by t-SNE (van der Maaten & Hinton 2008), that says how true it is."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import zip_longest
from typing import Annotated, Any

import numpy as np
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from hyperwords.analysis.arguments import Count, Seed, analysis, open_vectors, open_words
from hyperwords.analysis.figures.canvas import COLOURS, WIDTH, colour, few, require_extra
from hyperwords.analysis.figures.estimates import wrapped
from hyperwords.analysis.figures.labels import Label, fix_layout, frame_labels, place_labels
from hyperwords.analysis.neighbours import top_neighbours
from hyperwords.analysis.result import Result
from hyperwords.analysis.word_lists import Found, candidates, count_of, find, left_out
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.arrays import unit_rows
from hyperwords.formats.word_list import Words
from hyperwords.options import Whole
from hyperwords.progress import log
from hyperwords.rendering.elements import Element, Paragraph, Table, Widget
from hyperwords.vectors.word_vectors import VectorsLike, WordVectors

VAN_DER_MAATEN = (
    "van der Maaten, L. and Hinton, G. (2008). Visualizing data using t-SNE. Journal of Machine Learning Research 9, "
    "2579–2605."
)
FEWEST_WORDS, MOST_WORDS = 3, 5_000
# A page holds the neighbours of so many words, in about 2 MB. PPMI's take long to find, so its page has MOST_WORDS.
MOST_SEARCHED = 20_000

_NEIGHBOURS = 10
_NEAREST_MAPPED = 3
_FORMS_OF_A_WORD = 3  # Seldom more of them are among another word's neighbours.
_COMMON_WORDS = 3_000  # Function words are looked for among these.
_WORDS_THAT_TELL = 20  # A text is English if so many of its commonest words are mostly English function words.
# Corrections to scikit-learn's list
_NOT_FUNCTION_WORDS = (
    "amount bill bottom call cry describe detail empty fill find fire front full interest mill move name part serious "
    "show side sincere system thick thin top"
)
_ALSO_FUNCTION_WORDS = "did does doing hath having just ought s shall thee thou thy till unto whilst ye"


@dataclass(frozen=True)
class MappedWord:
    word: str
    x: float
    y: float
    cluster: int  # From 1, the largest first
    count: int | None
    kept: float  # The share of its nearest mapped words that are also its nearest on the map
    neighbours: list[str]  # On the map or not, and none of its own forms
    forms: list[str]


@dataclass(frozen=True)
class WordMap(Result):
    words: list[MappedWord]
    clusters: list[list[str]]  # The words of each, the most central first and their rarer forms last
    kept: float  # The mean of the words' own
    listed: list[str]  # The words that the map was grown around, if it was
    missing: list[str]
    choice: str  # A sentence that says how the words were chosen
    _nearest: np.ndarray = field(repr=False, compare=False)  # Each word's true neighbours, by their places in `words`
    _vectors: WordVectors = field(repr=False, compare=False)
    _searched: np.ndarray = field(repr=False, compare=False)  # The rows that a page can find, the mapped ones first
    _min_count: int = 0

    @property
    def compared(self) -> int:
        """How many neighbours of each word `kept` is a share of."""
        return self._nearest.shape[1]

    def verdict(self, kept: float | None = None) -> str:
        nearest = f"{self.compared} nearest neighbours" if self.compared > 1 else "nearest neighbour"
        share, count = self.kept if kept is None else kept, len(self.words)
        chance = f"by chance, {self.compared / (count - 1):.0%}"
        return f"The map keeps {share:.0%} of each word's {nearest} among these {count:,} ({chance})."

    def title(self) -> str:
        return f"A map of the words around {few(self.listed)}" if self.listed else f"A map of {len(self.words):,} words"

    def rows(self) -> list[MappedWord]:
        return self.words

    def as_json(self) -> list[MappedWord]:
        return self.words

    def elements(self) -> Iterator[Element]:
        yield Paragraph(self.choice)
        rows = [[str(at), f"{len(words):,}", " ".join(words[:8])] for at, words in enumerate(self.clusters, 1)]
        yield Table(["cluster", "words", "the most central"], rows, ">>")
        yield Paragraph(self.verdict())
        yield from left_out(self.missing)

    def methods(self) -> str:
        asked = f" Those asked for were {', '.join(self.listed)}." if self.listed else ""
        return (
            f"{self.choice}{asked} The words were laid out in two dimensions by t-SNE (van der Maaten and Hinton 2008) "
            f"on the cosine distances between them, with a perplexity of {_perplexity(len(self.words)):g}. The "
            f"colours are {len(self.clusters)} clusters that k-means found in the vectors themselves. {self.verdict()}"
        )

    def works(self) -> list[str]:
        return [VAN_DER_MAATEN]

    def draw(self, figure: Any) -> None:
        width = np.clip(WIDTH * np.sqrt(len(self.words) / 150), WIDTH, 4 * WIDTH)
        figure.set_size_inches(width, 0.7 * width + 1.4)
        axes = figure.subplots()
        labels = [
            Label(each.word, each.x, each.y, colour(each.cluster - 1), each.word in self.listed) for each in self.words
        ]
        frame_labels(axes, labels)

        def caption(kept: float | None = None) -> None:
            text = f"{self.choice} Words that are close together are used alike.\n{self.verdict(kept)}"
            axes.set_xlabel(wrapped(text, 105), size=8)

        caption()
        keys = [axes.scatter([], [], 14, colour(at)) for at in range(len(self.clusters))]
        figure.legend(keys, map(few, self.clusters), loc="outside lower center", ncols=2, fontsize=8)
        fix_layout(figure)
        # Words move to make room for each other, and the figure must vouch for what it shows.
        kept = float(np.mean(_kept(self._nearest, place_labels(axes, labels, size=7.5))))
        caption(kept)
        log.info("with the words moved apart, the figure keeps %.0f%% of their neighbours", 100 * kept)

    def page_figure(self) -> list[Element]:
        """A map to move about in, with a search. It knows each word by its place in `words`."""
        vectors, rows, asked = self._vectors, self._searched, set(self.listed)
        neighbours, forms = _neighbours_and_forms(vectors, rows, rows, _NEIGHBOURS)
        mapped = rows[: len(self.words)]
        beside = top_neighbours(vectors, rows[len(mapped) :], mapped, min(_NEAREST_MAPPED, len(mapped) - 1)).places
        data = {
            "words": [vectors.words[row] for row in rows.tolist()],
            "counts": None if vectors.counts is None else [count_of(vectors, row) for row in rows.tolist()],
            "places": [
                {"x": round(each.x, 3), "y": round(each.y, 3), "cluster": each.cluster, "asked": each.word in asked}
                for each in self.words
            ],
            "neighbours": neighbours,
            "forms": forms,
            "beside": [[]] * len(mapped) + beside.tolist(),
            "clusters": list(map(few, self.clusters)),
            "colours": COLOURS,
            "absent": self._why_absent(),
        }
        folder = files("hyperwords.analysis.figures")
        markup, style, script = (
            folder.joinpath(f"wordmap.{each}").read_text("utf-8") for each in ("html", "css", "js")
        )
        return [Widget(markup, style, script, data)]

    def _why_absent(self) -> str:
        """The end of a sentence about a word that the page's search does not find."""
        if len(self._searched) == self._vectors.known.sum():
            least = self._vectors.provenance.settings.get("thr") or 1
            why = (
                f"occurs fewer than {least:,} times in the corpus, or not at all" if least > 1 else "is not among them"
            )
            return f"has no vector. The model knows {len(self._searched):,} words, and this one {why}."
        is_cut = len(self._searched) < len(candidates(self._vectors, self._min_count))
        held = "most frequent words" if is_cut else f"words that were seen {self._min_count:,} times or more"
        return f"is too rare for this page, or not in the corpus. The page has the {len(self._searched):,} {held}."


@analysis
def wordmap(
    vectors: VectorsLike,
    words: Words | None = None,
    *,
    around: Annotated[int, Whole(0, MOST_WORDS)] = 0,
    top: Annotated[int, Whole(FEWEST_WORDS, MOST_WORDS)] = 150,
    function_words: bool = False,
    clusters: Annotated[int, Whole(1, len(COLOURS))] | None = None,
    min_count: Count = 0,
    seed: Seed = 1,
    cpu: int | None = None,
) -> WordMap:
    """Map the `words` with the nearest `around` each of them, or else the `top` most frequent content words.

    The layout runs on one thread, whatever `cpu` is, so that a seed gives one map.
    """
    require_extra("sklearn", "a map")
    vectors = open_vectors(vectors)
    pool = candidates(vectors, min_count)
    if len(pool) < FEWEST_WORDS:
        raise InputError(vectors.name, f"only {len(pool)} words are left to map; lower --min-count")
    pool = pool if vectors.counts is None else pool[np.argsort(-vectors.counts[pool], kind="stable")]
    if words is None:
        asked, (rows, choice) = Found([], pool[:0], []), _commonest(vectors, pool, top, function_words)
    else:
        what, at_least = ("a map", 1) if around else ("a map without --around", FEWEST_WORDS)
        asked = find(vectors, open_words(words), what, at_least)
        rows, choice = _around(vectors, asked, pool, around, min_count)
    if not FEWEST_WORDS <= len(rows) <= MOST_WORDS:
        raise UsageError(f"a map takes {FEWEST_WORDS} to {MOST_WORDS:,} words; change the list, --around or --top")

    places = _lay_out(vectors, rows, seed)
    labels, centrality = _cluster(vectors, rows, clusters or min(8, round(np.sqrt(len(rows) / 2))), seed)
    nearest = top_neighbours(vectors, rows, rows, min(_NEIGHBOURS, max(1, len(rows) // 5))).places
    kept = _kept(nearest, places)
    searched = np.append(rows, pool[~np.isin(pool, rows)])[: MOST_SEARCHED if vectors.is_dense else MOST_WORDS]
    names = [vectors.words[row] for row in searched.tolist()]
    neighbours, forms = _neighbours_and_forms(vectors, rows, searched, _NEIGHBOURS)
    mapped = [
        MappedWord(
            names[at],
            x=float(places[at, 0]),
            y=float(places[at, 1]),
            cluster=int(labels[at]) + 1,
            count=count_of(vectors, row),
            kept=kept[at],
            neighbours=[names[each] for each in neighbours[at]],
            forms=[names[each] for each in forms[at]],
        )
        for at, row in enumerate(rows.tolist())
    ]
    members = [rows[centrality[labels[centrality] == label]].tolist() for label in range(labels.max() + 1)]
    # A cluster is known by its first words, which should not be one word thrice.
    ordered = (first + own for first, own in zip(_commonest_forms(vectors, members), members, strict=True))
    groups = [[vectors.words[row] for row in dict.fromkeys(own)] for own in ordered]
    listed = asked.words if around else []
    return WordMap(
        mapped, groups, float(np.mean(kept)), listed, asked.missing, choice, nearest, vectors, searched, min_count
    )


def _commonest(vectors: WordVectors, pool: np.ndarray, top: int, function_words: bool) -> tuple[np.ndarray, str]:
    """The rows to map, and a sentence that says how they were chosen."""
    content = pool if function_words else _content_words(vectors, pool[: _COMMON_WORDS + 2 * MOST_WORDS])
    rows = (content if len(content) >= FEWEST_WORDS else pool)[:top]
    which = f"{len(rows):,} most frequent" if vectors.counts is not None else f"first {len(rows):,}"
    if np.array_equal(rows, pool[: len(rows)]):
        return rows, f"The map has the model's {which} words."
    examples = " and ".join(f"“{vectors.words[row]}”" for row in pool[~np.isin(pool, rows)][:2].tolist())
    others = f"Numbers, and very common words such as {examples}, are left out."
    return rows, f"The map has the model's {which} content words. {others}"


def _content_words(vectors: WordVectors, ranked: np.ndarray) -> np.ndarray:
    """English has a list of its function words. Those of other languages are told by their vectors."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    english = ENGLISH_STOP_WORDS.difference(_NOT_FUNCTION_WORDS.split()).union(_ALSO_FUNCTION_WORDS.split())
    words = [str(vectors.words[row]).lower() for row in ranked.tolist()]
    is_function = np.array([word.removesuffix("n't").partition("'")[0] in english for word in words])
    if is_function[:_WORDS_THAT_TELL].mean() < 2 / 3:
        is_function[:] = False
        is_function[:_COMMON_WORDS] = _are_function_words(vectors, ranked[:_COMMON_WORDS])
    return ranked[~is_function & [any(map(str.isalpha, word)) for word in words]]


def _are_function_words(vectors: WordVectors, common: np.ndarray) -> np.ndarray:
    """A function word is very frequent, and so are the words that are nearest to it."""
    if vectors.is_dense:
        directions = unit_rows(vectors.take(common))
        directions = unit_rows(directions - directions.mean(axis=0))
        cosines = directions @ directions.T
    else:
        cosines = vectors.cosines(common, common)
    count = min(2 * _NEIGHBOURS, len(common) - 1)
    nearest = np.argpartition(-cosines, count, axis=1)[:, : count + 1]
    # A geometric mean of ranks, in which the word's own counts for a third
    ranks = np.exp(np.log(np.arange(len(common)) + 1) / 3 + np.log(nearest + 1).mean(axis=1) * 2 / 3)
    return ranks <= len(common) / 10


def _around(
    vectors: WordVectors, asked: Found, pool: np.ndarray, around: int, min_count: int
) -> tuple[np.ndarray, str]:
    """The rows to map, and a sentence that says how they were chosen."""
    if not around or len(asked.rows) > MOST_WORDS:
        return asked.rows, f"The map has the {len(asked.rows):,} words that were asked for."
    neighbours, _ = _neighbours_and_forms(vectors, asked.rows, pool, _FORMS_OF_A_WORD * around)
    neighbours = [own[:around] for own in _commonest_forms(vectors, [pool[own].tolist() for own in neighbours])]
    by_nearness = (row for nth in zip_longest(*neighbours) for row in nth if row is not None)
    among = f" among those seen {min_count:,} times or more" if min_count else ""
    choice = (
        f"The map has the words that were asked for, in bold, and the {around:,} words "
        f"nearest to each{among}. Rarer forms of the same words are left out, where they are known."
    )
    return np.array(list(dict.fromkeys([*asked.rows.tolist(), *by_nearness]))), choice


def _neighbours_and_forms(
    vectors: WordVectors, rows: np.ndarray, among: np.ndarray, count: int
) -> tuple[list[list[int]], list[list[int]]]:
    """For each row its nearest other words, and its own forms, as places `among` some rows."""
    place_of = {vectors.words[row]: at for at, row in enumerate(among.tolist())}
    all_forms = vectors.forms([vectors.words[row] for row in rows.tolist()])
    forms = [[place_of[word] for word in own if word in place_of] for own in all_forms]
    nearest = top_neighbours(vectors, rows, among, min(count + max(map(len, forms)), len(among) - 1)).places.tolist()
    return [[at for at in near if at not in own][:count] for near, own in zip(nearest, forms, strict=True)], forms


def _commonest_forms(vectors: WordVectors, lists: list[list[int]]) -> list[list[int]]:
    """Each list of rows, without those of which it has a more frequent form."""
    rows = sorted({row for own in lists for row in own})
    rank = {row: (-(count_of(vectors, row) or 0), row) for row in rows}
    commoner = {
        row: {form for form in map(vectors.index.get, forms) if form in rank and rank[form] < rank[row]}
        for row, forms in zip(rows, vectors.forms([vectors.words[row] for row in rows]), strict=True)
    }
    return [[row for row in own if commoner[row].isdisjoint(listed)] for own in lists for listed in [set(own)]]


def _perplexity(words: int) -> float:
    return min(20, words / 4 + 0.5)


def _lay_out(vectors: WordVectors, rows: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.manifold import TSNE

    init = "pca" if vectors.is_dense and vectors.dim > 1 else "random"
    layout = TSNE(perplexity=_perplexity(len(rows)), metric="cosine", init=init, random_state=seed % 2**32)
    with threadpool_limits(1):  # A seed then gives one map, and no thread spins in wait for a busy core.
        return layout.fit_transform(vectors.unit[rows])


def _cluster(vectors: WordVectors, rows: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each word's cluster, and the words from the most central on. Both are of the vectors, not of the map."""
    from sklearn.cluster import KMeans

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # Equal vectors may leave a cluster empty.
        distances = KMeans(min(count, len(rows)), n_init=4, random_state=seed % 2**32).fit_transform(vectors.unit[rows])
    labels = distances.argmin(axis=1)
    by_size = np.argsort(-np.bincount(labels), kind="stable")
    return np.argsort(by_size)[labels], np.argsort(distances.min(axis=1), kind="stable")


def _kept(true_neighbours: np.ndarray, places: np.ndarray) -> list[float]:
    """For each word, the share of its true neighbours that are its nearest on the map. One with no place keeps none."""
    count, drawn = true_neighbours.shape[1], np.flatnonzero(~np.isnan(places[:, 0]))
    nearest = KDTree(places[drawn]).query(places[drawn], count + 1)[1]  # One more, for the word itself
    on_map = dict(zip(drawn, drawn.take(nearest, mode="clip"), strict=True))
    return [len(set(true).intersection(on_map.get(at, ()))) / count for at, true in enumerate(true_neighbours)]
