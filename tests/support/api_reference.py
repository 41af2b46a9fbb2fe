"""Write docs/reference/api.md from the source: `python -m tests.support.api_reference`."""

import ast
import copy
import functools
import re
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/reference/api.md"

#: The public modules, and what each is for.
MODULES = {
    "biover": "All that most programs need.",
    "biover.media": "Reading stills and clips.",
    "biover.evaluation.metrics": "Error rates, as functions of scores from any source.",
    "biover.testing": "For the tests of a plugin.",
    "biover.toolkit": "Helpers for plugins.",
    "biover.inference": "Running ONNX networks in a plugin.",
}
CONTRACTS = "biover.components.contracts"

OPENING = """\
# Python API

<!-- Written by `python -m tests.support.api_reference`. Edit the docstrings, not this page. -->

[Verifying](../guide/verifying.md#from-python) has examples.
Names that the manual does not give are internal, and may change.
"""


def source(module):
    """A package whose names load lazily lists them in a stub."""
    path = ROOT / module.replace(".", "/")
    return next(filter(Path.exists, [path / "__init__.pyi", path / "__init__.py", path.with_suffix(".py")]))


@functools.cache
def statements(module):
    """The top-level statement that defines or imports each name."""
    named = {}
    for node in ast.parse(source(module).read_text(encoding="utf-8")).body:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                named[name] = node
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                named[name] = node
            case ast.ImportFrom(module=str()):
                named |= {alias.name: node for alias in node.names}
    return named


def definition(module, name):
    """The module that defines the name, and the statement."""
    node = statements(module)[name]
    if isinstance(node, ast.ImportFrom):
        return definition(resolve_name("." * node.level + node.module, module), name)
    return module, node


def exported(module):
    """A package exports what it imports, and a plain module what it defines."""
    is_package = source(module).stem == "__init__"
    names = (
        name for name, node in statements(module).items() if isinstance(node, ast.ImportFrom) == is_package
    )
    return sorted((name for name in names if not name.startswith("_")), key=str.lower)


def described(text, node):
    words = (ast.get_docstring(node) or "").split()
    return f"{text}: {' '.join(words)}" if words else text


def parameters_of(function):
    """Names and defaults. An editor shows the types."""
    arguments = copy.deepcopy(function.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(arguments))


def signature(function, name=None):
    returns = ast.unparse(function.returns).strip("'")
    if any("property" in ast.unparse(decorator) for decorator in function.decorator_list):
        return f"{function.name}: {returns}"
    return f"{name or function.name}({parameters_of(function)})" + (
        "" if returns == "None" else f" -> {returns}"
    )


def members(kind):
    fields = [node.target.id for node in kind.body if isinstance(node, ast.AnnAssign)]
    fields += [node.targets[0].id for node in kind.body if isinstance(node, ast.Assign)]
    if shown := [f"`{name}`" for name in fields if not name.startswith("_")]:
        yield f"Attributes: {', '.join(shown)}"
    for node in kind.body:
        if isinstance(node, ast.FunctionDef) and node.name == "__init__":
            yield described(f"`{signature(node, kind.name)}`", node)
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            yield described(f"`{signature(node)}`", node)


def class_entry(node):
    bases = f"({', '.join(map(ast.unparse, node.bases))})" if node.bases else ""
    heading = described(f"- **`{node.name}{bases}`**", node)
    return heading if node.name.endswith("Error") else "\n  - ".join([heading, *members(node)])


def section(module, purpose):
    functions, classes, contracts, others = [], [], [], []
    for name in exported(module):
        if module != "biover" and name in statements("biover"):
            continue
        home, node = definition(module, name)
        if home == CONTRACTS:
            contracts.append(f"`{name}`")
        elif isinstance(node, ast.FunctionDef):
            functions.append(described(f"- `{signature(node)}`", node))
        elif isinstance(node, ast.ClassDef):
            classes.append(class_entry(node))
        else:
            others.append(f"`{name}`")
    parts = [
        f"## {module}",
        purpose,
        "\n".join(functions + classes),
        contracts and f"[Stages](../extending/stages.md) describes {', '.join(contracts)}.",
        others and f"Constants and types: {', '.join(others)}.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def reference():
    return "\n".join([OPENING, *(section(module, purpose) for module, purpose in MODULES.items())])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
