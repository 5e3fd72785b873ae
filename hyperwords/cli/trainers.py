"""What the commands that are named after a window model share."""

from hyperwords.cli.call import Call
from hyperwords.methods.records import METHODS
from hyperwords.settings import CLEANING, RESOURCES

WINDOW_TRAINER = (*METHODS["sgns"].step.depends_on(), *RESOURCES, "device")


def train_on_corpus(call: Call) -> None:
    from hyperwords.corpus.preparation import prepared_by_clean_corpus
    from hyperwords.corpus.source import corpus_files
    from hyperwords.stages.training import train

    METHODS[call.name].check(call.settings(shown=()), call.runtime)  # Before the corpus is so much as listed.
    # The papers' presets take tokens as they are, as the papers' programs did. What clean_corpus wrote is clean.
    asked = any(name in call.typed for name in CLEANING)
    usually = call.preset.startswith("recommended") and not prepared_by_clean_corpus(corpus_files(call["<corpus>"]))
    clean = call.typed.get("clean", asked or usually)
    if not clean:
        call.refuse(CLEANING, "with --no-clean")
    idle = () if clean else ("clean", *CLEANING)
    settings = call.settings(shown=(name for name in METHODS[call.name].step.depends_on() if name not in idle))
    train(call.name, call["<corpus>"], call["<out>"], settings, call.runtime, resume=call["--resume"], clean=clean)
