"""The SOAP optimiser (Vyas et al., 2024): Adam, in the eigenvectors of the gradients' covariances.

On matrices this small it costs no more than Adam, and gets further in the same number of steps.
"""

import numpy as np

from fastseg.arrays import Array

_MOMENTUM, _MEMORY = 0.9, 0.99
_STEPS_PER_BASIS = 20
_DECAY = 0.01


class Soap:
    """Improves one matrix, in place."""

    def __init__(self, matrix: Array) -> None:
        self._matrix = matrix
        self._steps = 0
        self._mean = np.zeros(matrix.shape)
        self._square = np.zeros(matrix.shape)  # in the bases
        self._covariances = [np.zeros((side, side)) for side in matrix.shape]
        self._bases = [np.eye(side) for side in matrix.shape]

    def step(self, gradient: Array, rate: float) -> None:
        for covariance, rows in zip(self._covariances, (gradient, gradient.T), strict=True):
            covariance += (1 - _MEMORY) * (rows @ rows.T - covariance)
        if self._steps % _STEPS_PER_BASIS == 0:
            self._renew_bases()
        self._steps += 1
        left, right = self._bases
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _MEMORY) * ((left.T @ gradient @ right) ** 2 - self._square)
        mean = left.T @ self._mean @ right / (1 - _MOMENTUM**self._steps)
        spread = np.sqrt(self._square / (1 - _MEMORY**self._steps)) + 1e-8
        self._matrix -= rate * (left @ (mean / spread) @ right.T + _DECAY * self._matrix)

    def _renew_bases(self) -> None:
        left, right = (np.linalg.eigh(covariance).eigenvectors for covariance in self._covariances)
        self._square = (left.T @ self._bases[0]) ** 2 @ self._square @ (self._bases[1].T @ right) ** 2
        self._bases = [left, right]
