"""Files of vectors, written and read in the obvious way."""

import numpy as np


def text_file(words, matrix, header=True, number="{:.9g}", end="\n", separator=" "):
    lines = [separator.join([word, *map(number.format, row)]) for word, row in zip(words, matrix.tolist(), strict=True)]
    return "".join(line + end for line in [f"{len(words)} {matrix.shape[1]}"] * header + lines).encode()


def binary_file(words, matrix, end=b"\n"):
    words = [word if isinstance(word, bytes) else word.encode() for word in words]
    rows = (word + b" " + row.astype("<f4").tobytes() + end for word, row in zip(words, matrix, strict=True))
    return b"%d %d\n" % matrix.shape + b"".join(rows)


def read_text(data, dim):
    rows = [line.split() for line in data.splitlines() if line.strip()]
    values = np.array([[float(field) for field in row[-dim:]] for row in rows])
    return [b" ".join(row[:-dim]).decode() for row in rows], values.astype(np.float32)


def unit(matrix, axis=1):
    lengths = np.linalg.norm(matrix, axis=axis, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)
