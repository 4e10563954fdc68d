import csv
import subprocess
import sys
from fractions import Fraction

import pytest

import oddsbook as ob
from oddsbook.cli import main
from oddsbook.cli.odds import FORMATS
from oddsbook.tables import FORMATS as TABLE_FORMATS


@pytest.fixture
def odds(capsys):
    def run(*arguments, status=0):
        assert main(["odds", *map(str, arguments)]) == status
        return capsys.readouterr()

    return run


def table(output):
    """Return the cells of a bar table, without its heading or its bars."""
    return [line.replace("#", "").split() for line in output.split("\n\n")[1].splitlines()[1:]]


def test_the_answer_has_the_reading_the_summary_and_the_bars(odds):
    assert odds("2d2").out.splitlines() == [
        "2d2: the sum of 2 two-sided dice",
        "mean 3, σ 0.707107",
        "",
        "outcome  chance",
        "      2  25.00%  ###############",
        "      3  50.00%  ##############################",
        "      4  25.00%  ###############",
    ]


def test_expressions_keep_their_order_wherever_the_flag_stands(odds):
    for arguments in (["--at-least", "-d4", "d2"], ["-d4", "--at-least", "d2"], ["-d4", "d2", "--at-least"]):
        assert odds(*arguments, "--format", "csv").out.startswith("at least,'-d4,d2\n")


def test_at_least_counts_the_whole_endless_tail(odds):
    output = odds("d6!", "--at-least", 61, "--exact").out
    assert f"at least 61: 1/{6**10} " in output
    chances = {int(row[0]): Fraction(row[2]) for row in table(output)}
    assert (chances[1], chances[7], chances[14]) == (1, Fraction(1, 6), Fraction(5, 216))


@pytest.mark.parametrize("text", ["O6", "100d100", "d4 * 1000", "d6! * 100", "7"])
def test_the_rows_are_few_and_add_up_to_one(odds, text):
    rows = table(odds(text, "--exact").out)
    assert len(rows) <= 202
    assert sum(Fraction(row[-1]) for row in rows) == 1


def test_a_seed_repeats_the_simulation_that_python_gives(odds):
    output = odds("d4", "--simulate", "1e3", "--seed", 5).out
    counts = ob.simulate("d4", 1000, seed=5).counts
    assert [row[2] for row in table(output)] == [f"{count / 10:.2f}%" for count in counts]


def test_what_is_out_of_reach_is_answered_by_simulation_alone(odds):
    assert "--simulate N" in odds("d6!*d6!", status=2).err
    assert "No exact answer" in odds("d6!*d6!", "--simulate", 1000).out


@pytest.mark.parametrize("format", ["csv", "anydice", "markdown", "wiki"])
def test_a_table_reads_back_and_the_reading_goes_to_stderr(odds, tmp_path, format):
    output = odds("2d4", "--format", format)
    (tmp_path / "table.txt").write_text(output.out, encoding="utf-8")
    assert ob.read_table(tmp_path / "table.txt").to_dict() == dict(ob.dice("2d4").items())
    assert "the sum of 2 four-sided dice" in output.err


@pytest.mark.filterwarnings("error")
def test_a_warning_is_a_line_and_its_advice_works(odds):
    reading, warning, summary, *_ = odds("/r 3d6!>5", "--simulate", 10).out.splitlines()
    assert "more than 5" in reading and summary.startswith("mean 63/5")
    assert warning.startswith("Warning: ") and "use --dialect roll20." in warning
    output = odds("/r 3d6!>5", "--dialect", "Roll20", "--simulate", 1000, "--seed", 1).out
    played = ob.simulate("3d6!>=5", 1000, seed=1).mean()
    assert "mean 63/4" in output and f"mean {played}" in output and "Warning" not in output


def test_every_writer_is_offered():
    assert ("text", *TABLE_FORMATS) == FORMATS


def test_a_label_stays_text_and_fractions_stay_exact(odds):
    assert r"50\%" in odds("d2[50%]", "--format", "latex").out
    rows = list(csv.reader(odds("d{1,1,2}", "d2!", "--format", "csv", "--exact").out.splitlines()))
    assert rows[:3] == [["outcome", "d{1,1,2}", "d2!"], ["1", "2/3", "1/2"], ["2", "1/3", "0"]]
    assert sum(Fraction(row[2]) for row in rows[1:]) == 1


@pytest.mark.parametrize("name, start", [("é 1.png", b"\x89PNG"), ("a.SVG", b"<?xml")])
def test_a_plot_is_saved(odds, tmp_path, name, start):
    odds("2d6[$x^$]", "d12", "--simulate", 100, "--plot", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    "arguments, said",
    [
        ([], "give an expression"),
        (["3d6", "4d"], "^"),
        (["2d6e6"], "use --dialect avrae"),
        (["d6", "--seed", 1], "--simulate"),
        (["d6", "--simulate", 0], "at least 1"),
        (["d6", "--plot", "odds.txt"], ".png"),
        (["d6", "--plot", "no/such/folder.png"], "cannot be written"),
        (["d6", "--format", "anydice", "--at-least"], "--format csv"),
        (["d300000", "--format", "csv"], "200,000 rows"),
    ],
)
def test_an_error_goes_to_stderr_alone(odds, arguments, said):
    output = odds(*arguments, status=2)
    assert (output.out, said in output.err) == ("", True)


def test_a_plain_answer_loads_no_heavy_library():
    script = "import sys; from oddsbook.cli import main; main(['odds', '4d6!kh3']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script]).split()
    assert not {b"numpy", b"pandas", b"numba", b"scipy", b"matplotlib", b"lark"} & set(loaded)


def test_a_long_mean_is_given_whole_only_if_asked(odds):
    mean = sum(1 - Fraction(face, 6) ** 30 for face in range(6))  # Of the highest of thirty dice.
    assert f"mean {mean} ≈ {float(mean):.6g}," in odds("30d6kh1", "--exact").out
    assert f"mean {float(mean):.6g}," in odds("30d6kh1").out
