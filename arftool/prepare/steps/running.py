"""The steps that the settings ask for, in order."""

from collections.abc import Iterable
from dataclasses import replace

from arftool.arrays import count
from arftool.errors import ArfError
from arftool.model.schema import Step, StepRecord
from arftool.options.settings import Settings
from arftool.options.steps import placed
from arftool.prepare.steps.evaluation import Evaluator
from arftool.prepare.steps.expressions import Expression
from arftool.prepare.steps.joining import joined
from arftool.prepare.steps.prepared import Prepared
from arftool.prepare.steps.tables import extended
from arftool.readers.choice import Names
from arftool.words import counted, listed


def with_steps(prepared: Prepared, settings: Settings, notes: list[str]) -> Prepared:
    """After the joins, the new columns and `where`."""
    for join in settings.join:
        table, step, record = joined(prepared.table, join, settings, notes)
        prepared = prepared.after(step, record, table=table)
    for name, text in settings.derive.items():
        prepared = _derived(prepared, name, text, settings, notes)
    return (
        _chosen(prepared, settings.where, settings, notes)
        if isinstance(settings.where, str)
        else prepared
    )


def needed_steps(
    settings: Settings, steps: tuple[Step, ...], present: Names, wanted: Iterable[str], choose: bool
) -> Settings:
    """The settings with only those of a model's `steps` that make the `wanted` columns of new data.
    One that is `present` there is not made again. Rows are left out only if `choose`."""
    needed, joins = {x for x in wanted if not present.places(x)}, []
    derived: dict[str, str] = {}
    for place, step in reversed(list(enumerate(steps))):
        if needed & set(step.makes) or step.kind == "where" and choose:
            if step.kind == "join":
                own = settings.join[place]
                summaries = {k: x for k, x in own.summarise.items() if k in needed}
                joins.append(replace(own, on=step.reads, summarise=summaries))
            derived |= {step.makes[0]: step.text} if step.kind == "derive" else {}
            needed |= {name for name in step.reads if not present.places(name)}
    where = settings.where if choose else {}
    return replace(
        settings, join=tuple(joins[::-1]), derive=dict(reversed(derived.items())), where=where
    )


def _derived(
    prepared: Prepared, name: str, text: str, settings: Settings, notes: list[str]
) -> Prepared:
    origin, evaluator = (
        f"{placed(text, '--derive')} {name}",
        Evaluator(prepared.table, settings, notes),
    )
    if Names(prepared.table.names).places(name):
        raise ArfError(f"{origin} is a column already. Choose another name.")
    expression = Expression.parsed(text, origin, Names(prepared.table.names))
    column = evaluator.by_row(expression, name)
    step = Step(
        "derive",
        str(text),
        expression.columns,
        (name,),
        column.spelling.sql or None,
        (*evaluator.labels.items(),),
    )
    table = extended(prepared.table, [name], lambda *_: [column])
    return prepared.after(step, StepRecord("derive", count(~column.blank())), table=table)


def _chosen(prepared: Prepared, text: str, settings: Settings, notes: list[str]) -> Prepared:
    evaluator = Evaluator(prepared.table, settings, notes)
    expression = Expression.parsed(
        text, origin := placed(text, "--where"), Names(prepared.table.names)
    )
    kept, unknown, sql = evaluator.holds(expression)
    if not kept.any():
        raise ArfError(
            f"{origin} keeps no rows: none has {text}. Text must match in its letter case."
        )
    if unknown.any():
        notes.append(
            f"`where` leaves out {counted(count(unknown), 'row')} with no "
            f"{listed(expression.columns, 'or')}. To keep such rows, add: or COLUMN is null"
        )
    step = Step(
        "where", str(text), expression.columns, (), sql or None, (*evaluator.labels.items(),)
    )
    return prepared.after(step, StepRecord("where", count(kept)), kept=kept)
