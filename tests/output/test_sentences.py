import pytest

from arftool.model.condition import Condition
from arftool.model.schema import Schema, Variable
from arftool.output.wording import Wording
from arftool.words import listed, number, p_statement, percent


@pytest.mark.parametrize(
    ("share", "text"),
    [(98 / 122, "80.3%"), (0, "0.0%"), (1, "100.0%"), (0.0002, "0.02%"), (0.99999, "99.999%")],
)
def test_a_percentage_never_rounds_to_none_or_all(share, text):
    assert percent(share) == text


@pytest.mark.parametrize(
    ("value", "scale", "text"),
    [
        (22.5328, 9.19, "22.53"),
        (-70.14, 12.4, "−70.1"),
        (-0.0001, 5, "0.00"),
        (1e9 + 22.5328, 9.19, "1,000,000,022.53"),
        (123456.7, 5e4, "123,457"),
        (2.5e-9, 1e-9, "2.50e−09"),
        (1.7e308, None, "1.70e+308"),
        (0, 0, "0.00"),
    ],
)
def test_numbers_keep_the_digits_that_their_spread_calls_for(value, scale, text):
    assert number(value, scale) == text


def test_p_values():
    assert [p_statement(p) for p in (1e-30, 0.0123, 0.5)] == ["p < 0.001", "p = 0.012", "p = 0.50"]


def test_lists():
    assert [listed("abc"[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed("abcde", "or", most=3) == "a, b or 3 others"


def test_labels_stand_for_names_unless_two_share_one():
    predictors = (
        Variable("A", label="Dose"),
        Variable("B", label="Dose"),
        Variable("C", label="Age"),
    )
    wording = Wording(Schema(Variable("Y", label="Sales"), predictors, transform="log1p"))
    assert (
        wording.rule((Condition(0, low=0.12345678), Condition(2, high=5)))
        == "Dose (A) ≥ 0.12345678 and Age ≤ 5"
    )
    assert wording.measure(None) == "mean log(1+Sales)"


def test_a_brief_rule_counts_the_levels_that_it_leaves_out():
    site = Variable(
        "Site", "factor", levels=tuple(f"General hospital {name}" for name in "ABCDEFGHIJ")
    )
    wording = Wording(Schema(Variable("Y"), (site,)))
    few, many = ((Condition(0, levels=tuple(range(1, end))),) for end in (4, 9))
    assert wording.rule(few, brief=True) == wording.rule(few)
    shown = "General hospital B, General hospital C, General hospital D"
    assert wording.rule(many, brief=True) == f"Site in {{{shown}, … 5 more}}"
    assert wording.rule(many).count("General hospital") == 8
