"""A trainer's speed, as Song's Figure 1 has it: words of the corpus a second, while it trains."""

import tempfile
from dataclasses import replace
from pathlib import Path

from hyperwords.corpus.encoded import EncodedCorpus
from hyperwords.corpus.samples import sample_lines
from hyperwords.experiments.plan import Step
from hyperwords.formats.artefact import Origin, writing
from hyperwords.progress import stopwatch
from hyperwords.settings import Runtime
from hyperwords.stages.training import train

_WARM_UP_TOKENS = 20_000


def time_training(step: Step, corpus: EncodedCorpus, runtime: Runtime) -> None:
    """Reading the text, compiling the kernels and saving the vectors are left out."""
    with writing(step.out, Origin("sweep", "timing")) as draft, tempfile.TemporaryDirectory(dir=runtime.tmp) as scratch:
        vectors, little = Path(scratch, "vectors"), sample_lines(corpus, _WARM_UP_TOKENS, 1, runtime)
        train(step.method, little, vectors, replace(step.settings, thr=1, sub=0, epochs=1), runtime)
        with stopwatch("training") as seconds:
            train(step.method, corpus, vectors, step.settings, runtime)
        draft.notes["speed"] = {
            "words_per_second": len(corpus.ids) * step.settings.epochs / sum(seconds),
            "seconds": sum(seconds),
            "threads": runtime.threads,
            "device": runtime.device,
        }
