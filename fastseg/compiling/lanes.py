"""Sixteen float32 numbers that kernels compute with at once, in the processor's vector registers.

Numba vectorises long loops, but not the short ones over a row of sixteen. Lanes add, subtract, multiply and divide
with the usual operators. Without the compiler they are NumPy arrays.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from ..arrays import Array
from .jit import builder, empty, helper, i64, kernel

LANES = 16
_LINE_BYTES = 64

_FIRST_WOVEN, _SECOND_WOVEN = np.arange(2 * LANES).reshape(2, LANES).T.reshape(2, LANES)
_EVENS = np.arange(0, 2 * LANES, 2)

Lanes = Any


@helper
def first_aligned(room: Array) -> int:
    """The first of some float32 numbers that starts a cache line, which holds LANES of them."""
    return -i64(room.ctypes.data) // room.itemsize % LANES


@builder
def aligned_rows(count: int) -> Array:
    """Empty rows that each fill one cache line. One that straddles two takes up to twice as long."""
    room = empty((count + 1) * LANES, np.float32)
    first = first_aligned(room)
    return room[first : first + count * LANES].reshape((count, LANES))


def new_rows(*shape: int) -> Array:
    """The same for Python, in any shape."""
    room = np.empty((math.prod(shape) + 1) * LANES, np.float32)
    return np.ndarray((*shape, LANES), np.float32, room, _bytes_to_skip(room))


@kernel
def _bytes_to_skip(room: Array) -> int:
    return first_aligned(room) * room.itemsize


def load(row: Array) -> Lanes:
    """A contiguous row of LANES numbers."""
    return row.copy()


def store(row: Array, lanes: Lanes) -> None:
    row[:] = lanes


def load_at(numbers: Array, start: int) -> Lanes:
    """LANES numbers from anywhere in a C-ordered array, taken as flat. That spares the cost of making a slice."""
    return numbers.reshape(-1)[start : start + LANES].copy()


def store_at(numbers: Array, start: int, lanes: Lanes) -> None:
    numbers.reshape(-1)[start : start + LANES] = lanes


def every_at(numbers: Array, at: int) -> Lanes:
    """One number of such an array, in every lane."""
    return every(numbers.reshape(-1)[at])


def load_levels(flat: Array, start: int) -> Lanes:
    """LANES numbers of uint16."""
    return flat[start : start + LANES].astype(np.float32)


def load_every_third(flat: Array, start: int) -> Lanes:
    """One channel of LANES pixels of uint16. It reads 3 × LANES numbers."""
    return flat[start : start + 3 * LANES : 3].astype(np.float32)


def prefetch(numbers: Array, start: int) -> None:
    """Start to bring a cache line in. It may lie past the end."""


def every(number: float | np.float32) -> Lanes:
    """One number in every lane."""
    return np.full(LANES, number, np.float32)


def larger(a: Lanes, b: Lanes) -> Lanes:
    return np.where(a > b, a, b)


def smaller(a: Lanes, b: Lanes) -> Lanes:
    return np.where(a < b, a, b)


def root(lanes: Lanes) -> Lanes:
    return np.sqrt(lanes)


def at_least(a: Any, b: Any) -> Any:
    """`max` of two numbers of one type, neither NaN. Where a loop stores it over `a`, that needs no masked store."""
    return max(a, b)


def at_most(a: Any, b: Any) -> Any:
    return min(a, b)


def first_woven(a: Lanes, b: Lanes) -> Lanes:
    """The first halves of both, in turns: a[0], b[0], a[1], b[1] and so on."""
    return np.append(a, b)[_FIRST_WOVEN]


def second_woven(a: Lanes, b: Lanes) -> Lanes:
    return np.append(a, b)[_SECOND_WOVEN]


def evens(a: Lanes, b: Lanes) -> Lanes:
    """Every other number of `a`, and then of `b`."""
    return np.append(a, b)[_EVENS]


def chosen(gate: Lanes, a: Lanes, b: Lanes) -> Lanes:
    """`a` where `gate` is positive, and `b` elsewhere."""
    return np.where(gate > 0, a, b)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FLAGS = ["contract"]  # lets a product and a sum become one instruction
_ALIGNMENT = 4
_READ_DATA_SOON = 0, 2, 1  # as llvm.prefetch takes that


@register_model(_LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _is_row(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (types.float32, 1, "C")


def _is_block(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.layout) == (types.float32, "C")


def _address(context: Any, builder: Any, kind: Any, row: Any, *start: Any) -> Any:
    first = context.make_array(kind)(context, builder, row).data
    return builder.bitcast(builder.gep(first, start) if start else first, _VECTOR.as_pointer())


type_callable(load)(lambda context: lambda row: _LANES if _is_row(row) else None)
type_callable(store)(lambda context: lambda row, lanes: types.none if _is_row(row) and lanes == _LANES else None)
type_callable(load_at)(lambda context: lambda numbers, start: _LANES if _is_block(numbers) else None)
type_callable(store_at)(lambda context: lambda numbers, start, lanes: types.none if _is_block(numbers) else None)
type_callable(every_at)(lambda context: lambda numbers, at: _LANES if _is_block(numbers) else None)
type_callable(prefetch)(lambda context: lambda numbers, start: types.none if numbers.layout == "C" else None)
type_callable(every)(lambda context: lambda number: _LANES if isinstance(number, types.Number) else None)
type_callable(root)(lambda context: lambda lanes: _LANES if lanes == _LANES else None)


@lower_builtin(load, types.Array)
@lower_builtin(load_at, types.Array, types.int64)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature.args[0], *arguments), align=_ALIGNMENT)


class _PlainStore(ir.StoreInstr):
    """LLVM turns the store of a choice into a masked one, which takes AMD's AVX2 ten times as long. Unless volatile."""

    def descr(self, text: list[str]) -> None:
        super().descr(text)
        text[-1] = text[-1].replace("store", "store volatile", 1)


