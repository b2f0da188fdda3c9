"""An expression in SQL, as DuckDB parses it, once it is known to be one and to be harmless.

A config or a model may come from someone else. What runs is never the text itself, but DuckDB's own
rendering of the one expression that it found there.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from arftool.errors import ArfError, suggestion
from arftool.prepare.steps.engine import connected
from arftool.readers.choice import Names

Node = dict[str, Any]
LONGEST_EXPRESSION = 100_000
LONGEST_TEXT = 2000
"""Text that an expression builds may be this long, or ten times the longest that it reads."""

ORDERED = {
    "first",
    "last",
    "any_value",
    "arbitrary",
    "arg_min",
    "arg_max",
    "min_by",
    "max_by",
    "mode",
}
FUNCTIONS = ORDERED | set(
    """abs sign ceil ceiling floor round round_even trunc exp ln log log2 log10 sqrt cbrt pow power
    mod pi sin cos tan asin acos atan atan2 greatest least isnan isinf isfinite nullif ifnull if
    lower upper lcase ucase trim ltrim rtrim length len char_length substr substring left right
    concat concat_ws contains starts_with ends_with prefix suffix position strpos instr split_part
    replace reverse strip_accents lpad rpad like_escape not_like_escape ilike_escape
    regexp_matches regexp_full_match regexp_extract regexp_replace list_value list_contains
    array_extract year month day quarter week weekday dayofweek dayofyear hour minute second epoch
    date_diff datediff date_sub datesub date_add date_part datepart date_trunc datetrunc make_date
    last_day dayname monthname strftime strptime try_strptime to_days to_weeks to_months to_years
    to_hours to_minutes to_seconds count count_star count_if countif sum avg mean min max median
    quantile quantile_cont quantile_disc stddev stddev_samp stddev_pop variance var_samp var_pop
    geomean product corr regr_slope regr_intercept bool_or bool_and
    row_number rank dense_rank percent_rank ntile lag lead first_value last_value""".split()  # noqa: SIM905
)
"""None of these reaches outside the data, is random, or makes a large value of a small one."""
_CLASSES = (
    "COLUMN_REF",
    "CONSTANT",
    "FUNCTION",
    "WINDOW",
    "OPERATOR",
    "COMPARISON",
    "CONJUNCTION",
    "BETWEEN",
    "CASE",
    "CAST",
    "COLLATE",
    "TYPE",
)
_NOTHING = {"bool_or": "false", "count_if": "0", "countif": "0"}
"""What these give for no rows, where SQL would give NULL."""


@dataclass(frozen=True)
class Expression:
    """`origin` is how an error names it."""

    tree: Node
    origin: str

    @classmethod
    def parsed(cls, text: str, origin: str, names: Names) -> "Expression":
        """Its columns are among these `names`, and are spelled as there."""
        if len(text) > LONGEST_EXPRESSION:
            raise ArfError(
                f"{origin} is longer than the limit of {LONGEST_EXPRESSION:,} characters."
            )
        try:
            own = cls(_tree(text, origin), origin)
            for node in own.nodes():
                _check(node, origin)
            return own.changed(lambda node: _respelled(node, names, origin))
        except RecursionError as error:
            raise ArfError(f"{origin} nests too deeply. Derive its parts first.") from error

    def nodes(self) -> Iterator[Node]:
        """Every part of it."""
        return _nodes(self.tree)

    def changed(self, change: Callable[[Node], Node]) -> "Expression":
        """With every part changed, from the inside out."""
        return replace(self, tree=_changed(self.tree, change))

    def substituted(self, texts: Mapping[str, str]) -> "Expression":
        """With other expressions in place of some columns."""
        trees = {name: _tree(text, self.origin) for name, text in texts.items()}
        return self.changed(
            lambda x: trees.get(x["column_names"][0], x) if "column_names" in x else x
        )

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that it reads."""
        return tuple(
            dict.fromkeys(x["column_names"][0] for x in self.nodes() if "column_names" in x)
        )

    @property
    def windowed(self) -> bool:
        """Whether a row's value depends on other rows."""
        return any(node["class"] == "WINDOW" for node in self.nodes())

    @property
    def ordered(self) -> bool:
        """Whether its value may depend on the order of the rows."""
        return self.windowed or any(node.get("function_name") in ORDERED for node in self.nodes())

    @property
    def sql(self) -> str:
        """As DuckDB writes it."""
        statement = _statements("NULL")
        statement["statements"][0]["node"]["select_list"] = [self.tree]
        return _call("json_deserialize_sql", json.dumps(statement)).removeprefix("SELECT ")

    def as_summary(self) -> "Expression":
        """With "any" false, and a count 0, where there is nothing to go by."""

        def filled(node: Node) -> Node:
            if node.get("function_name") not in _NOTHING:
                return node
            outer = _tree(f"coalesce(NULL, {_NOTHING[node['function_name']]})", self.origin)
            return outer | {"children": [node, outer["children"][1]]}

        return self.changed(filled)

    def check_size(self, lengths: Mapping[str, int]) -> None:
        """Refuse to build long texts, which DuckDB's limit on memory does not count. `lengths` has
        the longest text of each column."""
        most = max(LONGEST_TEXT, 10 * max(lengths.values(), default=0))

        def longest(node: Node) -> float:
            if "column_names" in node:
                return lengths.get(node["column_names"][0], 30)
            parts: list[float] = [longest(each) for each in _children(node)]
            name = node.get("function_name", "")
            if node["class"] == "CONSTANT":
                return len(_constant(node))
            size = (
                sum(parts) if name.startswith("concat") or name == "||" else max(parts, default=0)
            )
            if name.endswith("replace") and len(parts) > 2:
                size = (parts[0] + 1) * max(parts[2], 1)
            elif name in ("lpad", "rpad") and len(parts) > 1:
                width = _constant(_children(node)[1])
                size = int(width) if width.isdecimal() else float("inf")
            elif name in ("strftime", "list_value", "concat_ws"):
                size = sum(parts) * (
                    5 if name == "strftime" else len(parts) if name == "concat_ws" else 1
                )
            if size > most and name not in ("", "list_value"):
                raise ArfError(
                    f"{self.origin} could build text of over {most:,} characters, the limit."
                )
            return size

        longest(self.tree)


