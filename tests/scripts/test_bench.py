import gzip
import json
from collections import Counter

import pytest

from hyperwords.errors import UsageError
from scripts.bench import scale, speed, synthetic
from scripts.bench.measure import PYTHON, measure
from scripts.bench.records import Records
from scripts.bench.speed_table import NO_AVX512, report
from tests.reference.extras import posix


@posix
def test_peak_memory_is_the_childs_alone(tmp_path):
    ballast = b"x" * 2**27
    assert measure("true", tmp_path).memory < len(ballast) / 2
    assert measure(f"{PYTHON} -c 'b\"x\" * 2**27' && true", tmp_path).memory > len(ballast)


@posix
def test_a_run_that_fails_or_is_stopped_says_why(tmp_path):
    assert measure("echo no luck; exit 3", tmp_path).problem == "failed with exit code 3: no luck"
    assert measure("sleep 60", tmp_path, spare_disk=2**62).problem == "stopped before the disk was full"
    assert measure("sleep 60", tmp_path, time_limit=0).problem == "stopped at the time limit"


def test_synthetic_text_is_seeded_and_does_not_depend_on_its_pieces(tmp_path, monkeypatch):
    def text(seed):
        synthetic.write_corpus(tmp_path / "text", 20_007, seed)
        return (tmp_path / "text").read_text()

    whole = text(1)
    monkeypatch.setattr(synthetic, "_PIECE_TOKENS", 3 * synthetic.LINE_TOKENS)
    assert text(1) == whole != text(2)
    assert [len(line.split()) for line in whole.splitlines()] == [50] * 400 + [7]
    counts = sorted(Counter(whole.split()).values())
    assert counts[-1] > 500 and counts[len(counts) // 2] == 1


def test_the_table_has_the_ratios(tmp_path):
    records = Records(tmp_path)
    records.begin("a corpus")
    times = {"arpack": 60, "svd": 12, "svd" + NO_AVX512: 20, "corpus2svd": 10}
    for name, seconds in times.items():
        figures = {"seconds": seconds, "cpu_seconds": 1, "memory": 1, "figure": seconds * 0.75}
        records.save(name, figures | {"problem": "", "quality": ""})
    text = report(Records(tmp_path))
    assert "| 12.0 s / 60.0 s | 5.00x |" in text
    assert "| 20.0 s / 60.0 s | 3.00x |" in text
    assert "solve alone | 10.0 s / 45.0 s | 4.50x |" in text
    with pytest.raises(UsageError, match="holds results for a corpus"):
        records.begin("another corpus")


@posix
def test_speed_reports_an_absent_peer_and_resumes(tmp_path, capsys):
    (tmp_path / "text.gz").write_bytes(gzip.compress(b"a b c\n" * 20))
    arguments = [str(tmp_path / "text.gz"), "--only", "counts", "--repeat", "1", "--folder", str(tmp_path)]
    speed.main(arguments)
    first = capsys.readouterr().out
    assert "| absent |" in first and "| 6 cells |" in first
    (tmp_path / "work/counts.npz").unlink()
    speed.main(arguments)
    assert capsys.readouterr().out == first
    assert not (tmp_path / "work/counts.npz").exists()


@posix
def test_scale_resumes_and_deletes_what_no_step_needs(tmp_path, monkeypatch):
    steps = {
        "corpus": scale.Step(None, "corpus.txt", "echo {tokens} > corpus.txt"),
        "copy": scale.Step("corpus", "copy.txt", "cp corpus.txt copy.txt"),
    }
    monkeypatch.setattr(scale, "STEPS", steps)
    arguments = ["--tokens", "100", "--tenth", "--spare-disk", "1", "--folder", str(tmp_path)]
    scale.main([*arguments, "--steps", "corpus"])
    assert (tmp_path / "10/corpus.txt").read_text() == "10\n"
    scale.main(arguments)
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    assert [record["problem"] for record in results.values()] == [""] * 4
    assert not list(tmp_path.glob("*/*"))


def test_blend_gets_the_fewest_epochs_that_reach_a_peers_score(tmp_path, monkeypatch):
    records = Records(tmp_path)
    bench = speed.Bench(speed._parse([]), records)
    monkeypatch.setattr(bench, "_measured", lambda *_: {"problem": "", "seconds": 1, "quality": f"0.{bench.passes}"})
    for score, expected in (("0.25", "0.3 with --epochs 3"), ("0.9", "not reached in 6 epochs")):
        records.save("fasttext", {"problem": "", "quality": score})
        bench.take("reach-fasttext", "")
        assert expected in records.results["reach-fasttext"].values()
