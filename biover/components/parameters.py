"""A constructor's typed keywords as a config's schema, and a config's values as its arguments."""

import functools
import inspect
import operator
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin, get_type_hints

from pydantic import AfterValidator, BaseModel, ConfigDict, create_model
from pydantic_core import to_jsonable_python

from biover.components.hooks import Stage
from biover.components.secret import Secret
from biover.components.spec import Spec, Text
from biover.components.stages import STAGES
from biover.errors import ConfigError
from biover.storage.files import sha256, unreadable


@dataclass(frozen=True)
class Nested:
    """A parameter's value that is itself a component."""

    stage: Stage
    spec: Spec


class Value(NamedTuple):
    argument: Any  # what the constructor gets
    saved: Any  # what a trained system's config holds
    identity: Any  # what the fingerprint covers: a file's content and not its path, and nothing of a secret


@functools.cache
def schema(component: type) -> type[BaseModel]:
    """The model of a component's parameters."""
    hints = get_type_hints(component.__init__, include_extras=True)  # type: ignore[misc]
    fields: dict[str, Any] = {
        name: (_as_config(hints.get(name, Any)), ... if given.default is given.empty else given.default)
        for name, given in inspect.signature(component).parameters.items()
        if given.kind not in (given.VAR_KEYWORD, given.VAR_POSITIONAL)
    }
    config = ConfigDict(extra="forbid", allow_inf_nan=False, validate_default=True, protected_namespaces=())
    return create_model(component.__name__, __config__=config, **fields)


def _as_config(hint: Any) -> Any:
    """The type with each stage's protocol in it, however deep, replaced by a nested spec."""
    for stage, info in STAGES.items():
        if hint is info.protocol:
            return Annotated[Spec, AfterValidator(functools.partial(Nested, stage))]
    origin, arguments = get_origin(hint), get_args(hint)
    replaced = tuple(map(_as_config, arguments))
    if all(new is old for new, old in zip(replaced, arguments, strict=True)):
        return hint
    return functools.reduce(operator.or_, replaced) if origin in (Union, UnionType) else origin[replaced]


@dataclass
class Resolver:
    """Turns validated values into arguments, and collects the secrets among them."""

    folder: Path  # that a path starts from, unless its YAML file says otherwise
    build: Callable[[Nested, str], Value]
    secrets: list[Secret]

    def resolve(self, value: Any, written: Any, key: str) -> Value:
        """`written` is the value before validation, and `key` its place, such as `extractors.0`."""
        if isinstance(value, Nested):
            return self.build(value, key)
        if isinstance(value, Secret):
            self.secrets.append(value)
            return Value(value, value.model_dump(), None)
        if isinstance(value, Path):
            folder = written.folder if isinstance(written, Text) else self.folder
            return _file(folder / value.expanduser())
        if _holds_resources(value):
            return self._collection(value, written or value, key)
        # A set's order changes from one process to the next, and a fingerprint must not.
        plain = to_jsonable_python(sorted(value) if isinstance(value, set | frozenset) else value)
        return Value(value, plain, plain)

    def _collection(self, value: Any, written: Any, key: str) -> Value:
        names = list(value) if isinstance(value, dict) else range(len(value))
        items = [self.resolve(value[name], written[name], f"{key}.{name}") for name in names]
        arguments, saved, identities = zip(*items, strict=True)
        if isinstance(value, dict):
            return Value(*(dict(zip(names, side, strict=True)) for side in (arguments, saved, identities)))
        return Value(type(value)(arguments), list(saved), list(identities))


def _holds_resources(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(map(_holds_resources, value))
    return isinstance(value, Nested | Secret | Path)


def _file(path: Path) -> Value:
    path = path.resolve()
    try:
        return Value(path, str(path), sha256(path))
    except OSError as error:
        raise ConfigError(unreadable(path, error)) from None
