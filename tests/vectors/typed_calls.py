"""For mypy, in `make lint`. It reports an `ignore` that is not needed, so each of these slips must be caught."""

import hyperwords as hw


def slips() -> None:
    vectors = hw.fit("my.txt", "svd", dim=5, where="year>=1945", cpu=1)
    hw.fit("my.txt", dimm=5)  # type: ignore[call-arg]
    hw.fit("my.txt", side="up")  # type: ignore[arg-type]
    hw.load("out", eigg=1)  # type: ignore[call-arg]
    hw.Word2Vec(size=5)  # type: ignore[call-arg]
    hw.fitt("my.txt")  # type: ignore[attr-defined]
    vectors.most_simlar("war")  # type: ignore[attr-defined]
    vectors.nearest("war", min_cont=5)  # type: ignore[call-overload]
    vectors.evaluate("ws353", oov="drop")  # type: ignore[arg-type]
