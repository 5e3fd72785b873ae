"""A trainer's speed, as Song's Figure 1 has it: words of the corpus a second, while it trains."""

from dataclasses import replace

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.samples import sample_lines
from hyperwords.formats.artefact import Origin, writing
from hyperwords.methods.engine import Job, fit_corpus
from hyperwords.progress import stopwatch
from hyperwords.settings import Runtime

_WARM_UP_TOKENS = 20_000


def time_training(job: Job, corpus: Corpus, runtime: Runtime) -> None:
    """Reading the text and compiling the kernels are left out."""
    with writing(job.out, Origin("sweep", "timing")) as draft:
        little = sample_lines(corpus, _WARM_UP_TOKENS, 1, runtime)
        fit_corpus(job.method, little, replace(job.settings, thr=1, sub=0, epochs=1), runtime)
        with stopwatch("training") as seconds:
            fit_corpus(job.method, corpus, job.settings, runtime)
        draft.notes["speed"] = {
            "words_per_second": len(corpus.ids) * job.settings.epochs / sum(seconds),
            "seconds": sum(seconds),
            "threads": runtime.threads,
            "device": runtime.device,
        }
