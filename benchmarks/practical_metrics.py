"""Sections of `benchmarks.library`: tables of scores, rankings, large bootstraps and COCO's mAP."""

import contextlib
import io
from functools import partial

import faster_coco_eval
import hotcoco
import numpy as np
import rapidstats
from sklearn import metrics as sk

import cmlearn as cm
from benchmarks.timing import heading, made_up, ms, race, row, seconds, versus


def table_cases(rows):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(rows) % 10)
    table = np.exp(rng.normal(size=(rows, 10)) + 2 * np.eye(10)[y])
    table /= table.sum(axis=1, keepdims=True)
    marks = (
        (np.eye(10)[y] + (rng.random((rows, 10)) < 0.1) > 0).astype(int),
        (table > 0.15).astype(int),
    )
    grades = rng.integers(4, size=(rows // 10, 100)), rng.random((rows // 10, 100))
    several = {"average": "samples", "zero_division": 0}
    return {
        "AUC, one against the rest": (
            cm.roc_auc,
            sk.roc_auc_score,
            (y, table),
            {"multi_class": "ovr"},
        ),
        "AUC, one against one": (cm.roc_auc, sk.roc_auc_score, (y, table), {"multi_class": "ovo"}),
        "Log loss": (cm.log_loss, sk.log_loss, (y, table), {}),
        "Top-2 accuracy": (cm.top_k_accuracy, sk.top_k_accuracy_score, (y, table), {}),
        "F1 of several labels": (cm.f1, sk.f1_score, marks, several),
        "nDCG at 10, 100 results a query": (cm.ndcg, sk.ndcg_score, grades, {"k": 10}),
    }


def tables(sizes):
    sizes = (100, 10_000, 300_000)
    heading("Ten columns: speed-up over scikit-learn", "Work", *(f"{n:,} rows" for n in sizes))
    cases = list(map(table_cases, sizes))
    for work in cases[0]:
        by_size = [each[work] for each in cases]
        row(work, *(race(ours, peer, *args, **options) for ours, peer, args, options in by_size))


def large_bootstraps(sizes):
    heading("Bootstraps of 100,000 rows", "Work", "Peer", "Ours")
    y, _, scores, _ = made_up(100_000)
    peer = seconds(rapidstats.Bootstrap(iterations=1000, seed=0).roc_auc, y, scores)
    ours = seconds(cm.bootstrap_interval, cm.roc_auc, y, scores, resamples=1000)
    row("AUC, 1,000 resamples", f"rapidstats, {ms(peer)}", versus(ours, peer))
    rng = np.random.default_rng(0)
    actual, guess = rng.integers(1000, size=(2, 100_000))
    predicted = np.where(rng.random(100_000) < 0.75, actual, guess)
    ours = seconds(cm.bootstrap_interval, cm.f1, actual, predicted, average="macro")
    row("Macro F1 of 1,000 classes, 2,000 resamples", "", ms(ours))


def made_up_detections(images=5000):
    """Seven objects to an image, of 80 classes, each with five imperfect detections."""
    rng = np.random.default_rng(0)
    image, label = np.arange(images).repeat(7) + 1, rng.integers(1, 81, 7 * images)
    true = np.tile(rng.uniform(0, 500, (7 * images, 2)), 2) + np.array([0, 0, 80, 80])
    off = rng.uniform(0, 39, (35 * images, 1))
    found = true.repeat(5, axis=0) + off * rng.uniform(-1, 1, (35 * images, 4))
    scores = rng.random(35 * images) / (1 + off[:, 0])
    truths = zip(image.tolist(), label.tolist(), true.tolist(), strict=True)
    columns = image.repeat(5), label.repeat(5), found, scores
    return list(truths), list(zip(*(each.tolist() for each in columns), strict=True))


def as_coco(image, label, box, score=None):
    width, height = box[2] - box[0], box[3] - box[1]
    return {"image_id": image, "category_id": label, "bbox": [*box[:2], width, height]} | (
        {"area": width * height, "iscrowd": 0} if score is None else {"score": score}
    )


def coco_map(library, evaluator, truths, detections):
    """Gives a function that scores data which the tool has loaded already."""
    known = library.COCO(
        {
            "images": [{"id": n, "width": 600, "height": 600} for n in {t[0] for t in truths}],
            "categories": [{"id": n, "name": str(n)} for n in range(1, 81)],
            "annotations": [as_coco(*each) | {"id": n} for n, each in enumerate(truths, start=1)],
        }
    )
    found = known.loadRes([as_coco(*each) for each in detections])

    def evaluate():
        job = evaluator(known, found, "bbox")
        with contextlib.redirect_stdout(io.StringIO()):
            job.evaluate()
            job.accumulate()
            job.summarize()
        return job.stats[0]

    return evaluate


def detection(sizes):
    heading("COCO mAP of 175,000 detections", "Peer", "Its time", "Ours")
    data = made_up_detections()
    ours = partial(cm.mean_average_precision, *data)
    peers = {
        "faster-coco-eval": coco_map(faster_coco_eval, faster_coco_eval.COCOeval_faster, *data),
        "hotcoco": coco_map(hotcoco, hotcoco.COCOeval, *data),
    }
    for name, peer in peers.items():
        assert abs(peer() - ours()) < 1e-9
        row(name, ms(theirs := seconds(peer)), versus(seconds(ours), theirs))
