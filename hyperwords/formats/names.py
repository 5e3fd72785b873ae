"""What a file's name says that it holds."""

import os
import re
from os.path import splitext
from pathlib import Path
from urllib.parse import unquote

from hyperwords.formats.artefact import PathLike

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
TABLES = ("csv", "tsv", "jsonl", "parquet")

_FORMATS = {f".{name}": name for name in (*TABLES, "html", "conllu")}
_FORMATS |= {".ndjson": "jsonl", ".xml": "tei", ".tei": "tei", ".htm": "html", ".xhtml": "html"}
_FORMATS |= {".srt": "subtitles", ".vtt": "subtitles", ".vert": "vertical", ".vrt": "vertical"}

_BOOKKEEPING = re.compile(r"_SUCCESS|_(common_|spark_)?metadata|_temporary|_(started|committed)_\d+")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"

_NOT_TEXT = {
    **dict.fromkeys((".zip", ".7z", ".rar"), "a {} archive; unpack it, and name the file or the folder that comes out"),
    **dict.fromkeys((".tar", ".tgz"), "a tar archive; unpack it with `tar xf`, and name the folder that comes out"),
    **dict.fromkeys((".docx", ".doc"), "a Word document; save it as plain text, or convert it with pandoc"),
    **dict.fromkeys((".odt", ".rtf"), "a word processor's {} file; save it as plain text, or convert it with pandoc"),
    **dict.fromkeys((".xlsx", ".xls"), "an Excel spreadsheet; save it as CSV UTF-8"),
    ".ods": "a spreadsheet; save it as CSV",
    **dict.fromkeys((".ass", ".ssa", ".sbv"), "a file of subtitles; convert it to .srt, as with ffmpeg"),
    ".hdr": "the header of a TEI file, with no text; name a folder that holds the texts alone",
    ".pdf": "a PDF; take its text out first, as with pdftotext",
    ".epub": "an EPUB book; convert it to plain text, as with pandoc",
}


def unpacked_name(path: PathLike) -> Path:
    """speeches.csv, of speeches.csv.gz."""
    return Path(path).with_suffix("") if Path(path).suffix.lower() in COMPRESSED else Path(path)


def ending_of(path: PathLike) -> str:
    """.csv, of Speeches.CSV.gz. pathlib would take as long as reading a small file does."""
    stem, ending = splitext(os.fspath(path).lower())  # noqa: PTH122
    return splitext(stem)[1] if ending in COMPRESSED else ending  # noqa: PTH122


def format_of(path: PathLike) -> str:
    """A value of --format."""
    return _FORMATS.get(ending_of(path), "text")


def partition_columns(path: PathLike) -> dict[str, str]:
    """A table that was partitioned keeps some columns in its folders' names alone, as in party=Whig/part-0.parquet."""
    folders = Path(path).parent.parts if format_of(path) in TABLES else ()
    pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
    return {name: "" if value == _NO_VALUE else value for name, value in pairs}


def is_bookkeeping(path: PathLike) -> bool:
    """Whether this is what Spark, Dask or pyarrow leave beside the parts of a table."""
    return bool(_BOOKKEEPING.fullmatch(Path(path).name))


def why_not_text(path: PathLike) -> str | None:
    """What this file is and how to get text from it, if its name is that of an archive or an office's file."""
    suffix = ending_of(path)
    return "this is " + _NOT_TEXT[suffix].format(suffix[1:].upper()) if suffix in _NOT_TEXT else None
