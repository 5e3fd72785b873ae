"""What an analysis was asked, and of which vectors, corpora and lists: all that is needed to repeat it.

It is plain data. A sidecar holds it as it is, and the foot of a page says it in words.
"""

import hashlib
import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from hyperwords import __version__
from hyperwords.formats.artefact import PathLike, digest_files
from hyperwords.formats.word_list import Words, word_files
from hyperwords.rendering.data import plain
from hyperwords.rendering.elements import Code, Command, Element, Inline, Table
from hyperwords.rendering.folders import without_folders
from hyperwords.settings import OPTIONS, RESOURCES, preset
from hyperwords.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from hyperwords.corpus.corpus import Corpus

_Value = TypeVar("_Value")
_SAMPLED_ROWS = 256
_DIGITS_SHOWN = 12

_MIKOLOV = (
    "Mikolov, T., Sutskever, I., Chen, K., Corrado, G. and Dean, J. (2013). Distributed representations of words and "
    "phrases and their compositionality. Advances in Neural Information Processing Systems 26."
)
LEVY = (
    "Levy, O., Goldberg, Y. and Dagan, I. (2015). Improving distributional similarity with lessons learned from word "
    "embeddings. Transactions of the Association for Computational Linguistics 3, 211–225."
)
_PENNINGTON = (
    "Pennington, J., Socher, R. and Manning, C. D. (2014). GloVe: Global vectors for word representation. "
    "Proceedings of EMNLP, 1532–1543."
)
_LING = (
    "Ling, W., Dyer, C., Black, A. W. and Trancoso, I. (2015). Two/too simple adaptations of word2vec for syntax "
    "problems. Proceedings of NAACL, 1299–1304."
)
_SONG = (
    "Song, Y., Shi, S., Li, J. and Zhang, H. (2018). Directional skip-gram: Explicitly distinguishing left and right "
    "context for word embeddings. Proceedings of NAACL, volume 2, 175–180."
)
# How a paper would name each method, and what it would cite
_METHODS = {
    "ppmi": ("positive pointwise mutual information (Levy, Goldberg and Dagan 2015)", LEVY),
    "svd": ("the SVD of positive pointwise mutual information (Levy, Goldberg and Dagan 2015)", LEVY),
    "sgns": ("skip-gram with negative sampling (Mikolov et al. 2013)", _MIKOLOV),
    "cbow": ("word2vec's continuous bag of words (Mikolov et al. 2013)", _MIKOLOV),
    "glove": ("GloVe (Pennington, Socher and Manning 2014)", _PENNINGTON),
    "ssg": ("structured skip-gram (Ling et al. 2015)", _LING),
    "cwin": ("the continuous window model (Ling et al. 2015)", _LING),
    "sssg": ("simplified structured skip-gram (Song et al. 2018)", _SONG),
    "dsg": ("directional skip-gram (Song et al. 2018)", _SONG),
    "blend": (
        "blending directional skip-gram (Song et al. 2018) and the SVD of positive pointwise mutual information "
        "(Levy, Goldberg and Dagan 2015)",
        _SONG,
        LEVY,
    ),
}


@dataclass(frozen=True)
class CorpusRecord:
    name: str
    documents: int
    unit: str  # What a document is called
    tokens: int
    preparation: dict[str, Any]
    tokens_sha256: str

    @classmethod
    def of(cls, corpus: "Corpus") -> Self:
        size = len(corpus.documents), corpus.documents.name, len(corpus.ids)
        return cls(corpus.name, *size, corpus.preparation.record(), corpus.digest)

    def size(self) -> str:
        return f"{self.documents:,} {self.unit}{'s' * (self.documents != 1)} and {self.tokens:,} tokens"

    def sentence(self) -> str:
        return f"The corpus was {_part_of(self.name, self.preparation)}, with {self.size()}."


