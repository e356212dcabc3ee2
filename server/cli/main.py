"""The table of commands. Listing them imports neither Django nor any command's module."""

import io
import pkgutil
import sys

import click

from server.config.bootstrap import loading, start_django

COMMANDS = {
    "serve": ("serve:serve", "Run the web server and both workers."),
    "worker": ("worker:worker", "Run one worker for a queue of jobs."),
    "study": ("study:study", "Create and list studies."),
    "user": ("user:user", "Add people to a study, and make API tokens."),
    "import": ("imports:imports", "Bring in photos, patients or labels."),
    "status": ("status:status", "Show how far a study has come."),
    "agreement": ("agreement:agreement", "Measure how well readers agree."),
    "pretrain": ("pretrain:pretrain", "Learn from a study's photos without labels."),
    "retrain": ("models:retrain", "Freeze a dataset, then train and score a model."),
    "promote": ("models:promote", "Make a model the live one for its question."),
    "models": ("models:models", "List a study's models, with their scores."),
    "predict": ("predictions:predict", "Run the live model on a folder of photos."),
    "score": ("predictions:score", "Score a model, or outside results, on the test patients."),
    "simulate": ("simulate:simulate", "Compare the reading order with random order."),
    "protocols": ("evaluate:protocols", "List the papers' protocols, with their inputs."),
    "evaluate": ("evaluate:evaluate", "Run a paper's whole evaluation, and write its report."),
    "runs": ("evaluate:runs", "List, resume, repeat and cancel runs of protocols."),
    "sheet": ("analysis:sheet", "Write the analysis sheet of one photo."),
    "features": ("analysis:features", "Write a table of every photo's measurements."),
    "calibrate": ("calibrate:calibrate", "Correct a device's colors from a photo of a chart."),
    "weights": ("models:weights", "Download pretrained weights for a machine with no internet."),
    "export": ("export:export", "Write out a study's photos and labels."),
    "flags": ("flags:flags", "List flagged photos, and keep or exclude them."),
    "patient": ("patient:patient", "Correct a patient, merge two, or move a photo."),
    "consent": ("consent:consent", "Record consent, for one patient or by table."),
    "withdraw": ("withdraw:withdraw", "End a patient's consent, and erase them on request."),
    "audit": ("audit:audit", "Search the log of who viewed, changed or exported what."),
    "backup": ("backup:backup", "Write everything into one file, while Glossa is in use."),
    "restore": ("restore:restore", "Fill an empty installation from a backup."),
    "verify": ("verify:verify", "Check stored files and consensus against the database."),
    "jobs": ("jobs:jobs", "List, follow, cancel and retry jobs."),
    "operations": ("operations:operations", "Show the workers, queues, failures and disks."),
    "health": ("health:health", "Say which parts are down."),
    "migrate": ("migrate:migrate", "Bring the database up to date."),
}


def start_or_explain() -> None:
    from django.core.exceptions import ImproperlyConfigured

    try:
        start_django()
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from error
    except OSError as error:
        raise click.ClickException(
            f"The data folder cannot be used: {error}. Set GLOSSA_DATA to a folder of your own."
        ) from error


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    @loading()
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # That one starts Django itself, once its web server is on the way.
        if cmd_name != "serve":
            start_or_explain()
        command: click.Command = pkgutil.resolve_name(f"server.cli.{COMMANDS[cmd_name][0]}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="glossa")
def glossa() -> None:
    """Label tongue and lip photos with several physicians, and train models on them.

    Everything is kept in the folder that GLOSSA_DATA names.
    """
    # Windows gives a pipe its own code page, in which a name may have no characters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
