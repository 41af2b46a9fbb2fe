"""Write docs/commands.md from the commands themselves: `python -m tests.support.command_reference`."""

from pathlib import Path

import typer

from biover.cli.application import application

PAGE = Path(__file__).parents[2] / "docs/commands.md"

OPENING = """\
# Commands

<!-- Written by `python -m tests.support.command_reference`. Edit the commands' help, not this page. -->

| Exit status | Meaning |
|---|---|
| 0 | A match, or success |
| 1 | No match |
| 2 | An error or a crash, with one line on standard error. `BIOVER_DEBUG=1` adds the traceback. |
| 3 | Inconclusive: no usable face, or a system that is not calibrated |
| 130 | Interrupted by Ctrl-C |

Let someone in on status 0 alone. `biover --version` prints the version, and `--help` works after any command.

Every command takes `--json`, and then prints one object. For a verdict it has `outcome`, `score`, `fmr`,
`reason` and [more](calibration.md#what-a-verdict-states). For an error, `outcome` is `"error"` and `reason`
is the message.

| Command | Does |
|---|---|
"""


def commands(context):
    """The context of each command that is not a group."""
    if not hasattr(context.command, "commands"):
        yield context
    for name, command in getattr(context.command, "commands", {}).items():
        yield from commands(typer.Context(command, parent=context, info_name=name))


def row(*cells):
    return "| " + " | ".join(" ".join(cell.replace("|", r"\|").split()) for cell in cells) + " |"


def summary(context):
    name = context.command_path
    link = f"[`{name.removeprefix('biover ')}`](#{name.replace(' ', '-')})"
    return row(link, context.command.help.partition("\n\n")[0])


def name_of(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    value = "" if parameter.is_flag else parameter.metavar or parameter.name.upper()
    return f"{', '.join(parameter.opts + parameter.secondary_opts)} {value}".strip()


def section(context):
    command = context.command
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    words = [name_of(one) if one.required else f"[{name_of(one)}]" for one in arguments]
    usage = " ".join([context.command_path, *words, "[OPTIONS]"])
    records = [(name_of(one), one.get_help_record(context)[1]) for one in command.params]
    rows = [row(f"`{name}`", text.replace("<", "&lt;")) for name, text in records if name != "--json"]
    table = ["", "| Argument | Meaning |", "|---|---|", *rows] if rows else []
    return "\n".join([f"## {context.command_path}", "", command.help, "", "```sh", usage, "```", *table])


def reference():
    found = list(commands(typer.Context(typer.main.get_command(application()), info_name="biover")))
    return "\n\n".join([OPENING + "\n".join(map(summary, found)), *map(section, found)]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
