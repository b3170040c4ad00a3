"""A made-up picture of a pond: where its animals are, and what a made-up detector reports."""

from typing import NamedTuple

from cmlearn.metrics import Detection, TrueBox

WIDTH, HEIGHT = 430, 330

TRUTHS = (
    TrueBox("pond", "duck", (290, 156, 390, 232)),
    TrueBox("pond", "duck", (24, 136, 108, 200)),
    TrueBox("pond", "duck", (160, 118, 224, 168)),
    TrueBox("pond", "duck", (150, 204, 190, 236)),
    TrueBox("pond", "duck", (362, 78, 410, 114)),
    TrueBox("pond", "frog", (36, 254, 88, 300)),
    TrueBox("pond", "frog", (226, 262, 272, 302)),
    TrueBox("pond", "frog", (348, 270, 386, 304)),
)
DETECTIONS = (
    Detection("pond", "duck", (286, 152, 388, 230), 0.95),
    Detection("pond", "duck", (18, 130, 104, 198), 0.9),
    Detection("pond", "duck", (196, 22, 272, 70), 0.8),
    Detection("pond", "duck", (274, 172, 376, 240), 0.7),
    Detection("pond", "duck", (166, 112, 232, 166), 0.6),
    Detection("pond", "duck", (142, 200, 186, 242), 0.4),
    Detection("pond", "frog", (33, 250, 88, 303), 0.9),
    Detection("pond", "frog", (122, 270, 178, 310), 0.75),
    Detection("pond", "frog", (220, 256, 268, 300), 0.65),
    Detection("pond", "frog", (352, 262, 396, 304), 0.35),
)


class OneClass(NamedTuple):
    """The arguments of `match_boxes`."""

    true_boxes: list[tuple[float, ...]]
    boxes: list[tuple[float, ...]]
    scores: list[float]


def boxes_of(label: str) -> OneClass:
    """The true boxes of "duck" or "frog", and its detections from the highest score down."""
    detections = [detection for detection in DETECTIONS if detection.label == label]
    return OneClass(
        [tuple(truth.box) for truth in TRUTHS if truth.label == label],
        [tuple(detection.box) for detection in detections],
        [detection.score for detection in detections],
    )
