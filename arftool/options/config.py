"""The YAML config. It is read as text, so that `NO`, `on` and `007` stay as typed."""

import os
from dataclasses import replace
from typing import Any

import yaml

from arftool.decoding import decoded
from arftool.errors import ArfError, UsageError, suggestion
from arftool.options.settings import OPTIONS, flag, parse_option
from arftool.options.steps import Join, Located

MAX_BYTES = 2**20
MAX_NESTING = 10
MAX_VALUES = 200_000
"""With aliases counted as often as they are used."""

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("", "~", "null", "Null", "NULL")


def read_config(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The checked value of each option that the file sets."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ArfError(f"Cannot read the config {path}: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise ArfError(f"The config {path} is larger than the limit of 1 MiB. Is it the data file?")
    try:
        text = decoded(content, None, [])
    except ArfError as error:
        raise ArfError(f"The config {path} is not text. Save it as UTF-8.") from error
    try:
        _check_nesting(text)
        return _options(yaml.compose(text, _Loader), os.fspath(path))
    except yaml.MarkedYAMLError as error:
        raise ArfError(f"{path}, {_described(error, text)}") from error
    except yaml.YAMLError as error:
        raise ArfError(f"The config {path} holds control characters. Save it as text.") from error


class _Fault(yaml.MarkedYAMLError):
    """A fault in what a config says, not in its syntax."""

    def __init__(self, place: Any, problem: str) -> None:
        super().__init__(problem=problem, problem_mark=place.start_mark)


def _described(error: yaml.MarkedYAMLError, text: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if isinstance(error, _Fault):
        return f"line {line}: {error.problem}"
    start = (
        f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    )
    tabbed = "\t" in "".join(text.splitlines()[line - 1 : line])
    remedy = (
        "Indent with spaces, not tabs."
        if tabbed
        else "Check the indents and brackets, and quote text that holds signs such as : # > or *."
    )
    return f"line {line} is not valid YAML: {error.problem}{start}. {remedy}"


def _check_nesting(text: str) -> None:
    """Before composing, which recurses."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise _too_deep(event)


def _too_deep(place: Any) -> _Fault:
    return _Fault(place, f"Lists and mappings nest more than {MAX_NESTING} deep, the limit.")


def _options(root: yaml.Node | None, path: str) -> dict[str, Any]:
    if root is None or _is_null(root):
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise _Fault(root, "A config is made of `key: value` lines, with a space after the colon.")
    builder, options = _Builder(path), {}
    lines: dict[str, yaml.Node] = {}
    for name, (key_node, node) in _entries(root).items():
        key = name.strip().casefold().replace("-", "_").strip("_")
        if key not in OPTIONS:
            raise _Fault(key_node, f"There is no key {name!r}.{suggestion(name, OPTIONS)}")
        if key in lines:
            raise _repeated(key_node, lines[key])
        lines[key] = key_node
        try:
            if not _is_null(node):
                options[key] = parse_option(key, builder.value(node, 1))
        except UsageError as error:
            raise _Fault(key_node, str(error).replace(flag(key), key, 1)) from error
    if "join" in options:
        options["join"] = tuple(_beside(each, path) for each in options["join"])
    return options


def _beside(join: Join, config: str) -> Join:
    """A joined file's path starts from the config's folder."""
    assert isinstance(join.file, Located)
    file = os.path.join(os.path.dirname(config), os.path.expanduser(join.file))
    return replace(join, file=Located.at(file, join.file.origin))


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NULLS


def _entries(node: yaml.MappingNode) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    entries: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _Fault(key, "A key must be a name. Quote it if it holds brackets.")
        if key.value in entries:
            raise _repeated(key, entries[key.value][0])
        entries[key.value] = key, value
    return entries


def _repeated(key: yaml.Node, first: yaml.Node) -> _Fault:
    return _Fault(
        key, f"{key.value!r} is repeated from line {first.start_mark.line + 1}. Keep one."
    )


class _Builder:
    """Texts, lists and dicts from nodes, within the limits that aliases could get around."""

    def __init__(self, path: str) -> None:
        self.path, self.count = path, 0

    def value(self, node: yaml.Node, depth: int) -> Any:
        self.count += 1
        if self.count > MAX_VALUES:
            raise _Fault(node, f"The config holds more than {MAX_VALUES:,} values, the limit.")
        if depth > MAX_NESTING:
            raise _too_deep(node)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            entries = _entries(node)
            for key, item in entries.values():
                # In {A: Low, mid}, an unquoted comma has cut a name in two.
                if (
                    node.flow_style
                    and isinstance(item, yaml.ScalarNode)
                    and not (item.value or item.style)
                ):
                    raise _Fault(key, f"{key.value!r} has no value. Quote text that holds a comma.")
            return {
                name: "" if _is_null(item) else self.value(item, depth + 1)
                for name, (_, item) in entries.items()
            }
        return Located.at(node.value, f"{self.path}, line {node.start_mark.line + 1}")
