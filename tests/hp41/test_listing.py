"""Listings in every dialect, .raw files, and what is said about bad ones."""

import csv
import io
import random
import re
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook import OddsbookError, ReadingWarning, hp41
from oddsbook.hp41 import listing
from oddsbook.hp41.instructions import FROM_MODULES, INSTRUCTIONS, Takes

pytestmark = pytest.mark.filterwarnings("error")

STEPS = ['LBL "AB C"', "12", "STO 00", "LBL 01", '"N= "', '>"; #"', "1 E3", "*", "X≠Y?", "GTO 01", "END"]


def steps(text):
    program = hp41.parse_listing(text) if isinstance(text, str) else text
    return [str(line) for line in program.lines]


def numbered(pattern, mark=" "):
    return "\n".join(
        pattern.format(n) + (mark if step.startswith("LBL") else " ") + step
        for n, step in enumerate(STEPS, 1)
    )


def as_table(*remarks, **dialect):
    """Return the steps as a spreadsheet saves them."""
    table = io.StringIO()
    csv.writer(table, **dialect).writerows([n, step, *remarks] for n, step in enumerate(STEPS, 1))
    return table.getvalue()


NUMBERED = numbered("{:02d}")
LAYOUTS = {
    "plain": "\n".join(STEPS),
    "no end": "\n".join(STEPS[:-1]),
    "permanent end": "\n".join([*STEPS[:-1], ".END."]),
    "indented": "\n\n".join(f"\t {step}  " for step in STEPS),
    **{f"numbers {form}": numbered(form) for form in ("{:02d}", "{:03d}", "{}", "{:02d}.", "{:3d}\t")},
    **{f"mark {mark}": numbered("{:02d}", mark) for mark in ("", "*", "♦", "◆", "▸", "▶", ">", " ♦ ", "?")},
    "labels only": '01*LBL "AB C"\n12  STO 00\n\n04*LBL 01\n"N= "  "|-; #"  1 E3  *\nX#Y?  GTO 01  END',
    "single blanks": '01♦LBL "AB C" 12 STO 00 04♦LBL 01 "N= " >"; #" 1 E3 * X#Y? GTO 01\n11 END',
    "one paragraph": "LINE KEYS " + numbered("{:02d}", "").replace("\n", " Some words "),
    "one line": "  ".join(STEPS),
    "two columns": "\n".join(
        f"{left:<20}{right}"
        for left, right in zip(NUMBERED.split("\n")[:6], [*NUMBERED.split("\n")[6:], ""], strict=True)
    ),
    "a cell to a line": "\n".join(f"{n:02d}\n{step}" for n, step in enumerate(STEPS, 1)),
    **{mark: "".join(f"{mark} 1 +\n{step} {mark} 2 *\n" for step in STEPS) for mark in (";", "#", "//", "@")},
    "bare words": NUMBERED.replace("\n", "  2 MORE to go, A's turn\n"),
    "bare words, no numbers": "\n".join(f"{step}  mean of 2 sums" for step in STEPS),
    "prose": f"My game\n1. Enter it\n2. Run it\n12 ENTER\n01 May 1981\n{NUMBERED}\n35 BYTES\n3 ENTER",
    "prose, no numbers": "MY GAME\nEnter a number and run it.\n" + "\n".join(STEPS) + "\nThat is all.",
    "headings": NUMBERED.replace("\n04", "\n----------\nMain loop\nEnter data here\n04"),
    "HP-42S header": "00 { 35-Byte Prgm }\n" + numbered("{:02d}", "▸"),
    "fenced": "```rpn\n" + "\n".join(STEPS) + "\n```",
    "in a forum's post": "Here it is.\n[code]\n" + "\n".join(STEPS) + "\n[/code]",
    "notes on registers": f"Registers:\n00 = scratch\n01 = SIDES\n02 SEED\n03 TOTAL\n\n{NUMBERED}",
    "notes on registers after it": f"{NUMBERED}\n01 = SIDES\n02 SEED",
    "notes on registers, no numbers": "01 = SIDES\n02 SEED\n" + "\n".join(STEPS) + "\n01 TOTAL\n02 = BEST",
    **{f"cells parted by {mark!r}": as_table(delimiter=mark) for mark in ",;\t"},
    "cells all quoted": as_table(quoting=csv.QUOTE_ALL),
    "cells with headings and remarks": "Line,Step,Remark\n" + as_table("so, 2 more", ""),
    "cells numbered 1.0, with a gap": re.sub("(?m)^([0-9]+),", r"\1.0,", as_table()).replace("3.0,", "n/a,"),
    "cells without quoting": "\n".join(f"{n},{step}" for n, step in enumerate(STEPS, 1)),
    "one column of cells": "\n".join(row.partition(",")[2] for row in as_table().splitlines()),
    "steps added by hand": NUMBERED.replace("02 12", "12").replace("07 1 E3", "1 E3"),
    "a step added with words": NUMBERED.replace("03 STO 00", "STO 00 keep it for later"),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_as_the_same_program(layout):
    assert steps(LAYOUTS[layout]) == STEPS


@pytest.mark.parametrize(
    "step, spellings",
    {
        '"AB"': ["'AB'", "ᵀAB", "“AB”", "‘AB’"],
        '>"AB"': ['"|-AB"', '"\\-AB"', '"├AB"', '├"AB"', "├AB", '⊢"AB"', '"⊢AB"', 'APPEND "AB"', 'APND "AB"'],
        'LBL "AB"': ["LBL 'AB'", "LBLᵀAB", "LBL'AB", 'LBL"AB"', "LBL AB", '♦LBL "AB"', 'lbl "AB"'],
        "X≠Y?": ["X#Y?", "X!=Y?", "X<>Y?", "X NE Y?", "X#Y", "x≠y?"],
        "X≠0?": ["X#0?", "X!=0?", "X<>0?", "X NE 0?"],
        "X<=Y?": ["X≤Y?", "X<=Y", "X <= Y?"],
        "X<=0?": ["X≤0?", "X<=0"],
        "X<>Y": ["x<>y"],
        "X<> Y": ["X<> ST Y"],
        "X<> L": ["X<>L"],
        "RDN": ["R↓", "Rv"],
        "R^": ["RUP", "R↑"],
        "ENTER": ["ENTER^", "ENTER↑", "Enter"],
        "ST+ 05": ["STO+ 05", "STO + 5", "ST+05"],
        "ST* IND Y": ["STO× IND ST Y", "st* ind y"],
        "RCL Z": ["RCL ST Z"],
        "LASTX": ["LAST X"],
        "Σ+": ["S+", "SIGMA+", "∑+"],
        "CLΣ": ["CLS", "CLSIGMA"],
        "ΣREG 11": ["SREG 11", "SIGREG 11", "SIGMAREG 11"],
        "X^2": ["X**2", "X↑2"],
        "P-R": ["P->R"],
        "*": ["×"],
        "/": ["÷"],
        "-": ["−", "–"],
        "CHS": ["+/-"],
        "FS?C 05": ["FS?C05", "fs?c 5"],
        "GTO a": ["gto a"],
        "1 E3": ["1E3", "1e3", "1E+3"],
        "1 E-3": ["1E-3", "1 E−3"],
        "E3": ["e3"],
        "-0.5": ["-0,5", "−0.5"],
        "1234.5": ["1,234.5", "1.234,5"],
    }.items(),
)
def test_every_spelling_reads_as_the_same_step(step, spellings):
    for spelling in [step, *spellings]:
        assert steps(spelling) == steps(f"01 {spelling} ; a comment") == [step, "END"], spelling


@pytest.mark.parametrize("written", ['">AB"', '"->AB"', '">-AB"', '"~AB"'])
def test_a_doubtful_append_mark_warns_unless_the_listing_has_a_sure_one(written):
    with pytest.warns(ReadingWarning, match="is read as appending"):
        assert steps(written) == ['>"AB"', "END"]
    calc = hp41.Calculator()
    calc.load(f'"X"\n{written}\n"|-C"')
    calc.press("R/S")
    assert calc.alpha == written.strip('"').replace("~", "Σ") + "C"


def test_a_comma_before_three_digits_is_settled_by_the_other_numbers():
    assert (steps("1,012\n0,5")[0], steps("1,012\n0.5")[0]) == ("1.012", "1012")
    with pytest.raises(OddsbookError, match=r"Write 1\.012 or 1012"):
        steps("1,012")


def test_numbers_alone_are_not_taken_for_line_numbers():
    assert steps("1\n2\n3\n1 E3\n2 E3")[:3] == ["1", "2", "3"]
    assert steps("1 E3\n2 E3\n+") == ["1 E3", "2 E3", "+", "END"]
    assert steps("12 STO 00\n5 STO 01") == ["12", "STO 00", "5", "STO 01", "END"]


def test_a_gap_in_the_line_numbers_warns():
    with pytest.warns(ReadingWarning, match="line 3 is numbered 05, where 03 was due"):
        steps('01 LBL "A"\n02 1\n05 +')


def test_a_comment_that_starts_like_a_step_warns():
    with pytest.warns(ReadingWarning, match="is read as a comment"):
        assert steps("1 + adds one") == ["1", "END"]


def test_numbers_with_commas_or_comments_are_not_taken_for_a_table():
    assert steps("1,5\n2,5\n+") == ["1.5", "2.5", "+", "END"]
    assert steps("1;one\n2;two\n+") == ["1", "2", "+", "END"]
    assert steps("1;enter it\n2;sum it\n+\n3\n*") == ["1", "2", "+", "3", "*", "END"]


def test_a_step_after_a_numbered_step_warns():
    with pytest.warns(ReadingWarning, match="line 2: '05' is read as a comment"):
        assert steps('01 LBL "A"\n02 ARCLINT 05') == ['LBL "A"', "ARCLINT", "END"]


def test_what_is_passed_over_is_named_with_its_reason():
    text = (
        'My game\n; v2\n```\n01 LBL "A"\n02 X^2  area of 1\nMain loop\n03 END ; over\n```\n9 BYTES\n3 ENTER'
    )
    assert hp41.parse_listing(text).passed_over == (
        "lines 1, 6 and 9, a title or notes",
        "line 2, marked as a comment",
        "lines 3 and 8, a code block's marks",
        "line 5, the words beside the steps",
        "line 10, like steps but outside the program",
    )
    assert hp41.parse_listing(NUMBERED).passed_over == ()
    data = hp41.parse_listing("X^2").raw()
    assert hp41.read_listing(data).passed_over == ()
    padded = io.BytesIO(data + bytes(9))
    padded.name = "padded.raw"
    assert hp41.read_listing(padded).passed_over == ("everything after byte 4, a checksum or padding",)


def test_every_line_gives_a_step_or_is_reported_or_the_listing_is_refused():
    draw, read = random.Random(5), 0
    others = ["Notes on 2 dice", "; 3", "```", "01 = SIDES", "-----", "35 BYTES", "R01 holds 7", "1. Run it"]
    for _ in range(300):
        lines = [f"{n:02d} {step}" for n, step in enumerate(STEPS, 1)] if draw.random() < 0.5 else STEPS[:]
        for other in draw.sample(others, 2):
            lines.insert(draw.choice([0, draw.randrange(len(lines)), len(lines)]), other)
        try:
            with warnings.catch_warnings(action="error"):
                program = hp41.parse_listing("\n".join(lines))
        except (OddsbookError, ReadingWarning):
            continue
        read += 1
        reported = {int(n) for entry in program.passed_over for n in re.findall("[0-9]+", entry)}
        assert reported == {place for place, line in enumerate(lines, 1) if line in others}, lines
        assert steps(program) == STEPS or "beside the steps" in str(program.passed_over), lines
    assert read > 150


@pytest.mark.parametrize(
    "data",
    [
        b'1;LBL "CUBE"\n2;3\n3;Y^X\n4;END',
        b'```\nLBL "CUBE"\n3\nY^X\nEND\n```',
        b'Registers:\n 00 = spare\n 01 = SIDE\n\n01 LBL "CUBE"\n02 3\n03 Y^X\n04 END\n',
        b'LBL "CUBE"\r\n3\r\nY^X\r\nEND\r\n\x1a',
    ],
)
def test_a_listing_is_read_from_a_sheet_a_post_a_page_of_notes_or_a_dos_file(data):
    assert steps(hp41.read_listing(data)) == ['LBL "CUBE"', "3", "Y^X", "END"]


@pytest.mark.parametrize(
    "text", ['LBL "CUBE", 3, Y^X, END', '01 LBL "CUBE"\n02 3\n03 "DONE", AVIEW', 'LBL "A",PI,*']
)
def test_steps_that_commas_part_are_not_taken_for_a_comment(text):
    with pytest.raises(OddsbookError, match="commas do not part steps"):
        hp41.parse_listing(text)


def test_steps_that_semicolons_part_are_a_comment_with_a_warning():
    with pytest.warns(ReadingWarning, match="is read as a comment"):
        hp41.parse_listing('LBL "CUBE"; 3; Y^X; END')


@pytest.mark.parametrize("word", ["YMCPY", "MAX", "HEPDIR", "KEYMENU", "FOO"])
def test_a_word_that_is_no_slip_gets_no_guess(word):
    with pytest.raises(OddsbookError, match=f"no instruction '{word}'. A module's function must be replaced"):
        steps(f'01 LBL "A"\n02 {word}')


def test_module_functions_are_read_by_name_or_number_and_have_their_xrom_bytes():
    program = hp41.parse_listing("X<>F  DATE  TIME")
    assert program == hp41.parse_listing("XROM 25,46\nXROM 26,12\nXROM 26,28")
    xroms = [(0xA000 + 64 * module + n).to_bytes(2) for module, n in [(25, 46), (26, 12), (26, 28)]]
    assert program.raw() == b"".join(xroms) + b"\xc0\x00\x0d"
    dice = hp41.parse_listing(".import 41cx\n\n001 RAN# # draw\n002 ARCLINT")
    assert (steps(dice), dice.size, dice.passed_over) == (
        ["RAN#", "ARCLINT", "END"],
        7,
        ("line 1, a title or notes",),
    )
    with pytest.raises(OddsbookError, match=r"RAN# .* no code for it. Save as text"):
        dice.raw()


def test_a_file_may_hold_several_programs():
    both = hp41.parse_listing(hp41.program("o6") + hp41.program("yi"))
    assert [part.name for part in both.parts()] == ["O6", "YI"]
    assert hp41.read_listing(both.raw()) == hp41.parse_listing(both.text()) == both


@pytest.mark.parametrize(
    "text, message",
    [
        ("1\n2\nSQTR", r"line 3: there is no instruction 'SQTR'. The nearest is SQRT"),
        ('; about\n01 LBL "A"\n02 PROMT', r"line 3 \(step 02\): .*nearest is PROMPT"),
        ('01 LBK "A"\n02 1', "line 1: .*nearest is LBL"),
        ('SINN\nLBL "A"', "line 1: .*nearest is SIN"),
        ('01 LBL "A"\nSINN\n02 1', "line 2: .*nearest is SIN"),
        ('01*LBL "A"\n1  COZ  +', "line 2.*nearest is COS"),
        ("SQTR ; take the square root\n1", "line 1: .*nearest is SQRT"),
        ("STO 100 keep it for later\n1", "line 1: STO takes"),
        ('ATOX\nLBL "A"', "line 1: ATOX"),
        ('"far too many words for a line"\n1', "line 1: .*too long"),
        ("1\nsqtr", "nearest is SQRT"),
        ("5 FOO", "no instruction 'FOO'"),
        ("1\nATOX", r"line 2: ATOX \(XROM 25,07\) is a function of the Extended Functions module"),
        ("1\nXROM 29,20", r"line 2: PRX \(XROM 29,20\) is a function of the printer"),
        ('1\nXROM "SOLVE"', 'line 2: XROM "SOLVE" is a function of a plug-in module'),
        ("RCL M", "RCL M is synthetic"),
        ("SIZE 018", "only from the keyboard"),
        ("RAND", "Use RAN# for a random number"),
        ("1\nRNG", "Use RAN# for a random number"),
        ("1\nAINT", "Use ARCLINT"),
        ("X<> F", "write X<>F"),
        ("STO", "STO takes a register"),
        ("STO 100", "STO takes a register.*not 100"),
        ("FIX 10", "FIX takes a digit"),
        ("LBL IND 01", "LBL takes a label"),
        ('LBL "TOO LONG"', "1 to 7 characters"),
        ('"SIXTEEN LETTERS!"', "is too long"),
        ('"OPEN', "no closing quote"),
        ('"É"', "no character 'É'"),
        ("1.2345678901", "ten digits"),
        ("99E99", "exponent from -99 to 99"),
        ('01 LBL "A"\n02\n03 +', "a number but no instruction"),
        ("", "no instructions"),
        ("; only a comment", "no instructions"),
    ],
)
def test_a_bad_listing_is_refused_with_its_line_and_cause(text, message):
    with pytest.raises(OddsbookError, match=message):
        hp41.parse_listing(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "café.txt"
    path.write_bytes(numbered("{:02d}", "♦").replace("\n", newline).encode(encoding))
    assert steps(hp41.read_listing(path)) == steps(hp41.read_listing(path.read_bytes())) == STEPS


@pytest.mark.parametrize(
    "text, code",
    {
        "LBL 00  LBL 14  LBL 15  LBL A  LBL e": "01 0F CF0F CF66 CF7F",
        "RCL 15  RCL 16  STO 00  STO IND 05  RCL T  X<> IND L": "2F 9010 30 9185 9070 CEF4",
        "-1.5 E-3  2  +": "1C111A151B1C13 00 12 40",
        'GTO 14  GTO 15  XEQ 01  GTO A  GTO "A"  XEQ "AB"': "BF00 D0000F E00001 D00066 1DF141 1EF24142",
        "GTO IND X  XEQ IND 01  FS?C 22  TONE 9  ΣREG 11": "AE73 AE81 AA16 9F09 990B",
        'LBL "AB"  "Σ≠∡"  >"A"  ""': "C000F3004142 F37E1D0D F27F41 F0",
        "+  R-P  LN  DEC  1/X  OCT  CLΣ  CLD  DEG  ADV": "40 4F 50 5F 60 6F 70 7F 80 8F",
    }.items(),
)
def test_raw_bytes_follow_the_published_byte_table(text, code):
    program = hp41.parse_listing(text)
    assert program.raw() == bytes.fromhex(code + "C0000D")
    assert hp41.read_listing(program.raw()) == program


def test_the_table_has_every_function_of_the_byte_table():
    codes = {row.code for row in INSTRUCTIONS if row not in FROM_MODULES}
    assert codes == {0x1D, 0x1E, *range(0x40, 0xA0), *range(0xA8, 0xAF), 0xC0, 0xCE, 0xCF, 0xD0, 0xE0}


def published_size(step):
    name, _, argument = step.partition(" ")
    if not argument:
        return {"END": 3, "X<>F": 2, "DATE": 2, "TIME": 2}.get(name, 1)
    if argument.startswith('"'):
        return len(argument.strip('"')) + (4 if name == "LBL" else 2)
    highest_short = {"LBL": 14, "GTO": 14, "RCL": 15, "STO": 15}.get(name, -1)
    is_short = argument.isdigit() and int(argument) <= highest_short
    is_direct_jump = name in ("GTO", "XEQ") and "IND" not in argument
    return 2 + is_direct_jump - is_short


def test_every_instruction_round_trips_and_takes_its_published_size(tmp_path):
    arguments = {
        Takes.NOTHING: [""],
        Takes.REGISTER: ["00", "15", "16", "99", "X", "L", "IND 03", "IND T"],
        Takes.LABEL: ["00", "14", "15", "J", "a"],
        Takes.NAME: ['"A"', '"7 LONG."'],
        Takes.POINTER: ["IND 00", "IND Z"],
    }
    coded = [row for row in INSTRUCTIONS if row.code]
    text = "\n".join(f"{row.name} {a}" for row in coded for a in arguments.get(row.takes, ["09", "IND Y"]))
    program = hp41.parse_listing(text)
    assert {line.instruction for line in program.lines} == set(coded)
    assert sum(published_size(str(line)) for line in program.lines) == program.size
    for name in ("all.txt", "all.RAW"):
        hp41.write_listing(program, tmp_path / name)
        assert hp41.read_listing(tmp_path / name) == program


@given(st.binary(max_size=15))
def test_any_text_line_survives_being_written_as_a_listing(data):
    program = hp41.read_listing(bytes([0x01, 0xF0 + len(data)]) + data + b"\xc0\x00\x0d")
    assert hp41.parse_listing(program.text()) == program


def test_a_raw_file_may_have_nulls_cached_jumps_a_checksum_and_padding():
    data = bytes.fromhex("C600F20941 00 00 11 00 12 B283 D40A8F C8022F")
    checksum = bytes([sum(data) % 256])
    for trailer in (b"", checksum, checksum + bytes(200), checksum + b"old sector", bytes(50)):
        assert steps(hp41.read_listing(data + trailer)) == ['LBL "A"', "1", "2", "GTO 01", "GTO 15", "END"]


@pytest.mark.parametrize(
    "code, message",
    [
        ("11 A647 C0000D", "line 02 .*ATOX"),
        ("11 F541", "cut short"),
        ("11 B2", "line 02 .*in the middle of this line"),
        ("01 11", "no END"),
        ("01 AF00", "byte AF"),
    ],
)
def test_a_bad_raw_file_is_refused_with_its_line(tmp_path, code, message):
    (tmp_path / "bad.raw").write_bytes(bytes.fromhex(code))
    with pytest.raises(OddsbookError, match=f"bad.raw.*{message}"):
        hp41.read_listing(tmp_path / "bad.raw")


def test_random_text_or_bytes_give_a_program_or_an_error():
    draw = random.Random(3)
    words = [
        *"\n\n\n   \t\"'.,;#>-*Eᵀ♦\\²٣\ud800",
        "01",
        "02",
        "1",
        "LBL",
        "END",
        "IND",
        "X",
        "STO",
        "GTO",
        "XROM",
        "go",
    ]
    sources = ["".join(draw.choices(words, k=draw.randrange(14))) for _ in range(1200)]
    sources += [draw.randbytes(draw.randrange(8)) + b"\xc0\x00\x0d" * draw.randrange(2) for _ in range(800)]
    read = 0
    for source in sources:
        try:
            with warnings.catch_warnings(action="ignore"):
                program = listing.as_program(source)
        except OddsbookError:
            continue
        read += 1
        assert hp41.parse_listing(program.text()) == hp41.read_listing(program.raw()) == program, source
    assert 300 < read < len(sources) - 300


def test_ten_thousand_lines_are_read_and_run():
    calc = hp41.Calculator()
    calc.load("\n".join(f"{n:02d} {'1' if n % 2 else '+'}" for n in range(1, 10_001)))
    calc.press("R/S")
    assert calc.x == 5000


@pytest.mark.parametrize(
    "source, message",
    [
        (b"\n" * 60_000 + b"1", "limit of 50,000 lines"),
        (b"1 " * 11_000, "limit of 20,000 characters"),
        (b"\x01" * 30_000 + b"\xc0\x00\x0d", "limit of 20,000 steps"),
        (io.BytesIO(b" " * 11_000_000), "limit of 10 MB"),
    ],
    ids=["lines", "length", "steps", "bytes"],
)
def test_a_listing_past_a_limit_is_refused(source, message):
    with pytest.raises(OddsbookError, match=message):
        hp41.read_listing(source)


def test_missing_files_and_programs_are_named(tmp_path):
    with pytest.raises(OddsbookError, match="no listing file"):
        hp41.read_listing(tmp_path / "absent.txt")
    with pytest.raises(OddsbookError, match="cannot be written"):
        hp41.write_listing("1", tmp_path / "absent" / "a.txt")
    with pytest.raises(OddsbookError, match="There are dragon, o6, o6-short, wari, yi"):
        hp41.program("../README")


@pytest.mark.parametrize("lacking", ["X>=Y?", "X≥0?"])
@pytest.mark.parametrize("x", [-1, 0, 1])
def test_the_steps_advised_for_a_test_that_the_calculator_lacks_do_its_job(lacking, x):
    with pytest.raises(OddsbookError, match="has no") as caught:
        hp41.parse_listing(lacking)
    first, second = re.search(r"Use (\S+) and then (\S+),", str(caught.value)).groups()
    calc = hp41.Calculator()
    calc.load(f"{x}\n{first}\n{second}\nSF 01")
    calc.press("R/S")
    assert (1 in calc.flags) == (x >= 0)


@pytest.mark.parametrize("note", ["Time", "Date"])
def test_a_heading_is_not_taken_for_a_clock_function(note):
    program = hp41.parse_listing(f'01 LBL "A"\n02 SIN\n{note}\n03 TIME')
    assert list(map(str, program.lines)) == ['LBL "A"', "SIN", "TIME", "END"]
    assert program.passed_over[0].startswith("line 3,")
