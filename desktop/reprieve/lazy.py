"""Imports that wait until their names are first used, as `lazy from` does in Python 3.15."""

import builtins
import contextlib
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple


class _Deferred(NamedTuple):
    module: str
    name: str


@contextlib.contextmanager
def deferred_imports(namespace: dict[str, Any]) -> Iterator[None]:
    """Each `from … import …` inside runs only when its name is first asked of that module.

    They stay real statements, so editors, mypy, import-linter and PyInstaller all follow them.
    """
    real = builtins.__import__

    def defer(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if globals is not namespace:
            return real(name, globals, locals, fromlist, level)
        return SimpleNamespace(**{each: _Deferred(name, each) for each in fromlist})

    builtins.__import__ = defer
    try:
        yield
    finally:
        builtins.__import__ = real
    names = [name for name, value in namespace.items() if isinstance(value, _Deferred)]
    waiting = {name: namespace.pop(name) for name in names}

    def load(name: str) -> Any:
        if not (found := waiting.get(name)):
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        namespace[name] = getattr(__import__(found.module, fromlist=[found.name]), found.name)
        return namespace[name]

    namespace.update(__getattr__=load, __all__=names)
