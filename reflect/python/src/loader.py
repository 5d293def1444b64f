"""Runs a set of scripts as modules of their own, and swaps one set for the next."""

import builtins
import gc
import io
import linecache
import sys
import threading
import traceback
from collections.abc import Sequence
from importlib.util import decode_source
from types import ModuleType
from typing import Any

# A module's name, its file and its text.
Source = tuple[str, str, bytes]

KEPT_VERSIONS = 8
thread_id = threading.get_ident

# Python is never shut down, so nothing would flush what scripts print into a pipe.
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(line_buffering=True)


class Timeout(BaseException):
    """Not an `Exception`, so that a script's own handlers let it pass."""

    def __str__(self) -> str:
        return "the script ran past its time budget"


class Version:
    """The scripts as they were at one save. Their imports find each other before anything else."""

    def __init__(self, prefix: str, host: ModuleType, sources: Sequence[Source]) -> None:
        self.prefix = prefix
        self.before: Version | None = None
        self.sources = {name: (file, text) for name, file, text in sources}
        self.modules = {host.__name__: host}
        self.builtins = {**vars(builtins), "__import__": self.find}
        if host.__name__ in self.sources:
            raise ImportError(f"{self.sources[host.__name__][0]} has the name of the program's module")

    def find(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if name in self.modules:
            return self.modules[name]
        if name not in self.sources:
            return __import__(name, globals, locals, fromlist, level)
        file, text = self.sources[name]
        if b"\0" in text:  # Python's own error for this does not name the file.
            line = text.partition(b"\0")[0].count(b"\n") + 1
            raise SyntaxError("a zero byte; save the file as UTF-8", (file, line, None, None))
        code = compile(text, file, "exec", dont_inherit=True)
        module = self.modules[name] = ModuleType(self.prefix + name)
        vars(module).update(__builtins__=self.builtins, __file__=file)
        self.publish(name)
        exec(code, vars(module))  # noqa: S102
        # At once, so that `from state import world` gets the kept one.
        if self.before:
            self.keep(name, self.before)
        return module

    def publish(self, name: str) -> None:
        """Dataclasses look a module up by its name, and tracebacks look up its lines."""
        file, text = self.sources[name]
        sys.modules[self.prefix + name] = self.modules[name]
        linecache.cache[file] = (len(text), None, [line + "\n" for line in decode_source(text).split("\n")], file)

    def classes(self) -> dict[tuple[str, str], type]:
        found = {}
        waiting = [value for name in self.sources for value in vars(self.modules[name]).values()]
        while waiting:
            value = waiting.pop()
            ours = isinstance(value, type) and str(getattr(value, "__module__", "")).startswith(self.prefix)
            if ours and (key := (value.__module__, value.__qualname__)) not in found:
                found[key] = value
                waiting.extend(vars(value).values())
        return found

    def keep(self, name: str, other: "Version") -> None:
        if name in other.sources:
            mine, theirs = vars(self.modules[name]), vars(other.modules[name])
            mine.update({key: theirs[key] for key in mine.get("__keep__", ()) if key in theirs})

    def adopt(self, other: "Version") -> None:
        """Takes over every instance of the other's classes."""
        new = self.classes()
        heirs = {old: new[key] for key, old in other.classes().items() if key in new}
        for instance in gc.get_referrers(*heirs) if heirs else ():
            if type(instance) in heirs:
                try:
                    object.__setattr__(instance, "__class__", heirs[type(instance)])
                except TypeError:
                    pass  # Its `__slots__` changed, so it keeps its old class.


class Loader:
    def __init__(self, prefix: str, host: ModuleType) -> None:
        self.prefix = prefix
        self.host = host
        self.versions: list[Version] = []
        self.files: set[str] = set()

    def load(self, sources: Sequence[Source]) -> None:
        """All or nothing."""
        self.files.update(file for _, file, _ in sources)
        version = Version(self.prefix, self.host, sources)
        version.before = self.versions[-1] if self.versions else None
        for name in sorted(version.sources):
            version.find(name)
        if version.before:
            version.adopt(version.before)
        version.before = None
        self.versions = [*self.versions, version][-KEPT_VERSIONS:]

    def revert(self) -> bool:
        if len(self.versions) < 2:
            return False
        failed, version = self.versions.pop(), self.versions[-1]
        for name in version.sources:
            version.keep(name, failed)
        version.adopt(failed)
        return True

    def settle(self) -> None:
        """Leaves only the present version's modules and lines for others to find."""
        for name in [name for name in sys.modules if name.startswith(self.prefix)]:
            del sys.modules[name]
        for version in self.versions[-1:]:
            for name in version.sources:
                version.publish(name)

    def close(self) -> None:
        self.versions.clear()
        self.settle()

    def call(self, path: str, *arguments: object) -> object:
        name, _, function = path.partition(".")
        modules = self.versions[-1].modules if self.versions else {}
        if not hasattr(modules.get(name), function):
            raise NameError(f"the scripts have no function `{path}`")
        return getattr(modules[name], function)(*arguments)

    def describe(self, error: BaseException) -> tuple[bool, str, str, tuple[str, int] | None, str]:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
        places = [(frame.filename, frame.lineno or 0) for frame in report.stack]
        message = str(report)
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", max(error.lineno or 0, 0)))
            message = error.msg
        place = next((place for place in reversed(places) if place[0] in self.files), None)
        return isinstance(error, Timeout), type(error).__name__, message, place, "".join(report.format())
