"""The verdict on a file of throws, for `oddsbook fit` and for the panel."""

import warnings
from collections.abc import Mapping
from typing import Any

from oddsbook._support.textfile import Source, account
from oddsbook.errors import OddsbookError, ReadingWarning
from oddsbook.exact import die
from oddsbook.exact.expressions import dice
from oddsbook.goodness_of_fit import fit
from oddsbook.notation import explain
from oddsbook.tables.reading.read import choose
from oddsbook.tables.reading.remarks import joined, summary


def judge(file: Source, expression: str, options: Mapping[str, Any]) -> tuple[str, str, Any, str]:
    """Test a file against dice notation or "coin", with the options of `read_table` and of `fit`.

    Return the question of which reading is meant, if there is one, and then for the first reading: how it
    and the dice were read, its `Fit` or `Fits`, and the verdict. A question with no default is raised.
    """
    if expression.strip().lower() == "coin":
        law = die(["H", "T"])
        words = "a fair coin"
        warning = ""
    else:
        words, warning = explain(expression, options.get("dialect"))
        with warnings.catch_warnings(action="ignore", category=ReadingWarning):
            law = dice(expression, options.get("dialect"))
    choice = choose(file, law, options)
    settings = {name: options[name] for name in ("trials", "decimals", "seed") if name in options}
    is_grouped = options.get("by") is not None

    def p_value(table: Any) -> str:
        try:
            return "" if choice.doubt or is_grouped else f"; p = {fit(table, law, **settings).p_value:.2g}"
        except OddsbookError:
            return "; no test as it stands"

    if question := choice.question(p_value):
        question = joined(choice.doubt, choice.caution, question)
    if not choice.has_default:
        raise OddsbookError(question)
    table = choice.tables[0]
    result = fit(table, law, **settings)
    readings = joined(
        f"File: {summary(table)}.", account(table.attrs["passed_over"]), f"Dice: {words}.", warning
    )
    verdict = "" if choice.doubt else repr(result)
    if is_grouped:  # One pupil's impossible throw must not hide the verdict on the others.
        verdict = result.verdict
    return question, readings, result, joined(choice.doubt, "" if question else choice.caution, verdict)
