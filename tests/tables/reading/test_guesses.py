"""Each guess of the reader is held to the sheet in its docstring, and then broken to see that it matters."""

import inspect
import pkgutil
from importlib import import_module

import pytest

import oddsbook as ob
from oddsbook.tables import reading
from oddsbook.tables.reading.choice import choose

MODULES = [
    import_module(f"{reading.__name__}.{each.name}") for each in pkgutil.iter_modules(reading.__path__)
]
FUNCTIONS = {
    f"{module.__name__.rpartition('.')[2]}.{name}": function
    for module in MODULES
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__
}
GUESSES = {name: function for name, function in FUNCTIONS.items() if "⏎" in (function.__doc__ or "")}


def written_out(sheet):
    """Return a sheet's text. After …, the first column counts on and the others repeat themselves."""
    lines = sheet.split(" ⏎ ")
    if "…" in lines:
        *lines, _, last = lines
        rests = [line.partition(",")[2] for line in lines if line[0].isdigit()]
        lines += [
            f"{at + 1},{rests[at % len(rests)]}" for at in range(len(rests), int(last.split(",")[0]) - 1)
        ]
        lines.append(last)
    return "\n".join(lines)


def readings_of(example):
    sheet, _, given = example.partition("  with ")
    options = dict(each.split("=") for each in given.split(", ") if each)
    dice = ob.dice(options["dice"]) if "dice" in options else None
    try:
        choice = choose(written_out(sheet).encode(), dice, options)
    except ob.OddsbookError:
        return "refused"
    first, *others = (f"{table.attrs['kind']} of {table.to_numpy().sum():.6g}" for table in choice.tables)
    words = (
        f"{first}, or else {' or '.join(others)}"
        if choice.has_default and others
        else " or ".join([first, *others])
    )
    return words + (", with a warning" if choice.doubt or choice.caution else "")


def example_of(guess):
    return " ".join(inspect.getdoc(guess).split("\n\n")[-1].split("\n")).split(" → ")


@pytest.mark.parametrize("name", GUESSES)
def test_a_guess_reads_its_sheet_as_it_says_and_otherwise_once_broken(name, monkeypatch):
    example, expected = example_of(GUESSES[name])
    assert readings_of(example) == expected
    monkeypatch.setattr(GUESSES[name], "__code__", (lambda *_: False).__code__)
    assert readings_of(example) != expected


