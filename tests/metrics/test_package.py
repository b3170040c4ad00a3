import doctest
import inspect
import subprocess
import sys
from pathlib import Path

import cmlearn as cm

REFERENCE = Path(__file__).parents[2] / "docs" / "library.md"


def test_importing_loads_nothing_heavier_than_numpy():
    script = """
import sys, numpy
before = set(sys.modules)
import cmlearn
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert set(loaded.split()) <= {"cmlearn", "numpy"}


def test_every_public_function_has_an_example():
    functions = filter(inspect.isfunction, (getattr(cm, name) for name in cm.__all__))
    assert [function for function in functions if ">>>" not in function.__doc__] == []


def test_the_reference_names_everything():
    text = REFERENCE.read_text(encoding="utf-8")
    assert [name for name in cm.__all__ if f"`{name}" not in text] == []


def test_the_examples_in_the_reference_run():
    examples = REFERENCE.read_text(encoding="utf-8").replace("```", "\n")
    test = doctest.DocTestParser().get_doctest(examples, {}, REFERENCE.name, str(REFERENCE), 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted and not failed
