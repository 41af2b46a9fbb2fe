"""Reports as single pages of HTML, with nothing to fetch and nothing to run."""

import base64
import datetime
import importlib.metadata

import jinja2


def render_page(template: str, **values: object) -> str:
    """Fill in a template, named by its path in the package. It may extend `rendering/page.html`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("biover", "."),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(
        version=importlib.metadata.version("biover"),
        now=f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d %H:%M:%S} UTC",
        **values,
    )


def data_uri(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def printable(text: str) -> str:
    """Spell out what could hide or reorder text, such as a right-to-left override in a file's name."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)