def _call(function: str, text: str) -> str:
    with connected() as connection:
        return str(connection.execute(f"SELECT {function}(?)", [text]).fetchall()[0][0])


def _statements(text: str) -> Node:
    return dict(json.loads(_call("json_serialize_sql", f"SELECT {text}")))


def _tree(text: str, origin: str) -> Node:
    found, plain = _statements(text), _statements("NULL")["statements"][0]["node"]
    if found.get("error_type") == "parser":
        raise ArfError(f"{origin} is not an expression in SQL: {found['error_message']}.")
    statements = [each["node"] for each in found.get("statements", ())]
    items = statements[0].get("select_list", []) if len(statements) == 1 else []
    if (
        len(items) != 1
        or items[0]["alias"]
        or statements[0] | {"select_list": 0} != plain | {"select_list": 0}
    ):
        raise ArfError(
            f"{origin} must be one expression, such as AGE >= 65. Put a name that holds spaces in "
            "double quotes."
        )
    return dict(items[0])


def _check(node: Node, origin: str) -> None:
    if node["class"] not in _CLASSES:
        raise ArfError(f"{origin} may use only this data's columns, and no query, * or parameter.")
    name = node.get("function_name", "")
    if any(map(str.isalpha, name)) and name.lower() not in FUNCTIONS:
        raise ArfError(
            f"{origin} cannot use the function {name}.{suggestion(name, sorted(FUNCTIONS))}"
        )


def _respelled(node: Node, names: Names, origin: str) -> Node:
    if "column_names" not in node:
        return node
    try:  # R's names hold dots, which SQL reads as parting a table from its column
        return node | {"column_names": [names.find(".".join(node["column_names"]), origin)]}
    except ArfError as error:
        raise ArfError(f"{error} If it is text, put it in 'single quotes'.") from error


def _constant(node: Node) -> str:
    return str(
        node["literal"]["text"] if "literal" in node else node.get("value", {}).get("value", "")
    )


def _children(value: Any) -> list[Node]:
    """The expressions directly within a part of the tree."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [
        x
        for each in inner
        for x in ([each] if isinstance(each, dict) and "class" in each else _children(each))
    ]


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in _children(node):
        yield from _nodes(child)


def _changed(value: Any, change: Callable[[Node], Node]) -> Any:
    if isinstance(value, list):
        return [_changed(each, change) for each in value]
    if not isinstance(value, dict):
        return value
    node = {key: _changed(each, change) for key, each in value.items()}
    return change(node) if "class" in node else node