# Sheets that differ from one in a docstring just enough to be read another way.
LOOKALIKES = [
    ("face;count ⏎ 1;20.000 ⏎ 2;17.000", "counts of 37"),
    ("1,30 ⏎ 2,31 ⏎ … ⏎ 21,30", "counts of 640, or else log of 21"),
    ("face|count ⏎ 1|2 ⏎ 2|1", "counts of 3"),
    ("1,5 ⏎ 2,6.5", "refused"),
    ("1: 0,25 ⏎ 2: 0,75", "shares of 1"),
    ("Thrown on the count ⏎ 1 20 ⏎ 2 80", "counts of 100, or else log of 2 or log of 4"),
    ("Of the red die total ⏎ 3 2 ⏎ 3 1 ⏎ 3 1  with kind=log, dice=d6", "log of 6, or else log of 3"),
    ("Ann,Bo ⏎ 3,4 ⏎ 3,1  with by=columns", "log of 4"),
    ("Trial,Ann,Bo ⏎ 1,3,4 ⏎ 2,3,1  with by=columns", "log of 4"),
    ("l8 ⏎ 3 ⏎ 4", "refused"),
    ("Expected,red ⏎ Face,Count ⏎ 1,20 ⏎ 2,30", "counts of 50"),
    ("player,roll ⏎ Ann,3 ⏎ Bo,3 ⏎ Mean,3", "log of 2"),
    ("Red die ⏎ 2 5 1 ⏎ Blue die ⏎ 4 4 1", "refused"),
    ("result ⏎ hit ⏎ miss", "log of 2"),
    ("face,count ⏎ 1,20 ⏎ crown,5 ⏎ 2,30", "refused"),
    ("3 ⏎ 4 ⏎ T  with kind=log", "refused"),
    ("3 ⏎ 4 ⏎ 1 ⏎ 1 ⏎ end", "log of 4"),
    ("Sum 1: 20 ⏎ Sum 2: 17", "counts of 37"),
    ("1,1 ⏎ 2,2 ⏎ … ⏎ 21,1", "counts of 31, or else log of 21"),
    (
        "My red die was thrown to find its percent ⏎ 1 20 ⏎ 2 80",
        "counts of 100, or else log of 2 or log of 4",
    ),
    ("3 ⏎ 4 ⏎ six", "refused"),
    (",P1,P2 ⏎ ,4,2 ⏎ ,1,5  with kind=log", "log of 4"),
    ("A,B1 ⏎ 4,2 ⏎ 1,5  with kind=log", "log of 4"),
    ("Mass,Result ⏎ 1.5,3 ⏎ 1.5,5 ⏎ 2.5,5", "log of 3"),
    ("Roll,Result ⏎ 1,hit ⏎ 2,miss", "log of 2"),
    ("Roll,1,2,3,4 ⏎ Roll,6,4,4,1  with kind=log", "log of 8 or log of 4"),
    ("throws 0 3 1 3", "log of 4"),
    ("1,2,3,4,5,1 ⏎ 6,4,4,1,1,3  with kind=log", "log of 12"),
    (",0,1 ⏎ 0,3,4 ⏎ 1,5,5  with kind=log", "log of 4"),
    ("H,T ⏎ T,T", "log of 4, or else log of 2"),
    (
        ",1,2,3 ⏎ ,9,7,8 ⏎ ,7,9,8  with dice=d9",
        "log of 9, or else log of 6 or log of 2 or log of 2 or log of 2",
    ),
    ("The face that came up,Ann ⏎ 1,4 ⏎ 2,6", "counts of 10"),
    ("Roll 3: 20 ⏎ Roll 4: 17", "counts of 37, or else counts of 7"),
    ("Roll 1: 0.25 ⏎ Roll 2: 0.75", "shares of 1"),
    ("2024-05-01 ⏎ 3 ⏎ 4", "log of 2"),
    ("3,six ⏎ and then ⏎ 1,2 ⏎ 2,3", "refused"),
    (",Result ⏎ 2,3 ⏎ 3,1 ⏎ 4,1", "counts of 5 or log of 3"),
    ("Die,Ann ⏎ 1,3 ⏎ 2,1 ⏎ 3,4 ⏎ 4,2 ⏎ … ⏎ 21,3", "counts of 53, or else log of 21"),
    ("Nummer,Total ⏎ 1,3 ⏎ 2,5 ⏎ … ⏎ 21,3", "log of 21"),
    ("1,30 ⏎ 2,31 ⏎ 3,35 ⏎ 4,28 ⏎ … ⏎ 21,30", "counts of 650, or else log of 21"),
    ("Face,Count,2024 ⏎ 1,20,3 ⏎ 2,30,4", "counts of 50"),
    ("Class,7,B ⏎ 1,20,3 ⏎ 2,30,4  with dice=d2", "counts of 57 or counts of 50 or counts of 7"),
    ("Ann,May ⏎ 3,4,1 ⏎ 3,1,6  with kind=log", "log of 6"),
    ("1,,x ⏎ 2,3 ⏎ 3,4 ⏎ 4,1", "refused"),
    ("Die,Result ⏎ 6,3 ⏎ 6,5", "counts of 12 or log of 2 or log of 2"),
    ("Die,Result ⏎ 6,3 ⏎ 6,3 ⏎ 6,3 ⏎ 6,3 ⏎ 6,3 ⏎ 6,3", "log of 6 or log of 6"),
    ("Ann ⏎ 1 ⏎ 2 ⏎ 3  with dice=d6", "log of 3"),
    ("4,1,3,2,6,6,1,5,2,3 ⏎ 2,5,1,4,6,3,3,1,6,4 ⏎ 4,2,2,1,6,1,5,5,4,1  with kind=log", "log of 30"),
    ("Ann,Total ⏎ 3,4 ⏎ 3,5", "counts of 6 or log of 2"),
    ("2,3,6 ⏎ 3,1,3 ⏎ 4,3,5 ⏎ 5,2,6  with kind=log", "log of 8"),
    ("3,6 ⏎ 4,1  with kind=log", "log of 4"),
    ("Roll,Ann ⏎ 1,3  with kind=log", "log of 1"),
    ("Age,Result ⏎ 31,hit ⏎ 31,miss", "counts of 62 or log of 2"),
    ("outcome ⏎ 3 ⏎ 4 ⏎ oops ⏎ 1", "refused"),
    (
        "Throw,1,2,3,4 ⏎ Ann,6,4,4,1 ⏎ Bo,2,2,5,1 ⏎ Cy,3,1,1,6 ⏎ Di,5,5,2,3  with kind=log",
        "log of 20, or else log of 16",
    ),
    ("Roll,5,2,6 ⏎ Ann,6,4,4", "log of 6"),
    ("Count,5,2 ⏎ Share,0.7,0.3", "refused"),
    ("HT,TT ⏎ HH,TH", "log of 8"),
    ("Notes,Ann ⏎ cocked,3 ⏎ ,3 ⏎ again,5", "log of 3"),
    ("Face,Tally,Expected,Share ⏎ 1,20,25,0.4 ⏎ 2,30,25,0.6", "counts of 50"),
    (",Ann,Bo ⏎ 5,3,4 ⏎ 5,3,5 ⏎ 2,1,1  with kind=log", "log of 6 or log of 3 or log of 3 or log of 9"),
    ("Face,Ann ⏎ 3,4 ⏎ 1,6 ⏎ 2,2", "counts of 12, or else counts of 6 or log of 3 or log of 3"),
    ("H ⏎ T ⏎ by Ann", "log of 2"),
    ("Throw,Result ⏎ 1,20 ⏎ 2,18 ⏎ 3,22 ⏎ 4,20", "log of 4"),
    ("Face,Ann,Total ⏎ 1,3,3 ⏎ 2,5,5  with kind=counts", "counts of 8 or counts of 8"),
    (
        "2,9,8,9,7 ⏎ 4,9,8,7,9 ⏎ 6,8,9,9,7 ⏎ 8,7,7,8,8  with dice=d8",
        "counts of 129 or counts of 33 or counts of 32 or counts of 33 or counts of 31",
    ),
    ("8,9,8,9,7 ⏎ 4,9,8,7,9 ⏎ 6,8,9,9,7 ⏎ 2,7,7,8,8  with dice=d8", "log of 20, with a warning"),
    ("Roll,Result ⏎ 1,0.25 ⏎ 2,0.75", "shares of 1"),
    ("Face,Result ⏎ 1,30 ⏎ 2,50 ⏎ … ⏎ 21,30", "counts of 830"),
    ("Roll,Result ⏎ 1,30 ⏎ 2,50 ⏎ … ⏎ 21,30", "log of 21"),
    ("Nummer,Result ⏎ 1,30 ⏎ 2,50 ⏎ … ⏎ 21,30  with dice=d21", "counts of 830"),
    ("Face,Ann,Bo ⏎ 6,20,22 ⏎ 1,18,19", "counts of 79 or counts of 38 or counts of 41, with a warning"),
    ("Face,Ann ⏎ 1,5 ⏎ 2,6 ⏎ 1,7", "refused"),
    ("Face,Ann count,Bo count ⏎ 1,3,4 ⏎ 2,5,5", "counts of 17 or counts of 8 or counts of 9, with a warning"),
    ("Roll,Total ⏎ 1,30 ⏎ 2,50 ⏎ … ⏎ 10001,30", "log of 10001"),
    ("1,3 ⏎ 2,1 ⏎ 3,4 ⏎ 4,2 ⏎ … ⏎ 10001,3", "log of 10001"),
    ("1,30 ⏎ 2,31 ⏎ … ⏎ 10001,30", "counts of 305030, or else log of 10001"),
    ("Face,Count,Share ⏎ 1,30,0.75 ⏎ 2,10,0.25  with kind=shares", "shares of 1"),
    ("Face,Count,Share ⏎ 1,30,0.75 ⏎ 2,10,0.25  with kind=shares, column=1,3,2", "shares of 1"),
    ("Face,Ann,Bo ⏎ 1,0.75,0.5 ⏎ 2,0.25,0.5  with kind=shares", "shares of 1 or shares of 1"),
    ("Throw,Result ⏎ 1,20 ⏎ 2,17  with kind=counts", "counts of 37"),
    ("Roll,Count ⏎ 1,5 ⏎ 2,3  with kind=log", "log of 2"),
    ("Die,Roll,Count ⏎ 6,1,20 ⏎ 6,2,17", "counts of 37"),
    ("Roll,Observed ⏎ 1,5 ⏎ 2,3", "counts of 8, or else log of 2"),
    ("Face,Rolls ⏎ 2,5 ⏎ 1,3 ⏎ 3,4", "counts of 12"),
    (
        "6,1,3,2,6,6,1,5,2,3 ⏎ 6,5,1,4,6,3,3,1,6,4 ⏎ 6,2,2,1,5,1,5,5,4,1  with kind=log",
        "log of 30, or else log of 27",
    ),
    ("Ann ⏎ 12000 ⏎ 15000", "log of 2, or else log of 10"),
    ("314 ⏎ 265  with kind=log, dice=d6", "log of 6"),
    ("Roll 3: 2 ⏎ Roll 4: 5  with kind=log", "log of 2"),
    ("Percent 1: 25 ⏎ Percent 2: 50", "shares of 0.75"),
    ("Trial 1: 4 ⏎ Trial 2: 5", "log of 2"),
    ("Trial,Ann ⏎ 1,3 ⏎ 2,5  with column=Ann", "log of 2"),
    ("Trial,Ann,Bo ⏎ 1,3,1 ⏎ 2,5,1  with column=Ann,Bo", "log of 4"),
    ("Face,At least ⏎ 1,1 ⏎ 2,0.5  with column=2", "refused"),
    ("Trial,Round 1,Round 2 ⏎ 1,1,5 ⏎ 2,2,5 ⏎ 3,3,1  with by=columns", "log of 6"),
    ("Session 1,Session 2 ⏎ 4,5 ⏎ 4,1  with by=columns", "log of 4"),
    ("Bin,Ann,Bo ⏎ 1,3,4 ⏎ 2,5,5  with by=columns", "counts of 17 or log of 4"),
    ("Face,Ann,Bo ⏎ 2,3,4 ⏎ 1,5,5 ⏎ 3,1,1  with by=columns", "counts of 19 or log of 9"),
    ("Ann,Bo ⏎ 3,4 ⏎ 1,5 ⏎ 6,1  with by=columns", "log of 6"),
    ("Ann ⏎ 2 ⏎ 5  with by=columns", "log of 2"),
    ("Roll,Ann ⏎ 5,4 ⏎ 2,1  with by=columns, kind=log", "log of 4"),
    ("Roll,Ann ⏎ 5,4 ⏎ 2,1 ⏎ 5,4 ⏎ 2,1 ⏎ 6,4 ⏎ 2,3  with by=columns", "log of 12"),
    ("Name,Result ⏎ Ann,3 ⏎ Bo,5  with by=Name, kind=counts", "refused"),
    ("Class 7,Ann,Bo ⏎ 11,3,4 ⏎ 14,5,5  with by=1", "log of 4"),
    ("Pupil,A,B,C,D,E ⏎ 17,3,4,1,1,6 ⏎ 12,2,2,5,6,1  with dice=d6", "log of 10 or log of 2, with a warning"),
    ("Ann,3,4,1,1,6 ⏎ Ann,2,2,5,6,1", "log of 10"),
    ("2024-05-01,3,4,1,1,6 ⏎ 2024-05-02,2,2,5,6,1", "log of 10"),
    ("H,T,T,H,H ⏎ T,T,H,H,T", "log of 10"),
    ("Die,Notes ⏎ 1, ⏎ 1, ⏎ 1, ⏎ 1, ⏎ 1, ⏎ 2, ⏎ 2, ⏎ 2, ⏎ 2, ⏎ 2,", "log of 10"),
    ("Result,Ann ⏎ hit,3 ⏎ miss,5", "counts of 8"),
    ("Name,Result ⏎ 31,hit ⏎ 45,miss ⏎ 31,miss", "log of 3"),
    ("Outcome,Count ⏎ hit,3 ⏎ Hit,5", "counts of 8"),
    ("outcome,count ⏎ one,3 ⏎ two,5", "counts of 8"),
    ("outcome,count ⏎ 1,3 ⏎ two,5 ⏎ 3,4", "refused"),
    ("outcome,Ann ⏎ 1,3 ⏎ crown,5 ⏎ 3,4", "refused"),
    ("Face,Tally ⏎ 1,11 ⏎ 2,1", "counts of 12, with a warning"),
    ("Ann ⏎ 111 ⏎ 11", "log of 2"),
    ("Ann,Result ⏎ 4,3 ⏎ 6,5 ⏎ 4,5  with dice=d6, column=Result", "log of 3"),
    ("face,count ⏎ 1,1.200 ⏎ 2,17", "refused"),
    ("face;share ⏎ 1;12,500 ⏎ 2;87,500", "shares of 1"),
    ("face,share ⏎ 1,12.500 ⏎ 2,87.500", "shares of 1"),
    ("sixes,Seen ⏎ 0,12 ⏎ 1,7 ⏎ 2,3 ⏎ 3,1", "counts of 23, or else log of 4 or log of 8"),
    ("sixes,Seen ⏎ 0,120 ⏎ 1,70", "counts of 190, or else log of 2 or log of 4"),
    (
        "Bin,Seen ⏎ 2,1 ⏎ 4,2 ⏎ 6,3 ⏎ 7,5 ⏎ 9,2 ⏎ 12,1",
        "counts of 14, or else log of 12 or log of 6 or log of 6, with a warning",
    ),
    ("Roll,Red die ⏎ H,5 ⏎ T,7", "counts of 12"),
    ("Flip,Won ⏎ H,5 ⏎ T,0 ⏎ H,2", "log of 3"),
    ("Results, May 2024 ⏎ Name,Roll ⏎ Ann,3 ⏎ Bo,4", "log of 2"),
    ("Results ⏎ hit,miss,hit ⏎ miss,miss,hit", "log of 6"),
    ("Name,Result ⏎ Bo,1 ⏎ Bo,2 ⏎ Ann,7+", "refused"),
    ("Name,Result ⏎ Ann,#DIV/0! ⏎ Bo,1 ⏎ Ann,2", "refused"),
    ("Name,Result ⏎ Ann,#N/A ⏎ Bo,1 ⏎ Ann,2", "refused"),
    ("Name,Result ⏎ Ann,l8 ⏎ Bo,1 ⏎ Bo,2", "refused"),
    ("Name,Result ⏎ Bo,1 ⏎ Bo,2 ⏎ Ann,1O0", "refused"),
    ("Outcome,Count ⏎ hit,n/a ⏎ miss,5 ⏎ crit,2", "refused"),
    ("Name,Result ⏎ Bo,1 ⏎ Bo,2 ⏎ Mean,#DIV/0!", "log of 2"),
    ("Class,7B ⏎ Name,Result ⏎ Bo,1 ⏎ Bo,2", "log of 2"),
    ("Results ⏎ hit,12 ⏎ miss,8", "counts of 20"),
    ("Ann,N ⏎ 3,4 ⏎ 3,1  with column=Ann,N", "log of 4"),
    ("face,chance,probability ⏎ 1,0.5,0.25 ⏎ 2,0.5,0.75", "shares of 1 or shares of 1"),
]


@pytest.mark.parametrize("sheet, expected", LOOKALIKES)
def test_a_sheet_that_only_looks_like_one_that_needs_a_guess_is_read(sheet, expected):
    assert readings_of(sheet) == expected


@pytest.mark.parametrize("name", GUESSES)
def test_a_guess_that_always_says_yes_misreads_some_sheet(name, monkeypatch):
    monkeypatch.setattr(GUESSES[name], "__code__", (lambda *_: True).__code__)

    def is_misread(sheet, expected):
        try:
            return readings_of(sheet) != expected
        except (IndexError, ValueError):  # The guess guarded what follows it.
            return True

    assert any(is_misread(*each) for each in [*map(example_of, GUESSES.values()), *LOOKALIKES])


def test_every_yes_or_no_about_a_table_is_a_guess_with_its_sheet():
    answers = {name for name, function in FUNCTIONS.items() if function.__annotations__["return"] is bool}
    about_a_cell = {name for name in answers if name.startswith("cells.")}
    made_of_others = {"slips.is_slip", "tallies._could_tally", "choice._can_give"}
    assert answers - about_a_cell - made_of_others == set(GUESSES)
