"""arf grow"""

from typing import Any

import click

from arftool.cli.fitting import fit_and_print
from arftool.cli.options import Command, config_option, keys_for, setting_options
from arftool.options.settings import TREES


@click.command("grow", cls=Command)
@click.argument("data")
@config_option
@setting_options(keys_for(TREES))
def command(data: str, config: str | None, **options: Any) -> None:
    """Grow a tree and print its findings.

    DATA is a data file, or - for CSV on standard input.

    \b
    Examples:
      arf grow sample_data/pima.csv --report report.pdf
      arf grow sample_data/boston.csv --method NM --exclude B
      arf grow sample_data/pain_trial.xpt --config configs/pain_trial.yaml
    """
    fit_and_print(data, config, options, "ARF")
