"""Grade a class, on every core, doing only what has changed."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing

import psutil
from tqdm import tqdm

from cmlearn.classroom.grading.grader import Grader
from cmlearn.classroom.results import Submission


def grade_all(grader: Grader, submissions: Sequence[Submission]) -> int:
    """Gives the number that needed grading."""
    due = [each for each in submissions if not grader.is_done(each)]
    if due:
        _grade(grader, due)
    return len(due)


def _grade(grader: Grader, due: Sequence[Submission]) -> None:
    """Threads are enough: each waits on a student's process for most of its time."""
    with ThreadPoolExecutor(_workers(grader)) as pool, closing(grader.launcher()) as launcher:
        try:
            jobs = {pool.submit(grader.grade, each, launcher): each for each in due}
            for job in tqdm(as_completed(jobs), "Grading", len(due), unit="file", disable=None):
                grader.keep(jobs.pop(job), job.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _workers(grader: Grader) -> int:
    """One more than the cores keeps them busy. All must fit in memory even at their limit."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    room = psutil.virtual_memory().available // (grader.course.settings.megabytes * 2**20)
    return max(1, min((cores or 1) + 1, room))
