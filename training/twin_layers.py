"""The default method's layers in PyTorch, so that their weights have gradients."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from fastseg.arrays import Array
from fastseg.compiling.jit import empty, helper, kernel, u64
from fastseg.compiling.lanes import LANES, Lanes, every, larger, load, new_rows, smaller, store
from fastseg.methods.fused.layers import GROWTH_BOUNDS, LINEAR, RELU, dense, dense_clues, grow, means, rivals, spread

GROWTH = np.inf
"""A third activation, which stands for LINEAR and then `grow`."""


class Groups(NamedTuple):
    """A partition of the rows."""

    of_row: Array  # uint32
    number: int


def as_array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


class TwinLayers:
    """The package's layers with some `matrices`, on a row for each slot and node."""

    def __init__(self, matrices: Mapping[str, Tensor]) -> None:
        self.matrices = matrices

    def dense(
        self, name: str, activation: float, *inputs: Any, plus: Tensor | None = None, at: Array | None = None
    ) -> Tensor:
        tensors = [torch.as_tensor(x) for x in inputs]
        matrix = self.matrices[name]
        offsets = matrix[-1:] if plus is None else plus
        return _Dense.apply(activation, at, matrix, offsets, *tensors)

    def spread(self, rows: Tensor, costs: Tensor, pace: Tensor, ends: Array, slots: int) -> Tensor:
        return _Spread.apply(rows, costs * pace, ends, slots)

    def rivals(self, rows: Tensor, slots: int) -> Tensor:
        return _Rivals.apply(rows, slots)

    def means(self, rows: Tensor, groups: Groups) -> Tensor:
        return _Means.apply(rows, groups)


class _Dense(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, activation: float, at: Array | None, matrix: Tensor, offsets: Tensor, *inputs: Tensor
    ) -> Tensor:
        out = _rows_like(inputs[0])
        out.numpy()[:] = as_array(offsets) if at is None else as_array(offsets).take(at, axis=0)
        floor = LINEAR if activation == GROWTH else activation
        if inputs[0].shape[1] == LANES:
            _dense(tuple(map(as_array, inputs)), as_array(matrix), floor, out.numpy())
        else:
            _dense_clues(as_array(inputs[0].T), as_array(matrix), floor, out.numpy())
        if activation == GROWTH:
            _grow(out.numpy())
        context.save_for_backward(out, matrix, *inputs)
        context.facts = activation, at, len(offsets)
        return out

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        (gradient,), (out, matrix, *inputs) = gradients, context.saved_tensors
        activation, at, offsets = context.facts
        if activation == RELU:
            gradient = torch.ops.aten.threshold_backward(gradient, out, 0)
        elif activation == GROWTH:
            base = out.sqrt().sqrt_().sqrt_().sqrt_()
            is_free = (base > 1.001 + GROWTH_BOUNDS[0] / 16) & (base < 0.999 + GROWTH_BOUNDS[1] / 16)
            gradient = gradient * out / base * is_free
        by_matrix = torch.zeros_like(matrix)
        by_inputs, used = [], 0
        for x, is_wanted in zip(inputs, context.needs_input_grad[4:], strict=True):
            rows = slice(used, used := used + x.shape[1])
            _add_products(x.detach().numpy(), as_array(gradient), by_matrix[rows].numpy())
            by_inputs.append(_times(gradient, matrix[rows].T) if is_wanted else None)
        if at is not None or offsets == 1:
            by_offsets = torch.zeros(offsets, LANES)
            _add_rows(as_array(gradient), np.zeros(len(out), np.uint32) if at is None else at, by_offsets.numpy())
            return None, None, by_matrix, by_offsets, *by_inputs
        return None, None, by_matrix, gradient, *by_inputs


def _times(rows: Tensor, matrix: Tensor) -> Tensor:
    out = _rows_like(rows).zero_()
    _dense((as_array(rows),), as_array(matrix), LINEAR, out.numpy())
    return out


def _rows_like(rows: Tensor) -> Tensor:
    return torch.from_numpy(new_rows(len(rows)))


@kernel
def _dense(inputs: tuple[Array, ...], matrix: Array, floor: float, out: Array) -> None:
    dense(inputs, matrix, floor, out)


@kernel
def _dense_clues(clues: Array, matrix: Array, floor: float, out: Array) -> None:
    dense_clues(clues, 0, matrix, floor, out)


@kernel
def _grow(rows: Array) -> None:
    grow(rows)


@kernel
def _add_products(x: Array, gradient: Array, out: Array) -> None:
    """out += xᵀ gradient, in blocks of rows that stay in the cache."""
    last = x.shape[1] - 1
    for first in range(0, len(x), 128):
        for column in range(0, last + 1, 4):
            i, j = u64(column), u64(min(column + 1, last))
            k, m = u64(min(column + 2, last)), u64(min(column + 3, last))
            a, b, c, d = load(out[i]), load(out[j]), load(out[k]), load(out[m])
            for row in range(u64(first), u64(min(first + 128, len(x)))):
                own = load(gradient[row])
                a = a + every(x[row, i]) * own
                b = b + every(x[row, j]) * own
                c = c + every(x[row, k]) * own
                d = d + every(x[row, m]) * own
            store(out[i], a)
            store(out[j], b)
            store(out[k], c)
            store(out[m], d)


