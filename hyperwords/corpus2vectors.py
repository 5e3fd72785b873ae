"""Turn text into word vectors, by any method.

Usage:
    hyperwords corpus2vectors [options] <corpus> <dir>

Cleans the text and runs each stage of the method. Writes <dir>/<method>.* and, for all methods but
ppmi, <dir>/vectors.txt, which gensim loads. A corpus is a file, a compressed file, a folder of them,
or - for standard input. The defaults below are those of blend; a run prints its own.

Example:
    hyperwords corpus2vectors my.txt out
    hyperwords corpus2vectors --method svd --win 2 --dim 300 books/ out

Options:
    --method NAME         {methods} (default: blend).
    --resume              Go on from <dir>/<method>.checkpoint, which each epoch of a trainer leaves.
"""

import shlex
import shutil
import sys
from pathlib import Path

from hyperwords.cli import Call, launch
from hyperwords.cli.console import print_lines
from hyperwords.cli.pipelines import ALL_FLAGS, method_settings, read_method
from hyperwords.errors import InputError, UsageError
from hyperwords.methods.records import METHODS
from hyperwords.progress import log

SETTINGS = ALL_FLAGS
METHOD = "blend"
PRESET = "recommended"


def main(call: Call) -> None:
    method = read_method("--method", call["--method"] or METHOD)
    if call["--resume"] and not METHODS[method].has_epochs:
        raise UsageError(f"--resume does not apply to {method}, which has no epochs; drop it")
    settings = method_settings(call, method)
    from hyperwords.stages.pipeline import corpus2vectors

    out = corpus2vectors(method, call["<corpus>"], call["<dir>"], settings, call.runtime, resume=call["--resume"])
    command = _nearest_command(out)
    log.info("the vectors are in %s; to see a word's neighbours, try", call["<dir>"])
    print_lines([shlex.join(command)])


def _nearest_command(out: Path) -> list[str]:
    from hyperwords.model.sources import source_at
    from hyperwords.stages.pipeline import example_word

    try:
        is_alone = Path(source_at(out.parent).stem) == out
    except InputError:
        is_alone = False
    # A folder that is named after a method would be taken for a <rep>, if in capitals.
    model = out.parent if is_alone and not str(out.parent).isupper() else out
    arguments = [str(model), example_word(out)]
    if any(argument.startswith("-") for argument in arguments):
        arguments.insert(0, "--")
    # A virtual environment that is not active, or a checkout, has no `hyperwords` on the path.
    script = [sys.executable, str(Path(__file__).resolve().with_name("nearest.py"))]
    program = ["hyperwords", "nearest"] if shutil.which("hyperwords") else script
    return [*program, *arguments]


if __name__ == "__main__":
    launch(__file__)
