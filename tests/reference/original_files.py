"""Artefacts as the original wrote them, with plain numpy and no sidecar."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix


def save_names(stem, words, contexts, frequencies=None):
    Path(f"{stem}.words.vocab").write_text("".join(f"{word}\n" for word in words), "utf-8")
    Path(f"{stem}.contexts.vocab").write_text("".join(f"{context}\n" for context in contexts), "utf-8")
    if frequencies:
        lines = (f"{word} {count}\n" for word, count in zip(words, frequencies, strict=True))
        Path(f"{stem}.words.freq").write_text("".join(lines), "utf-8")


def save_embedding(stem, words, w, contexts=None, c=None, frequencies=None):
    np.save(f"{stem}.words.npy", np.asarray(w, np.float32))
    np.save(f"{stem}.contexts.npy", np.asarray(w if c is None else c, np.float32))
    save_names(stem, words, contexts or words, frequencies)


def save_svd(stem, words, ut, s, vt, contexts=None):
    for name, array in {"ut": ut, "s": s, "vt": vt}.items():
        np.save(f"{stem}.{name}.npy", array)
    save_names(stem, words, contexts or words)


def save_exp_pmi(stem, words, contexts, values, frequencies=None):
    m = csr_matrix(np.asarray(values, np.float32))
    np.savez_compressed(f"{stem}.npz", data=m.data, indices=m.indices, indptr=m.indptr, shape=m.shape)
    save_names(stem, words, contexts, frequencies)
