"""Write docs/reference/commands.md from the commands: `python -m tests.support.command_reference`."""

from collections import Counter
from pathlib import Path

import typer

from biover.cli.application import application

PAGE = Path(__file__).parents[2] / "docs/reference/commands.md"

OPENING = """\
# Commands

<!-- Written by `python -m tests.support.command_reference`. Edit the commands' help, not this page. -->

| Exit status | Meaning |
|---|---|
| 0 | A match, or success |
| 1 | No match |
| 2 | An error or a crash, with one line on standard error. `BIOVER_DEBUG=1` adds the traceback. |
| 3 | Inconclusive, or a photo to enrol has no usable face |
| 130 | Interrupted by Ctrl-C |

Let someone in on status 0 alone. `biover --version` prints the version, and `--help` works after any command.

Every command takes `--json`, and then prints one object. For a verdict it has `outcome`, `score`, `fmr`,
`reason` and [more](verdicts.md#fields). For an error, `outcome` is `"error"` and `reason`
is the message.

"""

#: An option that this many commands have, with the same help, is described once.
MIN_SHARED = 3


def commands(context):
    """The context of each command that is not a group."""
    if not hasattr(context.command, "commands"):
        yield context
    for name, command in getattr(context.command, "commands", {}).items():
        yield from commands(typer.Context(command, parent=context, info_name=name))


def row(*cells):
    return "| " + " | ".join(" ".join(cell.replace("|", r"\|").split()) for cell in cells) + " |"


def link(context):
    name = context.command_path
    return f"[`{name.removeprefix('biover ')}`](#{name.replace(' ', '-')})"


def name_of(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    value = "" if parameter.is_flag else parameter.metavar or parameter.name.upper()
    return f"{', '.join(parameter.opts + parameter.secondary_opts)} {value}".strip()


def records(context):
    """The name and help of each argument and option."""
    found = [(name_of(one), one.get_help_record(context)[1]) for one in context.command.params]
    return [(name, text) for name, text in found if name != "--json"]


def shared_options(contexts):
    """Each such option, with its most common help."""
    counts = Counter(record for context in contexts for record in records(context))
    shared = {}
    for (name, text), count in counts.most_common():
        if name.startswith("--") and count >= MIN_SHARED and "[required]" not in text:
            shared.setdefault(name, text)
    return shared


def table(entries):
    rows = [row(f"`{name}`", text.replace("<", "&lt;")) for name, text in entries]
    return "\n".join(["| Argument | Meaning |", "|---|---|", *rows]) if rows else ""


def section(context, shared):
    command = context.command
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    words = [name_of(one) if one.required else f"[{name_of(one).strip('[]')}]" for one in arguments]
    usage = " ".join([context.command_path, *words, "[OPTIONS]"])
    own = [record for record in records(context) if record not in shared.items()]
    common = [
        f"`{name.split()[0].rstrip(',')}`" for name, text in records(context) if shared.get(name) == text
    ]
    also = common and f"[Shared options](#shared-options): {', '.join(common)}."
    parts = [f"## {context.command_path}", command.help, f"```sh\n{usage}\n```", table(own), also]
    return "\n\n".join(filter(None, parts))


def reference():
    found = list(commands(typer.Context(typer.main.get_command(application()), info_name="biover")))
    shared = shared_options(found)
    index = OPENING + ", ".join(map(link, found))
    sections = [section(context, shared) for context in found]
    return "\n\n".join([index, "## Shared options", table(shared.items()), *sections]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
