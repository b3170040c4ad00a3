"""A learner's function is stopped at its limits, however it loops and wherever it is called."""

import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from textwrap import indent

import pytest

from cmlearn.checking import calling
from cmlearn.checking.calling import run_cases

CASES = [{"n": 1}, {"n": 2}]
LOOPS = [
    "while True: pass",
    "while n:\n    print('again' * 1000)",
    "while True:\n    try:\n        n += 1\n    except:\n        pass",
    "while True:\n    try:\n        while True: n += 1\n    except:\n        continue",
    "while True:\n    try:\n        n += 1\n    except BaseException as e:\n        kept = e",
    "while True:\n    try:\n        n += 1\n    finally:\n        continue",
    "def step():\n    try:\n        while n: pass\n    except:\n        return\nwhile n: step()",
    "try:\n    while True: pass\nexcept:\n    return 0.5",
    "import contextlib\nwhile n:\n    with contextlib.suppress(BaseException):\n        while n: 0",
    "import itertools\nreturn sum(0 for _ in itertools.count())",
    "def calls(k):\n    return k and calls(k - 1) + calls(k - 1)\nreturn calls(80)",
    "def values():\n    while True: pass\n    yield\nreturn values()",
]


def function_of(body):
    names = {}
    exec(f"def answer(n):\n{indent(body, '    ')}", names)
    return names["answer"]


def in_a_thread(*arguments):
    with ThreadPoolExecutor() as aside:
        return aside.submit(run_cases, *arguments).result()


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("run", [run_cases, in_a_thread])
@pytest.mark.parametrize("body", LOOPS)
def test_an_endless_loop_is_stopped(body, run, monkeypatch, capsys):
    monkeypatch.setattr(calling, "CPU_SECONDS", 0.01)
    tracer = sys.gettrace()
    assert [result.kind for result in run(function_of(body), CASES)] == ["stopped"] * 2
    assert capsys.readouterr() == ("", "")
    assert sys.gettrace() is tracer and not tracemalloc.is_tracing()
    assert sys.exception() is None


def test_a_loop_that_only_waits_is_stopped(monkeypatch):
    monkeypatch.setattr(calling, "WAITING_SECONDS", 0.1)
    waiting = function_of("import time\nwhile True: time.sleep(0.01)")
    assert run_cases(waiting, CASES)[0].message == "more than 0.1 seconds"


@pytest.mark.parametrize("step", ["kept.append(np.ones(10**4))", "kept.append([n] * 999)"])
def test_a_loop_that_fills_the_memory_is_stopped(step, monkeypatch):
    monkeypatch.setattr(calling, "MEGABYTES", 10)
    greedy = function_of(f"import numpy as np\nkept = []\nwhile True: {step}")
    assert run_cases(greedy, CASES)[0].message == "more than 10 MB of memory"


def test_the_cases_before_a_stopped_call_keep_their_results(monkeypatch):
    monkeypatch.setattr(calling, "CPU_SECONDS", 0.01)
    first, second = run_cases(function_of("while n == 2: pass\nreturn n"), CASES)
    assert (first.value, second.kind, second.line_number) == (1, "stopped", 2)


def test_cases_that_run_out_early_get_no_results():
    class OneAtATime(list):  # as the sandbox's do, for a slow function
        def __iter__(self):
            yield self[0]

    assert len(run_cases(function_of("return n"), OneAtATime(CASES))) == 1


def test_only_the_code_that_was_handed_out_is_unattempted():
    starter = 'def answer(n):\n    """Count."""\n    return len([n for _ in "ab"])'
    kinds = [
        run_cases(function_of(body), CASES, starter=starter)[0].kind
        for body in ("# Hm.\nreturn len([n for _ in 'ab'])", "return len([n == 1 for _ in 'ab'])")
    ]
    assert kinds == ["unattempted", "value"]
