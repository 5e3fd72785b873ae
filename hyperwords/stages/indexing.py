"""From a corpus in any form to its index."""

from hyperwords.corpus.corpus import CorpusSource, contents_of
from hyperwords.corpus.index import write_index, writing_index
from hyperwords.corpus.source import corpus_files
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.clashes import guarding_inputs
from hyperwords.progress import log
from hyperwords.settings import Runtime, Settings


def index(corpus: CorpusSource, out: PathLike, settings: Settings, runtime: Runtime | None = None) -> None:
    with guarding_inputs(), writing_index(out, [*corpus_files(corpus), *settings.files()]) as draft:
        contents = contents_of(corpus, settings, runtime or Runtime())
        write_index(draft, contents)
    documents = contents.documents
    log.info(
        "%s holds %s tokens in %s %ss", out, f"{len(contents.encoded.ids):,}", f"{len(documents):,}", documents.name
    )
    if contents.preparation.replaced:
        log.warning("%s.printed has the text as it was before --replace; if that hides names, do not share it", out)
