"""A component built from its spec, with the plugin named in whatever goes wrong inside it."""

import functools
import inspect
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model
from pydantic_core import to_jsonable_python

from biover.config import Spec, Text, validate
from biover.errors import BioverError, ConfigError, PluginError
from biover.files import sha256, unreadable
from biover.hooks import Stage
from biover.registry import Offer, registry
from biover.stages import CONTRACTS, State, Stateful


@dataclass(eq=False)
class Part:
    offer: Offer
    instance: Any
    spec: dict[str, Any]  # with every default filled in, so that a later default can't change a saved system
    identity: dict[str, Any]  # the spec, with each file named by its content

    @property
    def stage(self) -> Stage:
        return self.offer.component.stage

    @property
    def untrained(self) -> bool:
        return isinstance(self.instance, Stateful) and not self.state()

    def call(self, method: str, *arguments: Any) -> Any:
        with _blame(self.offer, method):
            return getattr(self.instance, method)(*arguments)

    def require(self, kept: object, promise: str) -> None:
        if not kept:
            raise PluginError(f"{self.offer} must return {promise}; fix the plugin or use another")

    def state(self) -> State:
        return self.call("state") if isinstance(self.instance, Stateful) else {}

    def matches(self, identity: dict[str, Any]) -> bool:
        return _describes(identity, self.identity)

    def adopt(self, identity: dict[str, Any]) -> bool:
        """Take on a saved identity if it describes this part, so that the fingerprint stays as it was."""
        if same := self.matches(identity):
            self.identity = identity
        return same

    def learns_as(self, identity: dict[str, Any]) -> bool:
        """Whether state that was learnt under a saved identity is valid here.

        A component lists the parameters that its state does not depend on in `adjustable`.
        """
        return _describes(identity, self.identity, getattr(self.instance, "adjustable", ()))


def _describes(saved: Any, ours: Any, ignored: Collection[str] = ()) -> bool:
    """Whether identities agree. A parameter that is newer than `saved` agrees while it has its default."""
    if saved == ours:
        return True
    if not (isinstance(saved, dict) and isinstance(ours, dict) and saved.get("use", 0) == ours.get("use")):
        return False
    fields = schema(registry().find(ours["use"]).load()).model_fields
    defaults = {
        name: to_jsonable_python(field.default) for name, field in fields.items() if not field.is_required()
    }
    saved = defaults | saved
    return saved.keys() == ours.keys() and all(
        key in ignored or _describes(saved[key], ours[key]) for key in ours
    )


def build(spec: Spec, stage: Stage | None = None, folder: Path = Path()) -> Part:
    """Make the component that `spec` names. Relative paths start from their YAML file, or else `folder`."""
    return build_offer(registry().find(spec.use, stage), spec.parameters, folder)


def build_offer(offer: Offer, parameters: Mapping[str, Any], folder: Path = Path()) -> Part:
    component, name, stage = offer.load(), offer.component.name, offer.component.stage
    with _blame(offer, "the type hints of its constructor"):
        model = schema(component)
    checked = validate(model, parameters, f"{stage} {name!r}", also=["fmr"] * (stage == "decide"))
    values = {
        key: _nested(value, _stage_of(_hints(component).get(key)), folder)
        if isinstance(value, Spec)
        else _resolve(value, parameters.get(key), folder)
        for key, value in checked
    }
    with _blame(offer, "its constructor"):
        instance = component(**{key: value.argument for key, value in values.items()})
    if not isinstance(instance, contract := CONTRACTS[stage]):
        missing = [name for name in dir(contract) if name[0] != "_" and not hasattr(instance, name)]
        raise PluginError(f"{offer} lacks the methods of biover.{contract.__name__}: {', '.join(missing)}")
    saved = {key: value.saved for key, value in values.items()}
    identity = {key: value.identity for key, value in values.items()}
    return Part(offer, instance, {"use": name, **saved}, {"use": name, **identity})


@functools.cache
def schema(component: type) -> type[BaseModel]:
    """The model of a component's parameters. One typed as a stage's protocol takes a nested spec."""
    hints = _hints(component)
    fields: dict[str, Any] = {
        name: (_as_config(hints.get(name, Any)), ... if given.default is given.empty else given.default)
        for name, given in inspect.signature(component).parameters.items()
        if given.kind not in (given.VAR_KEYWORD, given.VAR_POSITIONAL)
    }
    config = ConfigDict(extra="forbid", allow_inf_nan=False, validate_default=True, protected_namespaces=())
    return create_model(component.__name__, __config__=config, **fields)


def _hints(component: type) -> dict[str, Any]:
    return get_type_hints(component.__init__, include_extras=True)  # type: ignore[misc]


def _stage_of(hint: Any) -> Stage | None:
    """The stage whose protocol a parameter is typed as, if any."""
    bare = get_args(hint)[0] if get_origin(hint) is Annotated else hint
    return next((stage for stage, contract in CONTRACTS.items() if bare in (contract, contract | None)), None)


def _as_config(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        bare, *notes = get_args(hint)
        return Annotated[_as_config(bare), *notes]
    if _stage_of(hint):
        return Spec | None if get_args(hint) else Spec
    return hint


@dataclass(frozen=True)
class _Value:
    argument: Any
    saved: Any
    identity: Any


def _nested(spec: Spec, stage: Stage | None, folder: Path) -> _Value:
    part = build(spec, stage, folder)
    return _Value(part.instance, part.spec, part.identity)


def _resolve(value: Any, written: Any, folder: Path) -> _Value:
    if isinstance(value, Path):
        return _resolve_path((written.folder if isinstance(written, Text) else folder) / value.expanduser())
    if isinstance(value, list | tuple) and any(isinstance(item, Path) for item in value):
        items = [_resolve(*pair, folder) for pair in zip(value, written or value, strict=True)]
        paths = type(value)(item.argument for item in items)
        return _Value(paths, [item.saved for item in items], [item.identity for item in items])
    # A set's order changes from one process to the next, and a fingerprint must not.
    plain = to_jsonable_python(sorted(value) if isinstance(value, set | frozenset) else value)
    return _Value(value, plain, plain)


def _resolve_path(path: Path) -> _Value:
    path = path.resolve()
    try:
        return _Value(path, str(path), sha256(path))
    except OSError as error:
        raise ConfigError(unreadable(path, error)) from None


@contextmanager
def _blame(offer: Offer, place: str) -> Iterator[None]:
    try:
        yield
    except BioverError:
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(f"{offer} failed in {place}: {error!r}") from error
