"""A document as GitHub's Markdown. Its plots are files beside it."""

import html
import re
from collections.abc import Iterable

from hyperwords.experiments.report.document import (
    Aside,
    Block,
    Bullets,
    Code,
    Command,
    Document,
    Notice,
    Paragraph,
    Strong,
    Table,
    Text,
    pieces,
)

_MARKUP = re.compile(r"[\\`*\[\]~$#]|(?<![^\W_])_|_(?![^\W_])")  # An underscore inside a word means nothing.


def to_markdown(document: Document, stem: str) -> str:
    parts = [f"# {_inline(document.title)}", _inline(document.lead)]
    for section in document.sections:
        parts += [f"## {_inline(section.title)}", *(_block(block, stem) for block in section.blocks)]
    return "\n\n".join([*parts, _inline(document.footer)]) + "\n"


def _block(block: Block, stem: str) -> str:
    if isinstance(block, Paragraph):
        return _inline(block.text)
    if isinstance(block, Notice):
        return f"> {_inline(block.text)}"
    if isinstance(block, Bullets):
        return "\n".join(f"- {_inline(item)}" for item in block.items)
    if isinstance(block, Command):
        fence = _fence(block.line, 3)
        return f"{fence}sh\n{block.line}\n{fence}"
    if isinstance(block, Table):
        rule = "|" + "|".join("---" if at < block.labels else "---:" for at in range(len(block.header))) + "|"
        body = "\n".join([_row(block.header), rule, *map(_row, block.rows)])
    else:
        body = "\n".join(f"![{_inline(plot.description)}]({stem}{plot.suffix})" for plot in block.plots)
    return "\n\n".join(filter(None, [f"### {_inline(block.title)}", _inline(block.caption), body]))


def _row(cells: Iterable[Text]) -> str:
    return "| " + " | ".join(_inline(cell).replace("|", r"\|") for cell in cells) + " |"


def _inline(text: Text) -> str:
    return "".join(map(_piece, pieces(text)))


def _piece(piece: str) -> str:
    line = re.sub(r"[\r\n]+", " ", piece)
    if isinstance(piece, Code):
        fence, margin = _fence(line, 1), " " * ("`" in line)
        return f"{fence}{margin}{line}{margin}{fence}"
    escaped = html.escape(_MARKUP.sub(r"\\\g<0>", line), quote=False)
    return f"**{escaped}**" if isinstance(piece, Strong) else f" {escaped}" if isinstance(piece, Aside) else escaped


def _fence(code: str, least: int) -> str:
    """More backticks than the code holds in a row, so that it cannot end its own fence."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])
