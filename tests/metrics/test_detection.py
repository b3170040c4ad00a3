import numpy as np
import pytest
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from pytest import approx

import cmlearn as cm

BOX = (0, 0, 10, 10)


def random_boxes(rng, count):
    """Small whole-number boxes, so that overlaps tie and land exactly on thresholds."""
    corners = rng.integers(4, size=(count, 2))
    return np.hstack([corners, corners + rng.integers(4, 9, size=(count, 2))]).tolist()


def random_scenes(seed, most_detections):
    rng = np.random.default_rng(seed)
    truths, detections = [], []
    for image in range(4):
        for box in random_boxes(rng, rng.integers(image == 0, 7)):
            truths.append(cm.TrueBox(image, int(rng.integers(3)), box))
        for box in random_boxes(rng, rng.integers(image == 0, most_detections)):
            detections.append(
                cm.Detection(image, int(rng.integers(4)), box, round(rng.random(), 1))
            )
    return truths, detections


def as_xywh(box):
    return [box[0], box[1], box[2] - box[0], box[3] - box[1]]


def as_coco(records):
    coco = COCO()
    annotations = [
        {"id": index, "image_id": image, "category_id": label, "bbox": as_xywh(box)}
        | {"area": 1, "iscrowd": 0, "score": sum(score)}
        for index, (image, label, box, *score) in enumerate(records, start=1)
    ]
    ids = [{"id": index} for index in range(4)]
    coco.dataset = {"images": ids, "categories": ids, "annotations": annotations}
    coco.createIndex()
    return coco


@pytest.mark.parametrize(("seed", "most"), [*((seed, 14) for seed in range(25)), (1, 900)])
def test_map_is_pycocotools(seed, most):
    scenes = random_scenes(seed, most)
    evaluation = COCOeval(*map(as_coco, scenes), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    ours = [cm.mean_average_precision(*scenes, iou_threshold=t) for t in (None, 0.5, 0.75)]
    assert ours == approx(evaluation.stats[:3], abs=1e-12)


def test_the_order_in_which_images_are_listed_does_not_matter_to_coco():
    for seed in range(10):
        truths, detections = random_scenes(seed, 14)
        backwards = sorted(detections, key=lambda detection: -detection.image)
        expected = cm.mean_average_precision(truths, detections)
        assert cm.mean_average_precision(truths, backwards) == expected


def test_iou_is_pycocotools():
    rng = np.random.default_rng(0)
    a, b = [*random_boxes(rng, 9), [50, 50, 60, 60]], random_boxes(rng, 7)
    expected = mask.iou([as_xywh(box) for box in a], [as_xywh(box) for box in b], [0] * 7)
    assert cm.iou_matrix(a, b) == approx(expected)


def test_boxes_that_touch_or_have_no_area_do_not_overlap():
    assert cm.iou(BOX, (10, 0, 20, 10)) == cm.iou((1, 1, 1, 1), (1, 1, 1, 1)) == 0
    assert cm.iou(*np.array([(0, 0, 200, 200), (0, 0, 200, 100)], dtype=np.uint8)) == 0.5


def test_voc_styles_follow_their_definitions():
    rng = np.random.default_rng(0)
    for _ in range(100):
        hits = rng.random(rng.integers(1, 25)) < 0.4
        found, n_true = hits.cumsum(), hits.sum() + rng.integers(1, 4)
        precision = found / np.arange(1, len(hits) + 1)
        eleven = [precision[10 * found >= level * n_true].max(initial=0) for level in range(11)]
        every = [precision[found >= level].max(initial=0) for level in range(1, n_true + 1)]
        order = rng.permutation(len(hits))
        for style, expected in {"voc11": eleven, "voc": every}.items():
            ap = cm.detection_ap(hits[order], -order, n_true, style=style)
            assert ap == approx(np.mean(expected))


def test_the_worked_example_of_padillas_object_detection_metrics():
    scores = [88, 70, 80, 71, 54, 74, 18, 67, 38, 91, 44, 35]
    scores += [78, 45, 14, 62, 44, 95, 23, 45, 84, 43, 48, 95]
    hits = [name in "BEGJPRX" for name in "ABCDEFGHIJKLMNOPQRSTUVXY"]
    assert cm.detection_ap(hits, scores, 15, style="voc") == approx(0.2456, abs=1e-4)
    assert cm.detection_ap(hits, scores, 15, style="voc11") == approx(0.2684, abs=1e-4)


def test_the_styles_differ_on_a_detection_whose_best_box_is_taken():
    scene = [BOX, (0, 0, 10, 8)], [BOX, BOX], [0.9, 0.8]
    assert cm.match_boxes(*scene, style="coco").tolist() == [0, 1]
    assert cm.match_boxes(*scene, style="voc").tolist() == [0, -1]


def test_an_overlap_at_the_threshold_matches():
    assert cm.match_boxes([BOX], [(0, 0, 10, 5)], [1]).tolist() == [0]


def test_nothing_to_find_or_nothing_found():
    assert cm.match_boxes([], [BOX], [0.5]).tolist() == [-1]
    assert cm.match_boxes([BOX], [], []).tolist() == []
    assert cm.detection_ap([], [], 3) == cm.mean_average_precision([(0, "cat", BOX)], []) == 0
    with pytest.warns(cm.UndefinedMetricWarning, match="no true boxes"):
        assert cm.detection_ap([False], [0.5], 0) == 0


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (cm.iou, (BOX, (5, 5, 2, 2)), "box_b ends before it begins"),
        (cm.iou, (BOX, (0, 0, 1)), "four finite numbers"),
        (cm.iou, (BOX, (0, 0, 1, np.nan)), "four finite numbers"),
        (cm.match_boxes, ([BOX], [BOX], [1, 2]), "different lengths"),
        (cm.match_boxes, ([BOX], [BOX], [1], 50), "iou_threshold must be between"),
        (cm.detection_ap, ([1, 1], [1, 2], 1), "2 hits but only 1"),
        (cm.detection_ap, ([0, -1], [1, 2], 1), "matches >= 0"),
        (cm.detection_ap, ([1, -1], [1, 2], 1), "matches >= 0"),
        (cm.mean_average_precision, ([], []), "truths is empty"),
        (cm.mean_average_precision, ([(0, 1, BOX)], [(0, 1, BOX)]), "label, box, score"),
        (cm.mean_average_precision, ([(0, 1, BOX)], [(0, "1", BOX, 1)]), "mix of text"),
    ],
)
def test_errors_name_the_cause(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
