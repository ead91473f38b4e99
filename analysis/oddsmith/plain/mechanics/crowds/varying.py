"""A number that differs from trial to trial, in the hands of code that was written for one."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, NoReturn

import numpy as np

from oddsmith.engine.tabulate import cases_of, listed
from oddsmith.model.roll import Array

# Up to here, NumPy's sums and products are those of Python.
_LARGEST = 2**31


class Interruption(BaseException):
    def __init__(self) -> None:
        _raised.get([]).append(self)


_raised: ContextVar[list[Interruption]] = ContextVar("raised")


@contextmanager
def interruptible() -> Iterator[None]:
    """The first interruption comes out, even if the designer's code has caught it."""
    token = _raised.set(raised := list[Interruption]())
    try:
        yield
    finally:
        _raised.reset(token)
        if raised:
            raise raised[0]


class Split(Interruption):
    """The trials must go on apart, by their `labels`."""

    def __init__(self, labels: Array) -> None:
        super().__init__()
        self._labels = labels

    def parts(self) -> Iterator[Array]:
        labels = self._labels
        each = (False, True) if labels.dtype == bool else np.unique(labels)
        return (labels == label for label in each)


def agreed(values: Array) -> Any:
    """The value that every trial has."""
    if (values != values[0]).any():
        raise Split(values)
    return values.item(0)


def number_of(values: Array) -> Any:
    """A plain number, if the trials agree."""
    low, high = values.min(), values.max()
    if low != high and low > -_LARGEST and high < _LARGEST:
        return Varying(values if values.dtype.kind == "f" else values.astype(np.int64, copy=False))
    return agreed(values)


def each_of(function: Callable[..., int], *arguments: Any) -> Any:
    """What a function gives in each trial. Its arguments may hold `Varying` whole numbers."""
    varying: list[Varying] = []
    _replaced(arguments, varying.append)
    if not varying:
        return function(*arguments)
    cases, case = cases_of([each.values for each in varying], among=np.ones(1, bool))
    found = [
        function(*_replaced(arguments, partial(next, iter(values)))) for values in listed(cases)
    ]
    return np.array(found, np.int32).take(case)


def _replaced(value: Any, new: Callable[[Varying], Any]) -> Any:
    if isinstance(value, tuple):
        return tuple.__new__(type(value), [_replaced(part, new) for part in value])
    return new(value) if type(value) is Varying else value


def _sum(work: Callable[..., Any], then: Callable[[Array], Any] = number_of) -> Any:
    def method(self: Varying, *others: Any) -> Any:
        if not all(type(o) is Varying or is_ordinary(o) for o in others):
            raise Split(self.values)
        try:
            with np.errstate(all="raise"):
                return then(work(self.values, *(getattr(o, "values", o) for o in others)))
        except FloatingPointError:  # Python shall say what is wrong, and only where it is
            raise Split(self.values) from None

    return method


def _both_ways(work: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return _sum(work), _sum(lambda own, other: work(other, own))


def is_ordinary(number: Any) -> bool:
    return type(number) in (int, bool, float) and abs(number) < _LARGEST


def _whole(rounding: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda values: rounding(values).astype(np.int64)


class Varying:
    """It does sums on all its `values` at once. Whatever needs just one of them splits the trials.

    The values are never all the same, so it cannot get into a set, a cache or a text.
    """

    def __init__(self, values: Array) -> None:
        self.values = values

    def _split(self, *_: Any, **__: Any) -> NoReturn:
        raise Split(self.values)

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __neg__, __pos__, __abs__ = _sum(np.negative), _sum(np.positive), _sum(np.abs)
    __floor__, __ceil__, __trunc__ = (_sum(_whole(way)) for way in (np.floor, np.ceil, np.trunc))

    __lt__, __gt__ = _sum(operator.lt, agreed), _sum(operator.gt, agreed)
    __le__, __ge__ = _sum(operator.le, agreed), _sum(operator.ge, agreed)
    __eq__, __ne__ = _sum(operator.eq, agreed), _sum(operator.ne, agreed)
    __bool__ = _sum(lambda values: values != 0, agreed)
    __int__ = _sum(_whole(np.trunc), agreed)

    __hash__ = __repr__ = __format__ = __float__ = __array__ = __getattr__ = __round__ = _split
    __pow__ = __rpow__ = __divmod__ = __rdivmod__ = __invert__ = __and__ = __rand__ = _split
    __or__ = __ror__ = __xor__ = __rxor__ = __lshift__ = __rlshift__ = _split
    __rshift__ = __rrshift__ = __index__ = __reduce_ex__ = _split

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`."""
        return float if self.values.dtype.kind == "f" else int