@dataclass(frozen=True)
class VectorsRecord:
    name: str
    words: int
    dimensions: int | None  # None for PPMI
    method: str | None
    corpus: str | None
    borrows: bool  # Whether a word has a part of its vector from its other forms
    settings: dict[str, Any]
    load_flags: dict[str, Any]
    preparation: dict[str, Any]
    sample_sha256: str  # Of some rows from all over the matrix, since the whole may take longer than the analysis

    @classmethod
    def of(cls, vectors: WordVectors) -> Self:
        digest, made = hashlib.sha256(), vectors.provenance
        for row in np.unique(np.linspace(0, len(vectors) - 1, _SAMPLED_ROWS).astype(int)).tolist():
            digest.update(ascii(vectors.words[row]).encode() + vectors.take([row]).tobytes())
        size = len(vectors), vectors.dim if vectors.is_dense else None
        how = plain(made.settings), plain(vectors.load_flags), made.preparation.record()
        borrows = vectors.can_guess and vectors.load_flags.get("spelling") != 0
        return cls(str(vectors.name), *size, made.method, made.corpus, borrows, *how, digest.hexdigest())

    def size(self) -> str:
        return f"{self.words:,} words" + (f" in {self.dimensions:,} dimensions" if self.dimensions else "")

    def sentences(self) -> Iterator[str]:
        if not self.method:
            yield f"The word vectors, of {self.size()}, were read from {self.name}."
            return
        source = f" from {_part_of(self.corpus, self.preparation)}" if self.corpus else ""
        yield f"Word vectors for {self.size()} were built{source} by {_METHODS.get(self.method, [self.method])[0]}."
        if self.borrows:
            yield "Each word's vector was drawn towards those of its other forms."
        if (window := self.settings.get("win")) and (least := self.settings.get("thr")):
            yield f"A context was up to {window} words away. Words seen fewer than {least:,} times were left out."

    def flags(self) -> str:
        """Those of corpus2vectors that build the same: the method, and what differs from its defaults."""
        known = {name: value for name, value in self.preparation.items() if value is not None}
        defaults = preset("recommended", self.method if self.method in _METHODS else None)
        changed = {
            name: value for name, value in (known | self.settings).items() if value != getattr(defaults, name, value)
        }
        return f"--method {self.method} {_flags(changed)}".strip()


