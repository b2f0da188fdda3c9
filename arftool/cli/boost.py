"""arf boost"""

from typing import Any

import click

from arftool.cli.fitting import fit_and_print
from arftool.cli.options import Command, config_option, keys_for, setting_options


@click.command("boost", cls=Command)
@click.argument("data")
@config_option
@setting_options(keys_for(["BOOST"]))
def command(data: str, config: str | None, **options: Any) -> None:
    """Fit AdaBoost.M1 to a categorical response.

    \b
    Example:
      arf boost sample_data/pima.csv --rounds 50 --report boost.pdf
    """
    fit_and_print(data, config, options, "BOOST")
