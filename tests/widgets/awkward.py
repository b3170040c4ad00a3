"""Labels with scores that are hard to put on an axis."""

import numpy as np

_RNG = np.random.default_rng(0)
_LABELS = np.arange(400) % 2
_NORMAL = _RNG.normal(size=400) + _LABELS

AWKWARD_RECORDS = {
    "two records": ([0, 1], [0.2, 0.8]),
    "hard labels": ([0, 1, 1, 0], [False, True, False, True]),
    "all tied": ([0, 1, 0], [3, 3, 3]),
    "all zero": ([0, 1, 0], [0, 0, 0]),
    "infinite": ([1, 0, 1, 0], [np.inf, np.inf, 2, -np.inf]),
    "only infinite": ([1, 0], [np.inf, -np.inf]),
    "largest floats": ([1, 0, 1], [1.7e308, -1.7e308, 0]),
    "tiny": ([0, 1, 0, 1], [1e-13, 3e-13, 2e-13, 4e-13]),
    "large": (_LABELS, _NORMAL * 1e9),
    "negative": (_LABELS, _NORMAL - 1000),
    "close together": (_LABELS, 1e6 + _NORMAL / 1000),
    "one outlier": (_LABELS, np.append(_NORMAL[:-1], 1e12)),
    "crowded at zero": (_LABELS, 10 ** (10 * (_NORMAL - _NORMAL.max()))),
    "single precision": (_LABELS, _NORMAL.astype(np.float32)),
    "rare": (np.arange(400) < 2, _NORMAL),
}