@lower_builtin(store, types.Array, _LanesType)
@lower_builtin(store_at, types.Array, types.int64, _LanesType)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, signature.args[0], *arguments[:-1])
    builder.store(arguments[-1], address, align=_ALIGNMENT).__class__ = _PlainStore
    return context.get_dummy_value()


@lower_builtin(prefetch, types.Array, types.int64)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = builder.bitcast(_address(context, builder, signature.args[0], *arguments), ir.IntType(8).as_pointer())
    flags = [ir.IntType(32)(flag) for flag in _READ_DATA_SOON]
    kind = ir.FunctionType(ir.VoidType(), [own.type for own in (address, *flags)])
    builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, *flags])
    return context.get_dummy_value()


@lower_builtin(every, types.Number)
def _every(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _in_every_lane(builder, context.cast(builder, arguments[0], signature.args[0], types.float32))


@lower_builtin(every_at, types.Array, types.int64)
def _every_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = builder.bitcast(_address(context, builder, signature.args[0], *arguments), ir.FloatType().as_pointer())
    return _in_every_lane(builder, builder.load(address))


def _in_every_lane(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@lower_builtin(root, _LanesType)
def _root(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    name, kind = f"llvm.sqrt.v{LANES}f32", ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), arguments)


type_callable(chosen)(lambda context: lambda gate, a, b: _LANES if gate == a == b == _LANES else None)


@lower_builtin(chosen, _LanesType, _LanesType, _LanesType)
def _chosen(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    gate, a, b = arguments
    return builder.select(builder.fcmp_ordered(">", gate, _VECTOR(None)), a, b)


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    """Compile a function of two lanes as `emit(builder, a, b)`."""
    type_callable(function)(lambda context: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(function, _LanesType, _LanesType)(lambda context, builder, _, arguments: emit(builder, *arguments))


def _define_widening(function: Callable[..., Any], step: int) -> None:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.VectorType(ir.IntType(16), step * LANES)
        address = builder.bitcast(_address(context, builder, signature.args[0], *arguments), kind.as_pointer())
        levels = builder.load(address, align=2)
        places = ir.VectorType(ir.IntType(32), LANES)(list(range(0, step * LANES, step)))
        return builder.uitofp(builder.shuffle_vector(levels, levels, places), _VECTOR)

    type_callable(function)(lambda context: lambda flat, start: _LANES if flat.dtype == types.uint16 else None)
    lower_builtin(function, types.Array, types.int64)(emit)


def _define_bound(function: Callable[..., Any], of_floats: str, comparison: str) -> None:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, (a, b) = signature.return_type, arguments
        if isinstance(kind, types.Float):
            bound = builder.module.declare_intrinsic(of_floats, [a.type], ir.FunctionType(a.type, [a.type] * 2))
            return builder.call(bound, arguments, fastmath=("nnan", "nsz"))
        compare = builder.icmp_signed if kind.signed else builder.icmp_unsigned
        return builder.select(compare(comparison, a, b), a, b)

    type_callable(function)(lambda context: lambda a, b: a if a == b and isinstance(a, types.Number) else None)
    lower_builtin(function, types.Number, types.Number)(emit)


def _define_shuffle(function: Callable[..., Any], places: Array) -> None:
    mask = ir.VectorType(ir.IntType(32), LANES)(places.tolist())
    _define(function, lambda builder, a, b: builder.shuffle_vector(a, b, mask))


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FLAGS))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FLAGS))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FLAGS))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(smaller, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define_widening(load_levels, 1)
_define_widening(load_every_third, 3)
_define_bound(at_least, "llvm.maxnum", ">")
_define_bound(at_most, "llvm.minnum", "<")
_define_shuffle(first_woven, _FIRST_WOVEN)
_define_shuffle(second_woven, _SECOND_WOVEN)
_define_shuffle(evens, _EVENS)


@helper
def fill_from(flat: Array, start: int, count: int, number: np.float32) -> None:
    """Write a number `count` times and at least once, in whole lanes. So up to LANES - 1 more are overwritten."""
    store_at(flat, start, every(number))
    for at in range(start + LANES, start + count, LANES):
        store_at(flat, at, every(number))


@helper
def fetch_span(numbers: Array, start: int, count: int) -> None:
    """Start to bring in the cache lines of `count` numbers."""
    step = _LINE_BYTES // numbers.itemsize
    for at in range(start, start + count + step - 1, step):
        prefetch(numbers, at)
