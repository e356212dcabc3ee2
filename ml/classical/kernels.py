"""Kernels, all made from the same products of rows."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from ml.classical.rows import Floats


class Shape(IntEnum):
    """A polynomial's number is its degree."""

    RBF = 0
    LINEAR = 1
    QUADRATIC = 2
    CUBIC = 3


@dataclass(frozen=True, slots=True, order=True)
class Kernel:
    shape: Shape
    gamma: float = 1.0


@dataclass
class Geometry:
    """How each of some (N, D) rows lies to each of (M, D) others, for any number of kernels."""

    rows: Floats
    others: Floats

    @cached_property
    def products(self) -> Floats:
        return self.rows @ self.others.T

    @cached_property
    def squared_distances(self) -> Floats:
        distances = -2 * self.products
        distances += np.square(self.rows).sum(axis=1)[:, None]
        distances += np.square(self.others).sum(axis=1)
        return distances

    def gram(self, kernel: Kernel) -> Floats:
        """(N, M), as LIBSVM defines each kernel, with 1 as a polynomial's constant."""
        match kernel.shape:
            case Shape.LINEAR:
                return kernel.gamma * self.products
            case Shape.RBF:
                exponents = -kernel.gamma * self.squared_distances
                return np.exp(exponents, out=exponents)
            case Shape.QUADRATIC:
                return np.square(kernel.gamma * self.products + 1)
            case Shape.CUBIC:
                base = kernel.gamma * self.products + 1
                return base * base * base
