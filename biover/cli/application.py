"""The `biover` program, gathered from the modules in `commands`."""

import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from biover.cli import ERROR, commands
from biover.errors import InputError


def application() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        help="Verify a claimed identity, from one passport photo to CCTV stills or clips.",
        epilog="Exit status: 0 match or success, 1 no match, 2 error, 3 inconclusive.",
        add_completion=False,
        context_settings={"help_option_names": ["--help", "-h"]},
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def _unabridge(group: object) -> None:
    """Have a list of commands wrap their summaries, where Typer would cut them short."""
    for command in getattr(group, "commands", {}).values():
        command.short_help = command.help.partition("\n\n")[0]
        _unabridge(command)


def run() -> int:
    """The exit status of the command in `sys.argv`. A mistake in typing it is an error like any other."""
    program = typer.main.get_command(application())
    _unabridge(program)
    try:
        return program(prog_name="biover", standalone_mode=False) or 0
    except typer.Abort:
        raise InputError("the input ended before an answer was given") from None
    except typer.TyperException as error:
        message, context = error.format_message(), getattr(error, "ctx", None)
        if message.startswith("Usage:"):  # a group was named without a command
            print(message, file=sys.stderr)
            return ERROR
        command = context.command_path if context else "biover"
        if command == "biover" and hasattr(error, "option_name") and len(sys.argv) > 2:
            message = f"put {error.option_name} after the command"
        raise InputError(f"{message.rstrip('.')} (see `{command} --help`)") from None


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"biover {version('biover')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    pass
