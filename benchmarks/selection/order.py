"""Glossa's reading order against random order, on a public set."""

from pathlib import Path

import click

from benchmarks.selection.public_learners import load
from ml.progress import Silent
from ml.reports.document import in_words
from ml.selection.curves import Plan, Strategy
from ml.selection.simulation import simulate
from ml.selection.stand_in import stand_in


@click.command(help=__doc__)
@click.argument("source", type=click.Path(path_type=Path))
@click.argument("keys", nargs=-1, required=True)
@click.option("--features", type=click.Path(path_type=Path), required=True, help="A cache.")
@click.option("--labels", default=180)
@click.option("--seeds", default=30)
@click.option("--first-seed", default=0, help="The strategy was chosen on seeds from 5000.")
@click.option("--all-strategies", is_flag=True)
def main(
    source: Path,
    keys: tuple[str, ...],
    features: Path,
    labels: int,
    seeds: int,
    first_seed: int,
    all_strategies: bool,
) -> None:
    strategies = tuple(Strategy) if all_strategies else (Strategy.RANDOM, Strategy.GLOSSA)
    for key in keys:
        given = load(source, key, features)
        learner = stand_in(given.target, given.evidence, given.labels, given.patients)
        found = simulate(learner, Plan(seeds, labels, first_seed), Silent(), strategies)
        print(f"{key}: {found.patients} patients, {seeds} seeds")
        print(" " * 13, *(f"{count:5}" for count in found.labels))
        for curve in found.curves:
            print(f"  {curve.strategy:11}", *(f"{score.value:.3f}" for score in curve.scores))
        for curve in found.curves[1:]:
            print(
                f"  {curve.strategy}: average lead {in_words(curve.gain, signed=True)};",
                f"at {found.half} against random at {found.labels[-1]}",
                f"{in_words(curve.at_half, signed=True)}; reaches that at {curve.labels_to_match}",
            )


if __name__ == "__main__":
    main()
