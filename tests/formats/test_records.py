import json

import numpy as np
import pytest

from hyperwords.errors import InputError
from hyperwords.formats.columns import as_columns
from hyperwords.formats.names import is_bookkeeping, partition_columns
from hyperwords.formats.records import read_frame, read_jsonl, read_parquet
from tests.reference.extras import needs


@pytest.mark.parametrize("text", ["a", "a " * 1_000], ids=["in one batch", "in several"])
@pytest.mark.parametrize("is_nested", [True, False])
def test_a_new_key_in_each_row_is_refused_at_the_limit(tmp_path, text, is_nested):
    rows = ({"text": text, **({"likes": {f"u{at}": 1}} if is_nested else {f"u{at}": 1})} for at in range(1_100))
    (tmp_path / "t").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(InputError, match=r"t: there are over 1,000 different keys.*u10\d\d"):
        list(read_jsonl(tmp_path / "t", "utf-8"))


@pytest.mark.parametrize("value", ['{"a":' * 200 + "1" + "}" * 200, "[" * 100_000 + "]" * 100_000], ids=len)
def test_deep_json_is_refused_with_the_limit(tmp_path, value):
    (tmp_path / "t").write_text(f'{{"text": "a", "deep": {value}}}')
    with pytest.raises(InputError, match="more than 100 deep"):
        list(read_jsonl(tmp_path / "t", "utf-8"))


def test_numpys_values_are_cells_as_they_are_shown():
    values = {"x": [np.float32(0.1), np.float32(2e6)], "date": list(np.array(["1945-05-08", "NaT"], "datetime64[ns]"))}
    assert as_columns(values) == {"x": ["0.1", "2000000"], "date": ["1945-05-08", ""]}


@needs("pandas")
@needs("pyarrow")
def test_float32_and_dates_of_a_frame_and_of_parquet(tmp_path):
    import pandas

    frame = pandas.DataFrame({"x": np.float32([0.1, np.nan]), "date": pandas.to_datetime(["1945-05-08", None])})
    frame.to_parquet(tmp_path / "t")
    assert [*read_frame(frame)] == [*read_parquet(tmp_path / "t")] == [{"x": ["0.1", ""], "date": ["1945-05-08", ""]}]


def test_the_folders_of_a_partitioned_table_are_columns():
    path = "all/party=Free%20Soil/year=__HIVE_DEFAULT_PARTITION__/a=b.parquet"
    assert partition_columns(path) == {"party": "Free Soil", "year": ""}
    assert [*filter(is_bookkeeping, ["_SUCCESS", "_common_metadata", "_preface.txt"])] == [
        "_SUCCESS",
        "_common_metadata",
    ]
