"""The `dicewatch` command: finds the subcommand, and turns every failure into one line."""

import importlib
import io
import os
import pkgutil
import sys
from typing import NoReturn

import click

from pi_app import commands

HELP_FLAGS = ["-h", "--help"]
INTERRUPTED = 130  # as shells report Ctrl-C
PIPE_CLOSED = 141  # and SIGPIPE


class Commands(click.Group):
    """Imports a command only when it is used, so that `play` never loads OpenCV."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{commands.__name__}.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in [*HELP_FLAGS, "--version"]):
            args = ["serve", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        # Caught here because click would give both of these status 1, which means bad input.
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            _drop_output()
            ctx.exit(PIPE_CLOSED)


@click.group(cls=Commands, context_settings={"help_option_names": HELP_FLAGS})
@click.version_option(package_name="dicewatch", message="dicewatch %(version)s")
def cli() -> None:
    """Read real dice with a camera, referee the game and call the result.

    With no command, runs `serve`. Try `dicewatch COMMAND --help`.
    """


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Names of files and players may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli.main(prog_name="dicewatch")
    except Exception as error:
        if os.environ.get("DICEWATCH_DEBUG"):
            raise
        click.echo(f"Error: {_explain(error)}", err=True)
        _drop_output()
        sys.exit(1)


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    cause = " ".join(str(error).split())
    return (
        f"unexpected {type(error).__name__}: {cause}. "
        "Run again with DICEWATCH_DEBUG=1 for details to put in a bug report."
    )


def _drop_output() -> None:
    """Keep Python from complaining, as it exits, of output that it cannot write."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
