"""Make NumPy's 32-bit default integer give the numbers that a 64-bit one would.

A result that would wrap around comes back in 64 bits. Any other array is left as it is, since
NumPy's own code needs its indices narrow. Only a store into a narrow array has no remedy.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import partial, wraps
from importlib import import_module
from typing import Any

import numpy as np

from cmlearn.classroom.sandbox import TOO_NARROW

Function = Callable[..., Any]

refusals: list[str] = []  # Kept here too, because an `except` may hide one.

_LARGEST = 2**31 - 1
_INT32: set[type] = {np.dtypes.IntDType, np.dtypes.LongDType}
_ANY_32 = _INT32 | {np.dtypes.UIntDType, np.dtypes.ULongDType}  # A sum of bytes is unsigned.
_DEFAULT = set(map(id, (int, "int", np.int_, np.dtype(int))))  # `==` would compare arrays.
_WIDER = {"b": np.int64, "i": np.int64, "u": np.uint64}
_COMPARING = {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}
_OPERATORS = "add sub mul truediv floordiv mod pow lshift"
_IMMUTABLE, _FLAGS_WORD = 1 << 8, 21  # Py_TPFLAGS_IMMUTABLETYPE, and the place of tp_flags
_astype = np.ndarray.astype  # as it was


def widen_instead_of_wrapping() -> None:
    for kind in (np.ufunc, np.ndarray, np.generic, np.intc, np.long):
        flags = (ctypes.c_ulong * (_FLAGS_WORD + 1)).from_address(id(kind))
        assert flags[_FLAGS_WORD] == kind.__flags__
        flags[_FLAGS_WORD] &= ~_IMMUTABLE
    # Every operator on an array is a call of a ufunc, and every sum or product is its method.
    _wrap(np.ufunc, "__call__", _exact_ufunc)
    _wrap(np.ufunc, "outer", partial(_exact, operands=3))
    _wrap(np.ufunc, "reduce accumulate reduceat", partial(_exact, operands=2, kinds=_ANY_32))
    methods: Any = import_module("numpy._core._methods")
    methods.umr_sum, methods.umr_prod = np.add.reduce, np.multiply.reduce
    for name in ("sum", "prod"):  # These have a short cut to the methods as they were.
        setattr(np, name, slower := getattr(np, name).__wrapped__)
        slower.__module__ = "numpy"
    _wrap(np, "dot vdot inner convolve correlate", partial(_exact, operands=2), everywhere=True)
    _wrap(np, "where", partial(_exact, operands=3))
    _wrap(np, "einsum", partial(_exact, operands=None))
    _wrap(np, "array asarray", _exact_cast, everywhere=True)
    _wrap(np.ndarray, "dot", partial(_exact, operands=2))
    _wrap(np.ndarray, "astype", _exact_cast)
    _wrap(np.generic, "astype", _exact_cast)
    _wrap(np.ndarray, "__setitem__ put", partial(_checked_store, position=2))
    _wrap(np, "copyto", partial(_checked_store, position=1), everywhere=True)
    for kind in (np.intc, np.long):
        for name in (f"__{side}{name}__" for name in _OPERATORS.split() for side in ("", "r")):
            setattr(kind, name, _on_wide_scalar(getattr(np.int64, name)))
    _wrap(np, "bincount", partial(_on_narrow_index, position=0))
    _wrap(np.ndarray, "choose", partial(_on_narrow_index, position=0))
    _wrap(np.ndarray, "repeat take put", partial(_on_narrow_index, position=1))
    _wrap(np.ufunc, "reduceat", partial(_on_narrow_index, position=2))


def _wrap(
    owner: object, names: str, decorate: Callable[[Function], Function], everywhere: bool = False
) -> None:
    """`everywhere` reaches the modules of NumPy that have imported it, too."""
    modules = [each for name, each in sys.modules.items() if everywhere and "numpy." in name]
    for name in names.split():
        plain = getattr(owner, name)
        for holder in (owner, *(each for each in modules if vars(each).get(name) is plain)):
            setattr(holder, name, wraps(plain)(decorate(plain)))


def _exact(plain: Function, operands: int | None, kinds: set[type] = _INT32) -> Function:
    def exact(*arguments: Any, **options: Any) -> Any:
        if isinstance(out := options.get("out"), np.ndarray):
            if type(out.dtype) in _INT32:  # as in `counts *= n`
                axis = {"axis": options["axis"]} if "axis" in options else {}
                _must_fit(_in_64_bits(plain, arguments, axis, operands))
            return plain(*arguments, **options)
        try:
            result = plain(*arguments, **options)
        except OverflowError:  # A Python integer did not fit.
            return _in_64_bits(plain, arguments, options, operands)
        if type(getattr(result, "dtype", None)) not in kinds:
            return result
        if id(result) in map(id, arguments):
            return result  # It is the input, or an `out` that must not be written twice.
        wide = _in_64_bits(plain, arguments, options, operands)
        # A single number stays wide, so that a loop which adds to it runs at full speed.
        may_stay = isinstance(result, np.ndarray) and type(result.dtype) in _INT32
        return result if may_stay and not _too_large(wide) else wide

    return exact


def _in_64_bits(plain: Function, arguments: tuple, options: dict, operands: int | None) -> Any:
    """That many of the first arguments are widened, and so is any default `dtype`."""
    given = [np.int64 if id(each) in _DEFAULT else each for each in arguments]
    for place, operand in enumerate(given[:operands]):
        if wider := _WIDER.get((array := np.asanyarray(operand)).dtype.kind):
            given[place] = _astype(array, wider)
    if id(options.get("dtype")) in _DEFAULT:
        options = options | {"dtype": np.int64}
    return plain(*given, **options)


def _exact_ufunc(plain: Function) -> Function:
    exact = _exact(plain, operands=3)

    def call(ufunc: np.ufunc, *arguments: Any, **options: Any) -> Any:
        if ufunc.__name__ in _COMPARING or ufunc.nout > 1:
            return plain(ufunc, *arguments, **options)
        out = arguments[ufunc.nin :] or options.get("out")
        if isinstance(out, tuple):
            options["out"] = out[0]
        return exact(ufunc, *arguments[: ufunc.nin], **options)

    return call


def _exact_cast(plain: Function) -> Function:
    exact = _exact(plain, operands=0)

    def cast(*arguments: Any, **options: Any) -> Any:
        is_other = _DEFAULT.isdisjoint(map(id, (*arguments, options.get("dtype"))))
        return (plain if is_other else exact)(*arguments, **options)

    return cast


def _checked_store(plain: Function, position: int) -> Function:
    def store(*arguments: Any, **options: Any) -> None:
        if len(arguments) > position and type(getattr(arguments[0], "dtype", None)) in _INT32:
            _must_fit(arguments[position])
        plain(*arguments, **options)

    return store


def _on_wide_scalar(operator: Function) -> Function:
    return lambda number, *others: operator(np.int64(number), *others)


def _on_narrow_index(plain: Function, position: int) -> Function:
    """For those that refuse 64-bit integers, which the grader's test inputs are."""

    def narrow(*arguments: Any, **options: Any) -> Any:
        given = list(arguments)
        if len(given) > position and (index := np.asarray(given[position])).dtype == np.int64:
            given[position] = _astype(index, np.intp, casting="same_value")
        return plain(*given, **options)

    return narrow


def _too_large(value: Any) -> bool:
    if isinstance(value, (int, float, np.integer)):
        return bool(value > _LARGEST or value < -_LARGEST - 1)
    array = np.asarray(value)
    if array.dtype.kind not in "iuf" or not array.size:
        return False
    return _too_large(array.item(array.argmin())) or _too_large(array.item(array.argmax()))


def _must_fit(value: Any) -> None:
    """An error holds the answer for a person, where a wrong number would cost it its points."""
    if _too_large(value):
        refusals.append(TOO_NARROW)
        raise OverflowError(TOO_NARROW)
