"""Tables whose rows name their own fields: JSON lines, Parquet, and data frames."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import msgspec

from hyperwords.errors import HyperwordsError, InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.columns import (
    BATCH_BYTES,
    TOO_DEEP,
    Columns,
    as_columns,
    require_few_keys,
    transposed,
    values_of,
)
from hyperwords.formats.table import read_csv
from hyperwords.formats.text import LINE_ENDS, open_bytes, read_blocks

_FRAME_ROWS = 2**9
_PARQUET_ROWS = 2**13


def read_columns(path: PathLike, format: str, encoding: str, wanted: str | None = None) -> Iterator[Columns]:
    """A table of any format, in batches of rows. `wanted` is a column by which its header may be known."""
    if format == "parquet":
        return read_parquet(path)
    if format == "jsonl":
        return read_jsonl(path, encoding)
    return read_csv(path, encoding, "\t" if format == "tsv" else ",", wanted)


def read_jsonl(path: PathLike, encoding: str) -> Iterator[Columns]:
    decoder, names = msgspec.json.Decoder(dict, float_hook=str), dict[str, None]()
    for block in read_blocks(path, encoding, LINE_ENDS, BATCH_BYTES):
        try:
            records = decoder.decode_lines(block.data)
        except (msgspec.DecodeError, RecursionError):
            lines = enumerate(block.data.splitlines(), block.line)
            records = [_record(line, path, number) for number, line in lines if line.strip()]
        try:
            columns = as_columns(transposed(records))
            names |= dict.fromkeys(columns)
            require_few_keys(names)
        except (InputError, RecursionError) as error:
            raise InputError(path, error.problem if isinstance(error, InputError) else TOO_DEEP) from None
        if records:
            yield columns


def _record(line: bytes, path: PathLike, number: int) -> dict[str, Any]:
    """The slow way, which can name a line. It also takes what Python writes and JSON forbids, such as NaN."""
    try:
        record = json.loads(line, parse_float=str, parse_constant=lambda name: None, strict=False)
    except json.JSONDecodeError as error:
        problem = f"this is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        raise InputError(path, f"{problem}; put one whole object on each line", number) from None
    except RecursionError:
        raise InputError(path, TOO_DEEP, number) from None
    except ValueError:
        record = None
    if not isinstance(record, dict):
        raise InputError(path, 'this line is not a JSON object; write each document as in {"text": "..."}', number)
    return record


def read_parquet(path: PathLike) -> Iterator[Columns]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise HyperwordsError('Parquet needs pyarrow; in a clone, run `pip install ".[parquet]"`') from None
    with open_bytes(path) as packed, _seekable(packed) as stream:
        try:
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=BATCH_BYTES, pre_buffer=False)
            size = sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups))
            rows = min(BATCH_BYTES * file.metadata.num_rows // max(size, 1) + 1, _PARQUET_ROWS)
            for batch in file.iter_batches(rows, use_threads=False):
                table = pyarrow.table(batch).flatten()
                yield as_columns(dict(zip(table.column_names, map(values_of, table.columns), strict=True)))
        except (pyarrow.ArrowException, OSError) as error:
            cause = str(error).splitlines()[0].rstrip(".")
            raise InputError(path, f"this is not a whole Parquet file ({cause}); copy it again") from None


@contextmanager
def _seekable(stream: BinaryIO) -> Iterator[BinaryIO]:
    """Parquet is read from its end, which a pipe or a compressed file cannot give."""
    if stream.seekable():
        yield stream
    else:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield copy


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and hasattr(source, "to_dict")


def read_frame(frame: Any) -> Iterator[Columns]:
    if hasattr(frame, "index") and all(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()  # A named index is a column too.
    for start in range(0, len(frame), _FRAME_ROWS):
        rows = frame[start : start + _FRAME_ROWS]
        yield as_columns({name: values_of(rows[name]) for name in frame.columns})
