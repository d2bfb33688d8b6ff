"""Loading plugins, and calling each one alone so that its failure harms no other."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import Distribution, EntryPoint, entry_points
from typing import Any, TypeVar

import pluggy

from cavemem.base.errors import CavememError
from cavemem.plugin import specs
from cavemem.plugin.extensions import SecretPattern
from cavemem.plugin.ide import API_VERSION, Ide

Given = TypeVar("Given")


class PluginError(CavememError):
    """A plugin has raised."""


@dataclass(frozen=True)
class Plugin:
    name: str
    origin: str  # its distribution and version
    source: object
    manager: pluggy.PluginManager

    @property
    def is_built_in(self) -> bool:
        return _is_ours(self.origin)

    def implements(self, hook: str) -> bool:
        return any(
            caller.name == hook for caller in self.manager.get_hookcallers(self.source) or ()
        )

    def call(self, hook: str, **arguments: object) -> list[Any]:
        others = [other for other in self.manager.get_plugins() if other is not self.source]
        results: list[Any] = self.manager.subset_hook_caller(hook, others)(**arguments)
        return results

    def stream(self, hook: str, **arguments: object) -> Iterator[Any]:
        """What the hook yields, one at a time: a later item may depend on an earlier one."""
        with self.blamed(f"in {hook}"):
            for result in self.call(hook, **arguments):
                yield from result

    def typed(self, kind: type[Given], hook: str, **arguments: object) -> Iterator[Given]:
        """Like `stream`, for a hook that must yield this type."""
        for given in self.stream(hook, **arguments):
            if not isinstance(given, kind):
                raise self.blame(f"in {hook}", TypeError(f"{given!r} is not a {kind.__name__}"))
            yield given

    @contextmanager
    def blamed(self, where: str) -> Iterator[None]:
        """Whatever the plugin's code raises becomes an error that names it."""
        try:
            yield
        except CavememError:
            raise
        except (Exception, SystemExit) as error:
            raise self.blame(where, error) from error

    def blame(self, where: str, error: BaseException) -> PluginError:
        return PluginError(
            f"The plugin {self.name} ({self.origin}) failed {where}: {_describe(error)}. "
            "Upgrade or uninstall it."
        )


@dataclass(frozen=True)
class Adapter:
    ide: Ide
    plugin: Plugin


@dataclass(frozen=True)
class Skipped:
    name: str
    origin: str
    reason: str

    def __str__(self) -> str:
        return f"The plugin {self.name} ({self.origin}) is skipped: {self.reason}."


class Host:
    def __init__(self, points: Iterable[EntryPoint] | None = None) -> None:
        self.plugins: list[Plugin] = []
        self.adapters: dict[str, Adapter] = {}
        self.skipped: list[Skipped] = []
        self.secret_patterns: list[SecretPattern] = []
        self._manager = pluggy.PluginManager(specs.GROUP)
        self._manager.add_hookspecs(specs)
        found = entry_points(group=specs.GROUP) if points is None else points
        describe = cache(_origin)  # it reads and parses the distribution's metadata
        named = [(describe(point.dist), point) for point in found]
        # Ours first, so that a stranger's claim to one of their ids is the one that loses.
        for origin, point in sorted(named, key=lambda pair: (not _is_ours(pair[0]), pair[1].name)):
            try:
                self.add(point.name, origin, point.load())
            except (Exception, SystemExit) as error:
                self.skipped.append(Skipped(point.name, origin, _describe(error)))

    def add(self, name: str, origin: str, source: object) -> None:
        plugin = Plugin(name, origin, source, self._manager)
        if self._manager.is_registered(source):
            raise CavememError("it is registered twice")
        try:
            self._manager.register(source, f"{origin}:{name}")
            self._manager.check_pending()
            patterns = _secret_patterns(plugin)
            for ide in plugin.call("cavemem_ide"):
                self._check(ide)
                self.adapters[ide.id] = Adapter(ide, plugin)
        except BaseException:
            if self._manager.is_registered(source):
                self._manager.unregister(source)
            raise
        self.plugins.append(plugin)
        self.secret_patterns += patterns

    def gather(
        self, kind: type[Given], hook: str, warn: Callable[[str], object]
    ) -> Iterator[tuple[Plugin, Given]]:
        """What every plugin yields, ours first. One that fails is named, and the others go on."""
        for plugin in self.plugins:
            if plugin.implements(hook):
                try:
                    yield from [(plugin, given) for given in plugin.typed(kind, hook)]
                except PluginError as error:
                    warn(str(error))

    def adapter(self, ide: str) -> Adapter:
        if ide not in self.adapters:
            raise CavememError(f"There is no adapter {ide!r}. Choose: {', '.join(self.adapters)}.")
        return self.adapters[ide]

    def _check(self, ide: object) -> None:
        if not isinstance(ide, Ide):
            raise CavememError("cavemem_ide must return an Ide")
        if ide.api != API_VERSION:
            raise CavememError(f"it wants plugin API {ide.api}, and this cavemem has {API_VERSION}")
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", ide.id):
            raise CavememError(f"its id {ide.id!r} is not lower-case letters, digits and hyphens")
        if owner := self.adapters.get(ide.id):
            raise CavememError(f"its id {ide.id!r} is taken by {owner.plugin.origin}")


def _secret_patterns(plugin: Plugin) -> list[SecretPattern]:
    if not plugin.implements("cavemem_secret_patterns"):
        return []
    patterns = list(plugin.typed(SecretPattern, "cavemem_secret_patterns"))
    for one in patterns:
        if not (re.fullmatch(r"[\w -]{1,40}", one.kind) and isinstance(one.cue, str)):
            raise CavememError("a secret pattern needs a few plain words as its kind, and a cue")
        if re.compile(one.pattern).search(""):
            raise CavememError(f"its secret pattern {one.pattern!r} matches empty text")
    return patterns


def _is_ours(origin: str) -> bool:
    return origin.startswith("cavemem ")


def _origin(distribution: Distribution | None) -> str:
    metadata = distribution and distribution.metadata
    return f"{metadata['Name']} {metadata['Version']}" if metadata else "unknown origin"


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, CavememError) else f"{type(error).__name__}: {error}"
