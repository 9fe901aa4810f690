"""The teacher: a multilingual sentence model that carries a few thousand labels over to many more headlines.

It is used only when fitting. Its vectors are kept on disk, because making them takes ten minutes.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import normalize

from benchmarks.classifiers_data import Example

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CACHE = Path(__file__).parents[1] / ".teacher_cache/vectors.npz"
LONGEST_TOKENS = 48
KERNEL_SHARPNESS, RIDGE = 2, 0.6


def vectors(examples: Sequence[Example]) -> np.ndarray:
    """One row of unit length for each example."""
    known = {}
    if CACHE.exists():
        with np.load(CACHE) as cache:
            known = dict(zip(cache["digests"].tolist(), cache["vectors"], strict=True))
    if missing := [example for example in examples if example.digest not in known]:
        known |= zip([example.digest for example in missing], _read(missing), strict=True)
        CACHE.parent.mkdir(exist_ok=True)
        np.savez(CACHE, digests=list(known), vectors=list(known.values()))
    return np.array([known[example.digest] for example in examples], np.float32)


def _read(examples: Sequence[Example]) -> np.ndarray:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise SystemExit("Fitting needs the teacher: pip install sentence-transformers") from None
    model = SentenceTransformer(MODEL, device="cpu").bfloat16()
    model.max_seq_length = LONGEST_TOKENS
    texts = [f"{example.query}: {example.title}" if example.query else example.title for example in examples]
    return model.encode(texts, normalize_embeddings=True).astype(np.float16)


def guesses(vectors: np.ndarray, words: sparse.csr_array, answers: np.ndarray) -> np.ndarray:
    """Answers for all the rows, from those of the first rows: kernel ridge regression on meaning and on words."""
    known = len(answers)
    rarity = np.log((known + 1) / (np.bincount(words[:known].indices, minlength=words.shape[1]) + 1))
    words = normalize(words @ sparse.diags_array(rarity.astype(np.float32)))

    def alike(some: np.ndarray) -> np.ndarray:
        return np.exp(KERNEL_SHARPNESS * (some @ vectors[:known].T - 1))

    kernel = alike(vectors[:known]) + (words[:known] @ words[:known].T).toarray()
    kernel[np.diag_indices(known)] += RIDGE
    usual = answers.mean(axis=0)
    pulls = linalg.cho_solve(linalg.cho_factor(kernel), answers - usual)
    by_meaning = np.vstack([alike(part) @ pulls for part in np.array_split(vectors, len(vectors) // known)])
    return usual + by_meaning + words @ (words[:known].T @ pulls)
