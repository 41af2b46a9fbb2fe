"""Discovery of components. Installing a plugin only offers names: the config alone chooses among them."""

import functools
import pkgutil
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points

import pluggy

from biover.components import hooks
from biover.components.hooks import Component, ModelFile, Stage
from biover.errors import ConfigError, PluginError, suggest


@dataclass(frozen=True)
class Registration:
    """A component, and the distribution that offers it."""

    component: Component
    owner: str

    def load(self) -> type:
        target = self.component.target
        try:
            return pkgutil.resolve_name(target) if isinstance(target, str) else target
        except (Exception, SystemExit) as error:
            raise PluginError(f"{self} failed to load: {error!r}; fix or reinstall it") from error

    def __str__(self) -> str:
        return f"plugin {self.component.name!r} (from {self.owner})"


class Registry:
    def __init__(self) -> None:
        self.registrations: list[Registration] = []
        self.models: dict[str, ModelFile] = {}
        self.publishers: dict[str, dict[str, str]] = {}  # for a model's name, the owner of each SHA-256
        self.broken: dict[str, str] = {}
        for entry in entry_points(group="biover"):
            self._discover(entry)

    def _discover(self, entry: EntryPoint) -> None:
        owner = entry.dist.name if entry.dist else entry.name
        try:
            components, models = _ask(entry)
        except (Exception, SystemExit) as error:
            self.broken[f"{entry.name} (from {owner})"] = (
                str(error) if isinstance(error, PluginError) else repr(error)
            )
        else:
            self.registrations += [Registration(component, owner) for component in components]
            for model in models:
                self.models.setdefault(model.name, model)
                self.publishers.setdefault(model.name, {})[model.sha256] = owner

    def find(self, name: str, stage: Stage | None = None) -> Registration:
        registrations = [
            registration for registration in self.registrations if registration.component.name == name
        ]
        if not registrations:
            raise ConfigError(self._unknown(name, stage))
        if len(registrations) > 1:
            owners = " and ".join(registration.owner for registration in registrations)
            raise PluginError(f"{owners} both offer a plugin named {name!r}; uninstall or rename one")
        if stage not in (None, registrations[0].component.stage):
            raise ConfigError(
                f"{registrations[0]} belongs under {registrations[0].component.stage!r}, not {stage!r}"
            )
        return registrations[0]

    def _unknown(self, name: str, stage: Stage | None) -> str:
        names = [
            registration.component.name
            for registration in self.registrations
            if stage in (None, registration.component.stage)
        ]
        broken = [f"plugin {plugin} failed to load: {error}" for plugin, error in self.broken.items()]
        return "; ".join([f"no plugin named {name!r} is installed", suggest(name, names), *broken])


def _ask(entry: EntryPoint) -> tuple[list[Component], list[ModelFile]]:
    # A manager for each plugin keeps one plugin's failure from hiding the others' answers.
    manager = pluggy.PluginManager("biover")
    manager.add_hookspecs(hooks)
    plugin = entry.load()
    manager.register(plugin)
    manager.check_pending()
    if not manager.get_hookcallers(plugin):
        raise PluginError(f"{entry.value} has no hook; put @biover.hookimpl above its biover_components")
    components = [item for answer in manager.hook.biover_components() for item in answer]
    models = [item for answer in manager.hook.biover_models() for item in answer]
    if not all(isinstance(component, Component) for component in components):
        raise PluginError("biover_components must return biover.Component objects")
    if not all(isinstance(model, ModelFile) for model in models):
        raise PluginError("biover_models must return biover.ModelFile objects")
    return components, models


@functools.cache
def registry() -> Registry:
    return Registry()


def register(name: str, stage: Stage, component: type) -> None:
    """Register a class from a script or notebook. Running the same definition again replaces it."""
    new = Registration(Component(name, stage, component), component.__module__)
    others = [old for old in registry().registrations if (old.component.name, old.owner) != (name, new.owner)]
    if rival := next((registration for registration in others if registration.component.name == name), None):
        raise PluginError(f"the name is taken by {rival}; choose another")
    registry().registrations = [*others, new]