@kernel
def _add_rows(rows: Array, at: Array, out: Array) -> None:
    for row in range(len(rows)):
        store(out[at[row]], load(out[at[row]]) + load(rows[row]))


class _Means(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, groups: Groups) -> Tensor:
        context.groups = groups
        out = new_rows(groups.number)
        _means(as_array(rows), groups.of_row, out)
        return torch.from_numpy(out)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        of_row, number = context.groups
        counts = np.bincount(of_row, minlength=number).clip(1).astype(np.float32)
        return torch.from_numpy((as_array(gradients[0]) / counts[:, None]).take(of_row, axis=0)), None


@kernel
def _means(rows: Array, group: Array, out: Array) -> None:
    found = means(rows, group, len(out))
    for own in range(len(out)):
        store(out[own], load(found[own]))


@kernel
def _rivals(rows: Array, out: Array) -> None:
    rivals(rows, 0, rows.shape[1], out)


class _Rivals(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, slots: int) -> Tensor:
        context.rows = as_array(rows).reshape(slots, -1, LANES)
        out = _rows_like(rows)
        _rivals(context.rows, out.numpy().reshape(context.rows.shape))
        return out

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        by_rows = new_rows(len(gradients[0]))
        _rivals_backward(
            context.rows, as_array(gradients[0]).reshape(context.rows.shape), by_rows.reshape(context.rows.shape)
        )
        return torch.from_numpy(by_rows), None


@helper
def _is_above(a: Lanes, b: Lanes) -> Lanes:
    """1 or 0."""
    return smaller(larger((a - b) * every(1e30), every(0)), every(1))


@kernel
def _rivals_backward(rows: Array, gradient: Array, by_rows: Array) -> None:
    """The two sweeps of `rivals`, each undone from its end."""
    slots = len(rows)
    earlier, later = empty((slots, LANES), np.float32), empty((slots, LANES), np.float32)
    for node in range(rows.shape[1]):
        up = down = every(-1e6)
        for slot in range(slots):
            store(earlier[slot], up)
            store(later[slots - 1 - slot], down)
            up, down = larger(up, load(rows[slot, node])), larger(down, load(rows[slots - 1 - slot, node]))
        carried = every(0)
        for slot in range(slots - 1, -1, -1):
            taken = carried * _is_above(load(rows[slot, node]), load(earlier[slot]))
            store(by_rows[slot, node], taken)
            carried = carried - taken + load(gradient[slot, node]) * _is_above(load(earlier[slot]), load(later[slot]))
        carried = every(0)
        for slot in range(slots):
            taken = carried * _is_above(load(rows[slot, node]), load(later[slot]))
            store(by_rows[slot, node], load(by_rows[slot, node]) + taken)
            carried = (
                carried
                - taken
                + load(gradient[slot, node]) * (every(1) - _is_above(load(earlier[slot]), load(later[slot])))
            )


@kernel
def _spread(rows: Array, costs: Array, ends: Array) -> None:
    for slot in range(0, len(rows), 2):
        spread(rows[slot], rows[min(slot + 1, len(rows) - 1)], costs, every(1), ends)


class _Spread(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, costs: Tensor, ends: Array, slots: int) -> Tensor:
        context.facts = as_array(rows).reshape(slots, -1, LANES), as_array(costs), ends
        out = _rows_like(rows).copy_(rows)
        _spread(out.numpy().reshape(slots, -1, LANES), as_array(costs), ends)
        return out

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        rows, costs, ends = context.facts
        forth = np.vstack((ends, np.arange(len(costs), dtype=np.uint32)))
        route = np.hstack((forth, forth[[1, 0, 2], ::-1]))
        by_rows, by_costs = gradients[0].clone(memory_format=torch.contiguous_format), torch.zeros(costs.shape)
        scratch = new_rows(rows.shape[1]), new_rows(route.shape[1])
        _spread_backward(rows, costs, route, *scratch, by_rows.numpy().reshape(rows.shape), by_costs.numpy())
        return by_rows, by_costs, None, None


@kernel
def _spread_backward(
    rows: Array, costs: Array, route: Array, own: Array, taken: Array, by_rows: Array, by_costs: Array
) -> None:
    """Note which steps took a value over, and hand the gradient back along those."""
    for slot in range(len(rows)):
        for node in range(len(own)):
            store(own[node], load(rows[slot, node]))
        for step in range(route.shape[1]):
            offer = load(own[route[0, step]]) - load(costs[route[2, step]])
            held = load(own[route[1, step]])
            store(taken[step], _is_above(offer, held))
            store(own[route[1, step]], larger(offer, held))
        gradient = by_rows[slot]
        for back in range(route.shape[1]):
            step = u64(route.shape[1] - 1 - back)
            source, target, edge = route[0, step], route[1, step], route[2, step]
            passed = load(gradient[target]) * load(taken[step])
            store(gradient[target], load(gradient[target]) - passed)
            store(gradient[source], load(gradient[source]) + passed)
            store(by_costs[edge], load(by_costs[edge]) - passed)
