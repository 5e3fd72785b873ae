"""One run of a command: its arguments and settings."""

from collections.abc import Iterable
from typing import Any

from hyperwords.cli.usage import Usage
from hyperwords.errors import UsageError
from hyperwords.options import Kind, options_of
from hyperwords.progress import log
from hyperwords.settings import OPTIONS, Runtime, Settings, preset, split_runtime


class Call:
    def __init__(self, name: str, usage: Usage, arguments: dict[str, Any]) -> None:
        self.name, self._usage, self._arguments = name, usage, arguments
        self.preset: str = arguments.get("--preset") or usage.preset or "vanilla"
        self.typed, self.runtime = split_runtime(usage.typed(arguments))
        self._names = [name for name in usage.names if name not in options_of(Runtime)]

    def __getitem__(self, key: str) -> Any:
        """An argument or one of the command's own options, as docopt gives it: `call["<corpus>"]`."""
        return self._arguments[key]

    def get(self, key: str) -> Any:
        """The same, or None where the command has no such argument."""
        return self._arguments.get(key)

    def own_flags(self) -> dict[str, Any]:
        """The flags that were typed and that are no settings."""
        settings = {OPTIONS[name].flag for name in self._usage.names}
        return {flag: value for flag, value in self._flags().items() if flag not in settings}

    def words(self) -> list[str]:
        """The command line, with its flags first."""
        flags = [word for flag, value in self._flags().items() for word in ([flag] if value is True else [flag, value])]
        given = [value for key, value in self._arguments.items() if key.startswith("<") and value]
        placed = [word for value in given for word in ([value] if isinstance(value, str) else value)]
        is_like_a_flag = any(word.startswith("-") and word != "-" for word in placed)
        return ["hyperwords", self.name, *flags, *["--"] * is_like_a_flag, *placed]

    def value(self, flag: str, kind: Kind, default: Any = None) -> Any:
        """One of the command's own options, checked: `call.value("--top", Whole(1, 1000), 10)`."""
        return default if self[flag] is None else kind.read(flag, self[flag])

    def settings(self, method: str | None = None, shown: Iterable[str] | None = None) -> Settings:
        """The preset with the typed flags on top. They go to stderr too: all of the command's, or those `shown`."""
        settings = self._resolve(method)
        if flags := settings.flags(self._names if shown is None else shown):
            log.info("%s", flags)
        return settings

    def refuse(self, names: Iterable[str], reason: str) -> None:
        """Stop if any of these settings was typed, since it would have no effect."""
        for name in names:
            if name in self.typed:
                raise UsageError(f"{OPTIONS[name].flag} does not apply {reason}; drop it")

    def ignore(self, name: str, reason: str) -> None:
        """Warn and go on without this setting, if it was typed. The original's scripts pass some that do nothing."""
        if self.typed.pop(name, None) is not None:
            log.warning("%s does not apply %s; it is ignored", OPTIONS[name].flag, reason)

    def _flags(self) -> dict[str, Any]:
        return {key: value for key, value in self._arguments.items() if key.startswith("-") and value}

    def _resolve(self, method: str | None) -> Settings:
        return preset(self.preset, method or self._usage.method, **self.typed)
