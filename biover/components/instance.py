"""A component built from its spec, with the plugin named in whatever goes wrong inside it.

Components form a tree: fitting, calibrating, saving and restoring reach those that are parameters too.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from biover.components.contracts import Stateful, Trainable, Training
from biover.components.hooks import Stage
from biover.components.parameters import Nested, Resolver, Value, schema
from biover.components.registry import Registration, registry
from biover.components.secret import Secret
from biover.components.spec import Spec, validate
from biover.components.stages import STAGES
from biover.errors import BioverError, PluginError
from biover.storage.archive import State
from biover.toolkit.state import nest, unnest

_CHILD = "@"  # starts the keys of a child's state


@dataclass(eq=False)
class ComponentInstance:
    registration: Registration
    instance: Any = None
    spec: dict[str, Any] = field(default_factory=dict)  # with every default, so no later one can change it
    identity: dict[str, Any] = field(default_factory=dict)  # the spec as the fingerprint covers it
    children: dict[str, "ComponentInstance"] = field(default_factory=dict)  # by parameter
    secrets: list[Secret] = field(default_factory=list)  # its own and its children's
    unsaved: frozenset[str] = frozenset()  # children that the restored state left out

    @property
    def stage(self) -> Stage:
        return self.registration.component.stage

    @property
    def is_calibration(self) -> bool:
        return STAGES[self.stage].calibrated

    @property
    def untrained(self) -> bool:
        """Whether it, or any component in it, lacks the state that it must learn."""
        own = isinstance(self.instance, Stateful) and not self.call("state")
        return own or any(child.untrained for child in self.children.values())

    def call(self, method: str, *arguments: Any) -> Any:
        with self.blamed(method):
            return getattr(self.instance, method)(*arguments)

    @contextmanager
    def blamed(self, place: str) -> Iterator[None]:
        try:
            yield
        except BioverError:
            raise
        except (Exception, SystemExit) as error:
            message = f"{self.registration} failed in {place}: {error!r}"
            for secret in self.secrets:
                message = secret.redact(message)
            raise PluginError(message) from (None if self.secrets else error)

    def require(self, kept: object, promise: str) -> None:
        if not kept:
            raise PluginError(f"{self.registration} must return {promise}; fix the plugin or use another")

    def fit(self, training: Training) -> None:
        self.unsaved = frozenset()
        for child in self.children.values():
            child.fit(training)
        if isinstance(self.instance, Trainable):
            self.call("fit", training)
            self.require(not self.untrained, "its state once it is fitted")

    def calibrate(self, *arguments: Any) -> None:
        """Children go first, so that a decider may calibrate them again on scores of its own making."""
        for child in self.children.values():
            child.calibrate(*arguments)
        if self.stage == "decide":
            self.call("calibrate", *arguments)

    def state(self) -> State:
        state = dict(self.call("state")) if isinstance(self.instance, Stateful) else {}
        for key, child in self.children.items():
            if key not in self.unsaved:
                state |= nest(_CHILD + key, child.state())
        return state

    def restore(self, state: State) -> None:
        for key, child in self.children.items():
            child.restore(unnest(_CHILD + key, state))
        if isinstance(self.instance, Stateful):
            prefixes = tuple(f"{_CHILD}{key}/" for key in self.children)
            self.call(
                "restore", {name: array for name, array in state.items() if not name.startswith(prefixes)}
            )
        self.unsaved = frozenset()

    def reopen(self, state: State) -> None:
        """`restore` from a saved file. A child whose state the file lacks stays out of the fingerprint."""
        if state:
            self.restore(state)
        absent = (key for key in self.children if not unnest(_CHILD + key, state))
        self.unsaved = frozenset(key for key in absent if self.children[key].state())

    @property
    def is_default(self) -> bool:
        """Whether it is its stage's default component, with every parameter at its default."""
        return self.matches({"use": STAGES[self.stage].default})

    def matches(self, identity: dict[str, Any]) -> bool:
        return _describes(identity, self.identity)

    def adopt(self, identity: dict[str, Any]) -> bool:
        """Take on a saved identity that describes this component, so that the fingerprint stays as it was."""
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
    if isinstance(saved, list) and isinstance(ours, list):
        return len(saved) == len(ours) and all(map(_describes, saved, ours))
    if not (isinstance(saved, dict) and isinstance(ours, dict) and saved.get("use") == ours.get("use")):
        return False
    if "use" in ours:
        saved = _defaults(ours["use"]) | saved
    return saved.keys() == ours.keys() and all(
        key in ignored or _describes(saved[key], ours[key]) for key in ours
    )


def _defaults(name: str) -> dict[str, Any]:
    fields = schema(registry().find(name).load()).model_fields
    return {key: to_jsonable_python(info.default) for key, info in fields.items() if not info.is_required()}


def build(spec: Spec, stage: Stage | None = None, folder: Path = Path()) -> ComponentInstance:
    """Make the component that `spec` names. Relative paths start from their YAML file, or else `folder`."""
    return build_registered(registry().find(spec.use, stage), spec.parameters, folder)


def build_registered(
    registration: Registration, parameters: Mapping[str, Any], folder: Path = Path()
) -> ComponentInstance:
    built, kind, name = ComponentInstance(registration), registration.load(), registration.component.name
    with built.blamed("the type hints of its constructor"):
        model = schema(kind)
    taken_out = ["fmr"] if built.stage == "decide" else []
    checked = validate(model, parameters, f"{built.stage} {name!r}", also=taken_out)

    def build_child(nested: Nested, key: str) -> Value:
        child = built.children[key] = build(nested.spec, nested.stage, folder)
        built.secrets += child.secrets
        return Value(child.instance, child.spec, child.identity)

    resolver = Resolver(folder, build_child, built.secrets)
    values = {key: resolver.resolve(value, parameters.get(key), key) for key, value in checked}
    built.spec = {"use": name} | {key: value.saved for key, value in values.items()}
    built.identity = {"use": name} | {key: value.identity for key, value in values.items()}
    with built.blamed("its constructor"):
        built.instance = kind(**{key: value.argument for key, value in values.items()})
    _require_methods(built)
    return built


def _require_methods(built: ComponentInstance) -> None:
    protocol = STAGES[built.stage].protocol
    if not isinstance(built.instance, protocol):
        missing = [name for name in dir(protocol) if name[0] != "_" and not hasattr(built.instance, name)]
        raise PluginError(
            f"{built.registration} lacks the methods of biover.{protocol.__name__}: {', '.join(missing)}"
        )
