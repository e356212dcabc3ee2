"""A genetic search over settings that are each a number from 0 to 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Genome = tuple[float, ...]
Fitness = Callable[[Sequence[Genome]], Sequence[float]]
"""Rates a whole generation at once, so that its members can share work."""

BITS = 5
ELITE = 0.1
CROSSOVER = 0.7
MUTATIONS = 0.7
"""How many bits of a child flip, on average."""


@dataclass(frozen=True, slots=True)
class Schedule:
    population: int = 20
    generations: int = 100


@dataclass(frozen=True, slots=True)
class Evolution:
    """The fittest genome, and the best and the mean fitness of each generation."""

    fittest: Genome
    best: tuple[float, ...]
    mean: tuple[float, ...]


def evolve(fitness: Fitness, genes: int, schedule: Schedule, seed: int) -> Evolution:
    """Among equally fit genomes the lowest wins, by its first gene and then by the next."""
    random = np.random.default_rng(seed)
    population = random.random((schedule.population, genes * BITS)) < 0.5
    best, mean = [], []
    for _ in range(schedule.generations):
        genomes = decode(population)
        scores = np.array(fitness(genomes))
        order = sorted(range(len(genomes)), key=lambda each: (-scores[each], genomes[each]))
        best.append(float(scores.max()))
        mean.append(float(scores.mean()))
        population = _breed(population[order], random)
    return Evolution(genomes[order[0]], tuple(best), tuple(mean))


def decode(population: NDArray[np.bool_]) -> list[Genome]:
    """Genes are Gray codes, in which the next value up or down is one flip away."""
    binary = np.logical_xor.accumulate(population.reshape(len(population), -1, BITS), axis=2)
    genes = binary @ 2 ** np.arange(BITS)[::-1] / (2**BITS - 1)
    return [tuple(genome) for genome in genes.tolist()]


def _breed(ranked: NDArray[np.bool_], random: np.random.Generator) -> NDArray[np.bool_]:
    """The fittest come first and survive. Parents are drawn by rank, since accuracies lie close."""
    size, length = ranked.shape
    kept = max(1, round(ELITE * size))
    born = size - kept
    odds = np.arange(size, 0, -1.0)
    mothers, fathers = ranked[random.choice(size, (2, born), p=odds / odds.sum())]
    cuts = np.where(random.random(born) < CROSSOVER, random.integers(1, length, born), length)
    children = np.where(np.arange(length) < cuts[:, None], mothers, fathers)
    flips = random.random(children.shape) < MUTATIONS / length
    return np.concatenate([ranked[:kept], children ^ flips])
