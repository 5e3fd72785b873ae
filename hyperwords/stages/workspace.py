"""A folder of artefacts under plain names, which is brought up to date as the Makefile does it.

Dates cannot show that a setting has changed, or that an older file has taken a corpus's place. So each artefact's
sidecar names the job that made it, and that of the encoded text says what its files held.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.source import corpus_files
from hyperwords.errors import InputError
from hyperwords.formats.artefact import SIDECAR, beside, reading
from hyperwords.methods.engine import Job, file_digest, identity, is_complete, job_name, jobs_left, keep, plan
from hyperwords.methods.records import METHODS
from hyperwords.methods.steps import COUNTS, PPMI, TEXT
from hyperwords.progress import log
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.pipeline import input_files


@dataclass(frozen=True)
class Workspace:
    corpus: Path
    folder: Path
    settings_for: Callable[[str], Settings]  # A preset may differ by method.
    runtime: Runtime
    resume: bool = False

    def has(self, method: str) -> bool:
        """Whether the method was ever built here, up to date or not."""
        return beside(self.folder / method, SIDECAR).exists()

    def check(self, method: str) -> None:
        settings = self.settings_for(method)
        METHODS[method].check(settings, self.runtime)
        for path in input_files(self.corpus, self.folder, settings):
            if not Path(path).is_file():
                raise InputError(path, "a pipe cannot be checked for changes; save the text in a file")

    def update(self, method: str) -> bool:
        """Run those of the method's steps that are stale, and say whether there were any."""
        settings, goal = self.settings_for(method), METHODS[method].step
        digest = self._update_text(settings)
        ppmi = plan(PPMI, self.settings_for("ppmi"), digest).chain()

        def place(job: Job) -> Path:
            """Methods share a step's files with PPMI, unless their settings for it differ."""
            name = job.step.name + ".npz" * (job.step == COUNTS)  # Binary counts are the faster.
            return self.folder / (name if job.step == goal or job in ppmi else f"{method}-{name}")

        jobs = jobs_left([plan(goal, settings, digest, self.runtime.device, place)])
        for job in jobs:
            log.info("%s: %s", job.out, job.settings.flags(job.step.settings))
            keep(job, partial(Corpus, self.folder / TEXT.name, runtime=self.runtime), self.runtime, self.resume)
        return bool(jobs)

    def _update_text(self, settings: Settings) -> str:
        """Return the digest of the tokens. From here on, only they count."""
        paths = list(map(Path, corpus_files(self.corpus)))
        files = [(os.path.relpath(path, self.corpus.parent), file_digest(path)) for path in paths]
        stem, name = self.folder / TEXT.name, job_name(TEXT, str(files), identity(TEXT, settings))
        if not is_complete(stem, name):
            log.info("%s: %s", stem, settings.flags(TEXT.settings))
            Corpus(self.corpus, settings, self.runtime).save(stem, job=name)
        with reading(stem) as sidecar:
            return sidecar["inputs_sha256"]