@dataclass
class Record:
    analysis: str = "analysis"
    command: list[str] = field(default_factory=list)  # The words of the command line, if there was one
    arguments: dict[str, Any] = field(default_factory=dict)  # With the defaults filled in
    vectors: list[VectorsRecord] = field(default_factory=list)
    corpora: list[CorpusRecord] = field(default_factory=list)
    word_lists: dict[str, list[str]] = field(default_factory=dict)  # Those that were read from files, by their paths
    files: list[PathLike] = field(default_factory=list)  # What it read, which no output may replace
    _stand_ins: dict[int, Any] = field(default_factory=dict)  # For the arguments that were opened, by their ids

    def add_vectors(self, argument: Any, vectors: WordVectors) -> None:
        self._stand_ins[id(argument)] = str(vectors.name)
        if (described := VectorsRecord.of(vectors)) not in self.vectors:
            self.vectors.append(described)

    def add_corpus(self, argument: Any, corpus: "Corpus") -> None:
        self._stand_ins[id(argument)] = corpus.name
        if (described := CorpusRecord.of(corpus)) not in self.corpora:
            self.corpora.append(described)

    def add_words(self, argument: Words, words: list[str]) -> None:
        self._stand_ins[id(argument)] = words
        for file in word_files(argument):
            self.word_lists[str(file)] = words
            self.files.append(file)

    def keep_arguments(self, arguments: Mapping[str, Any]) -> None:
        def described(value: Any) -> Any:
            if value is None or isinstance(value, str | int | float | np.generic | os.PathLike):
                return plain(value)
            if id(value) in self._stand_ins:
                return self._stand_ins[id(value)]
            if isinstance(value, list | tuple):
                return list(map(described, value))
            if isinstance(value, np.ndarray):
                return f"an array, with the SHA-256 {hashlib.sha256(value.tobytes()).hexdigest()}"
            return f"a {type(value).__name__}"

        self.arguments = {name: described(value) for name, value in arguments.items() if name not in RESOURCES}
        if isinstance(self.arguments.get("replace"), list):  # It may hide names.
            self.arguments["replace"] = "a list"

    def methods(self) -> str:
        """The sentences on the text and the vectors, with which a methods paragraph opens."""
        sentences = [each.sentence() for each in self.corpora]
        sentences += [_preparation_sentence(each.preparation) for each in self.corpora or self.vectors]
        sentences += [sentence for each in self.vectors for sentence in each.sentences()]
        # What holds for several models is said once, after the last of them.
        return " ".join(reversed(dict.fromkeys(filter(None, reversed(sentences)))))

    def works(self) -> list[str]:
        cited = [work for each in self.vectors for work in _METHODS.get(each.method or "", ())[1:]]
        return [*cited, f"hyperwords, version {__version__}. Software."]

    def elements(self) -> Iterator[Element]:
        """The foot of a page."""
        yield Command(shlex.join(self.shareable(self.command)) or self._python_call())
        rows: list[list[Inline]] = []
        for corpus in self.corpora:
            digest = corpus.tokens_sha256[:_DIGITS_SHOWN]
            rows.append(["Corpus", [Code(corpus.name), f": {corpus.size()} (checksum {digest})"]])
        for vectors in self.vectors:
            digest = vectors.sample_sha256[:_DIGITS_SHOWN]
            rows.append(["Vectors", [Code(vectors.name), f": {vectors.size()} (checksum {digest})"]])
            if vectors.method:
                rows.append(["Built with", Code(vectors.flags())])
            if flags := _flags(vectors.load_flags):
                rows.append(["Loaded with", Code(flags)])
        yield Table([], rows + [[Code(path), ", ".join(words)] for path, words in self.word_lists.items()])

    def sidecar(self) -> dict[str, Any]:
        """What an output's sidecar says beside the usual. Its `settings` are the analysis's arguments."""
        named = self._names()
        others = [path for name, path in _texts(self.arguments) if name != "replace" and path not in named]
        notes = {
            "command": shlex.join(self.shareable(self.command)) or None,
            "settings": self.arguments,
            "vectors": plain(self.vectors),
            "corpora": plain(self.corpora),
            "word_lists": self.word_lists,
            "files_sha256": {path: digest_files([path]) for path in others if os.path.isfile(path)},  # noqa: PTH113
        }
        return self.shareable(notes)

    def shareable(self, value: _Value) -> _Value:
        """The same, with no folder of this machine in it."""
        return self.sharing()(value)

    def sharing(self) -> Callable[[Any], Any]:
        """`shareable`, for many values."""
        return without_folders([*self.command, *(text for _, text in _texts(self.arguments)), *self._names()])

    def _names(self) -> list[str]:
        return [*(each.name for each in self.vectors), *(each.name for each in self.corpora), *self.word_lists]

    def _python_call(self) -> str:
        given = (f"{name}={value!r}" for name, value in self.shareable(self.arguments).items() if value is not None)
        return f"hyperwords.analysis.{self.analysis}({', '.join(given)})"


def _texts(arguments: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The strings among the arguments, any of which may be a path, each with its argument's name."""
    for name, value in arguments.items():
        yield from ((name, each) for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))


def _flags(settings: Mapping[str, Any]) -> str:
    words: list[str] = []
    for name, value in settings.items():
        option = OPTIONS[name]
        words += [option.flag.replace("--", "--no-")] if value is False else option.words(value)
    return shlex.join(words)


def _part_of(corpus: str, preparation: Mapping[str, Any]) -> str:
    where = preparation["where"]
    return f"the part of {corpus} where {where.replace(' && ', ' and ')}" if where else corpus


def _preparation_sentence(preparation: Mapping[str, Any]) -> str:
    steps = {
        "put in lower case": preparation["clean"] and not preparation["keep_case"],
        "reduced to ASCII letters": preparation["ascii"],
        "split into words, without its punctuation": preparation["clean"],
    }
    done = [step for step, was_taken in steps.items() if was_taken]
    sentences = [f"The text was {' and '.join(done)}."] if done else []
    sentences += ["Some spellings were replaced from a list."] if preparation["replaced"] else []
    sentences += ["Set phrases were joined, so that each counts as one word."] if preparation["joined"] else []
    return " ".join(sentences)
