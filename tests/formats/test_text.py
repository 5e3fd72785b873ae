import bz2
import gzip
import io
import lzma
import os
import random
import sys
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from hyperwords.errors import InputError
from hyperwords.formats import text
from hyperwords.formats.text import WHITE_SPACE, read_blocks, read_text
from tests.reference.extras import posix

COMPRESSIONS = ["gz", "bz2", "xz", "zst"]
TEXT = "".join(f"line {number} é 字\n" for number in range(300))


def packed(folder, suffix):
    path = folder / f"text.{suffix}"
    with xopen(path, "wb", threads=0) as file:
        file.write(TEXT.encode())
    return path


@given(st.text("ab é字😀\r\n\ufeff"), st.integers(1, 9), st.sampled_from(["utf-8", "utf-16", "gb18030"]))
def test_blocks_join_to_the_text_and_know_their_lines(tmp_path, content, size, encoding):
    content = "a" + content
    (tmp_path / "t").write_bytes(content.encode("utf-8-sig" if encoding == "utf-8" else encoding))
    before = b""
    for block in read_blocks(tmp_path / "t", encoding, WHITE_SPACE, size):
        assert not before or before[-1] in WHITE_SPACE
        assert block.line == len((before + b"x").splitlines())
        before += block.data
    assert before.decode() == content.replace("\ufeff", "")


@pytest.mark.parametrize("suffix", ["txt", *COMPRESSIONS])
def test_compression_is_undone_whatever_the_source(tmp_path, monkeypatch, suffix):
    path = packed(tmp_path, suffix)
    data = path.read_bytes()
    assert read_text(path) == TEXT
    (tmp_path / "joined").write_bytes(data * 2)
    assert read_text(tmp_path / "joined") == TEXT * 2

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert read_text("-") == TEXT
    assert not sys.stdin.closed


@posix
@pytest.mark.parametrize("suffix", ["txt", *COMPRESSIONS])
def test_a_pipe_is_read_by_its_name(tmp_path, suffix):
    reader, writer = os.pipe()  # What a shell's <(...) gives
    os.write(writer, packed(tmp_path, suffix).read_bytes())
    os.close(writer)
    assert read_text(f"/dev/fd/{reader}") == TEXT
    os.close(reader)


@pytest.mark.parametrize("suffix", COMPRESSIONS)
def test_cut_or_misnamed_compressed_files_are_errors(tmp_path, suffix):
    path = packed(tmp_path, suffix)
    data = path.read_bytes()
    for damaged in (data[:8], data[: len(data) // 2], data[:-1], b"this is plain text\n"):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged or cut short"):
            read_text(path)


@pytest.mark.parametrize("suffix", COMPRESSIONS)
def test_mutated_compressed_files_give_text_or_an_error(tmp_path, suffix):
    path, chance, refused = packed(tmp_path, suffix), random.Random(1), 0
    data = path.read_bytes()
    for _ in range(100):
        mutated = bytearray(data)
        mutated[chance.randrange(len(data))] = chance.randrange(256)
        path.write_bytes(mutated)
        try:
            assert read_text(path) == TEXT or suffix == "zst"  # Its checksum is optional.
        except InputError:
            refused += 1
    assert refused > 20


def test_archives_are_refused(tmp_path):
    plain = packed(tmp_path, "txt")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as tar, zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        tar.add(plain)
        zipped.write(plain)
    for name, kind in (("a.tar.gz", "tar"), ("a.zip", "ZIP")):
        with pytest.raises(InputError, match=f"this is a {kind} archive; unpack it"):
            read_text(tmp_path / name)


@pytest.mark.parametrize(("stray", "named"), [(b"\xe9", "0xE9;"), (b"\0", r"0x00 \(NUL\);")])
def test_a_stray_byte_is_named(tmp_path, stray, named):
    (tmp_path / "t").write_bytes("é\nb ".encode() + stray + b" c\n")
    with pytest.raises(InputError, match=f"line 2: plain UTF-8 text is expected, not the byte {named} remove it"):
        read_text(tmp_path / "t")


@pytest.mark.parametrize(("suffix", "pack"), [("bz2", bz2.compress), ("xz", lzma.compress), ("gz", gzip.compress)])
def test_a_later_stream_is_read_or_is_an_error(tmp_path, suffix, pack):
    path, first, second = tmp_path / f"t.{suffix}", pack(b"one\n" * 50_000), pack(b"two\n")
    for padding in (b"", bytes(4), bytes(2**17)):
        path.write_bytes(first + padding + second + padding)
        assert read_text(path) == "one\n" * 50_000 + "two\n"
    for at in (0, 1, len(second) // 2 + 2):
        path.write_bytes(first + second[:at] + bytes([second[at] ^ 0x55]) + second[at + 1 :])
        with pytest.raises(InputError, match="damaged or cut short"):
            read_text(path)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le", "utf-32"])
def test_other_encodings_are_read_only_when_named(tmp_path, encoding):
    (tmp_path / "t").write_bytes("un café\n".encode(encoding))
    with pytest.raises(InputError, match=r"plain UTF-8 text is expected.*encoding"):
        read_text(tmp_path / "t")
    assert read_text(tmp_path / "t", encoding) == "un café\n"


@pytest.mark.parametrize("size", [1, 3, 7, 1000])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("encoding", "fault"), [("utf-8", b"\xe9"), ("utf-8", b"\0"), ("utf-16-le", b"\0\xdc")])
def test_an_error_names_the_line(tmp_path, size, end, encoding, fault):
    (tmp_path / "t").write_bytes(f"é b{end}{end}c{end}d".encode(encoding) + fault + f" e{end}f".encode(encoding))
    with pytest.raises(InputError, match="line 4: plain"):
        list(read_blocks(tmp_path / "t", encoding, size=size))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_cut_inside_a_character_is_an_error(tmp_path, encoding):
    (tmp_path / "t").write_bytes("a\n字".encode(encoding)[:-1])
    with pytest.raises(InputError, match="line 2: plain"):
        read_text(tmp_path / "t", encoding)


def test_text_without_a_break_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE_BYTES", 100)
    (tmp_path / "t").write_text("a\n" + "b" * 200)
    with pytest.raises(InputError, match="line 2: no break in 100 bytes"):
        list(read_blocks(tmp_path / "t", size=16))
