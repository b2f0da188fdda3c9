"""arf forest"""

from typing import Any

import click

from arftool.cli.fitting import fit_and_print
from arftool.cli.options import Command, config_option, keys_for, setting_options


@click.command("forest", cls=Command)
@click.argument("data")
@config_option
@setting_options(keys_for(["FOREST"]))
def command(data: str, config: str | None, **options: Any) -> None:
    """Grow a random forest, and rank the predictors.

    \b
    Example:
      arf forest sample_data/boston.csv --ntree 200 --report forest.pdf
    """
    fit_and_print(data, config, options, "FOREST")
