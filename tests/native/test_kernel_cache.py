import errno
from pathlib import Path

import pytest

from hyperwords.native.jit import kernel
from hyperwords.native.kernel_cache import KernelFiles

OLD_NODE, NEW_NODE = ("float32", "haswell"), ("float32", "skylake-avx512")


def files_in(folder):
    return KernelFiles(str(folder), "kernel-1.py311", None)


def test_kernels_are_kept_in_these_files():
    assert isinstance(kernel(lambda: 1)._cache._cache_file, KernelFiles)


def test_a_node_never_gets_the_code_of_one_that_saved_at_the_same_time(tmp_path, monkeypatch):
    first, second = files_in(tmp_path), files_in(tmp_path)
    write = first._open_for_write

    def write_after_the_second(path):
        second.save(NEW_NODE, "AVX-512")
        return write(path)

    monkeypatch.setattr(first, "_open_for_write", write_after_the_second)
    first.save(OLD_NODE, "AVX2")
    assert [files_in(tmp_path).load(node) for node in (OLD_NODE, NEW_NODE)] == ["AVX2", "AVX-512"]


@pytest.mark.parametrize("kept", [0, 20])
def test_a_cut_file_is_compiled_again(tmp_path, kept):
    files_in(tmp_path).save(OLD_NODE, "AVX2")
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:kept])
    assert files_in(tmp_path).load(OLD_NODE) is None


def test_a_full_home_folder_costs_only_a_warning(tmp_path, monkeypatch, caplog):
    def refuse(_):
        raise OSError(errno.EDQUOT, "Disk quota exceeded")

    files = files_in(Path(tmp_path, "digest"))
    monkeypatch.setattr(files, "_open_for_write", refuse)
    files.save(OLD_NODE, "AVX2")
    assert f"{tmp_path} cannot be written" in caplog.text
