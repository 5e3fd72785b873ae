"""From a corpus to a list of its word-context pairs."""

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.source import corpus_files
from hyperwords.corpus.tokens import TokenList
from hyperwords.corpus.windows import Windows
from hyperwords.counting.engine import band_size
from hyperwords.counting.pair_lines import PAIRS, LineFormat
from hyperwords.counting.window_source import weight_decimals
from hyperwords.formats.artefact import Origin, PathLike, writing_stream
from hyperwords.formats.decimals import to_units
from hyperwords.model.provenance import Provenance
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress
from hyperwords.settings import SOURCE, WINDOW, Runtime, Settings


def corpus2pairs(
    corpus: PathLike | Corpus, out: PathLike | None, settings: Settings, runtime: Runtime | None = None
) -> None:
    """Write a line for each pair, in the order of the text. With no `out`, they go to standard output."""
    runtime = runtime or Runtime()
    inputs = [*corpus_files(corpus), *settings.files()]
    origin = Origin("corpus2pairs", "text", settings.values((*WINDOW, *SOURCE)), inputs)
    with writing_stream(out, origin) as (stream, draft):
        windows = Windows(Corpus(corpus, settings, runtime, tokenized=True, quotable=False), settings)
        draft.digest = windows.corpus.digest
        if draft.stem.name:  # Nothing is written beside standard output or a device.
            Provenance.of(windows.corpus).after(None, **settings.values(WINDOW)).save(draft)
        words, decimals = TokenList.of(windows.words), weight_decimals(windows)
        contexts = TokenList.of(windows.positional_names()) if settings.pos else words
        line_format = LineFormat(PAIRS, words, contexts, decimals)

        def as_text(span: range) -> tuple[int, memoryview]:
            word, context, offset, _, weight = windows.pairs(span)
            if settings.pos:
                context = windows.positional_ids(context, offset).astype(word.dtype)
            return len(span), line_format.lines(word, context, None if weight is None else to_units(weight, decimals))

        spans, written = windows.spans(band_size(runtime) // len(windows.offsets) + 1), 0
        with progress("listing pairs", len(windows.corpus.ids), "tokens") as advance:
            for tokens, text in ordered_map(as_text, spans, runtime.threads):
                written += len(text)
                stream.write(text)
                advance(tokens)
        if not written:
            raise windows.no_pairs()
