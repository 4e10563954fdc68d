"""Text from a file as people really save it, and words for what a reader passed over in it."""

import io
import os
from collections.abc import Iterable, Sized
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any

from oddsbook.errors import OddsbookError, quoted
from oddsbook.limits import MAX_FILE_BYTES

__all__ = ["Source", "account", "decode", "places", "read_bytes", "read_text", "several"]


#: A path, the bytes of an upload, or an open file.
Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[Any]

_WIDE_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_ENCODINGS = ("utf-8", "utf-8-sig", *_WIDE_ENCODINGS, "cp1252")
_NOT_PLAIN = ("{\\rtf", *map(chr, (*range(9), *range(14, 32))))  # Rich text, and the control codes.
_MOST_NAMED = 8


def _check_size(data: Sized, name: str) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise OddsbookError(
            f"{name} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB. Split it, or shorten it."
        )


def _open_and_read(path: Path, what: str) -> bytes:
    if os.path.isdir(path):
        raise OddsbookError(f"{str(path)!r} is a folder. Name the {what} file inside it.")
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        problem = f"there is no {what} file {str(path)[-200:]!r}. Check the name and the folder."
    except (OSError, ValueError) as error:  # A ValueError is a name that the system cannot spell.
        problem = f"the {what} file {str(path)[-200:]!r} cannot be read: {getattr(error, 'strerror', error)}."
    if "\n" in str(path):
        problem = f"this is the text of a {what}, not the name of a file. Pass it as io.StringIO(text)."
    raise OddsbookError(problem)


def read_bytes(source: Source, what: str = "table") -> tuple[bytes, str]:
    """Return a file's bytes and a name for it in messages, without ever reading past the size limit.

    A `str` is always a path. An open file is read from where it stands, and is left open.

    >>> read_bytes(b"1,2", "board")
    (b'1,2', 'the board')
    """
    name = f"the {what}"
    data: bytes | bytearray | memoryview | str
    if isinstance(source, str | os.PathLike):
        data = _open_and_read(Path(source), what)
        name = Path(source).name
    elif isinstance(source, bytes | bytearray | memoryview):
        data = source
    elif hasattr(source, "read"):
        if isinstance(getattr(source, "name", None), str):
            name = Path(source.name).name
        try:
            data = source.read(MAX_FILE_BYTES + 1)
        except (OSError, ValueError) as error:
            raise OddsbookError(f"{name} cannot be read: {error}. Pass its path instead.") from None
    else:
        raise OddsbookError(f"a {what} is read from a path, bytes or an open file, not {quoted(source)}.")
    _check_size(data, name)
    return (data.encode("utf-8", "replace") if isinstance(data, str) else bytes(data)), name


def decode(data: bytes, name: str) -> str:
    r"""Return bytes as text whose lines end in a bare newline, or say that they are not text.

    The text may be in UTF-8, UTF-16, UTF-32 or Windows-1252.

    >>> decode("Würfel\r\n6\r\n".encode("utf-16"), "throws.txt")
    'Würfel\n6\n'
    """
    import chardet

    _check_size(data, name)
    # DOS ended a file with Ctrl-Z, and padded it with that or NULs. Only a file with no other NUL is padded.
    bare = data.rstrip(b"\x00\x1a")
    content = data if b"\x00" in bare else bare
    found = chardet.detect(content, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise OddsbookError(f"{name} is not plain text but {found['mime_type']}. Save it as text or CSV.")
    try:
        # Joining files leaves byte-order marks in the middle.
        text = data.decode(found["encoding"]).rstrip("\x00\x1a").replace("\ufeff", "")
    except UnicodeDecodeError as error:
        raise OddsbookError(f"{name} is damaged at byte {error.start:,}. Save it again, as UTF-8.") from None
    if "\r" in text:
        text = io.IncrementalNewlineDecoder(None, True).decode(text.replace("\r\r\n", "\n"), final=True)
    for code in filter(text.__contains__, _NOT_PLAIN):  # One search for each is far faster than a pattern.
        where = f"line {text.count(chr(10), 0, text.index(code)) + 1:,} holds the code {code!r}"
        raise OddsbookError(f"{name} is not plain text: {where}. Save it as text or CSV.")
    return text.replace("\u2028", "\n")


def read_text(path: Source, what: str = "table") -> str:
    r"""Return the text of a file, an upload or an open file. `what` names its kind in messages.

    >>> read_text(b"\xef\xbb\xbf01 LBL A\r02 RTN", "listing")
    '01 LBL A\n02 RTN'
    """
    return decode(*read_bytes(path, what))


def several(count: float, noun: str) -> str:
    """Return a count, to at most one decimal place, with its noun.

    >>> several(1, "throw"), several(1200.0, "time"), several(2.54, "time")
    ('1 throw', '1,200 times', '2.5 times')
    """
    number = f"{round(count, 1):,}".removesuffix(".0")
    return f"{number} {noun}{'' if count == 1 else 's'}"


def places(unit: str, numbers: Iterable[int]) -> str:
    """Name lines, rows or columns by their rising numbers. A long list is cut short.

    >>> places("line", [4]), places("row", [1, 2, 3, 7])
    ('line 4', 'rows 1 to 3 and 7')
    """
    numbers = list(numbers)
    groups = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in run] for _, run in islice(groups, _MOST_NAMED)]
    names = [name for run in runs for name in ([f"{run[0]} to {run[-1]}"] if run[2:] else map(str, run))]
    if more := len(numbers) - sum(map(len, runs)):
        names.append(f"{more:,} more")
    listed = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    return f"{unit}{'s' if len(numbers) > 1 else ''} {listed}"


def account(passed_over: Iterable[str]) -> str:
    """Return what a reader passed over as a sentence, or "" if it used everything.

    >>> account(["line 1, a title", "column Sides, which is always 6"])
    'Passed over: line 1, a title; column Sides, which is always 6.'
    """
    listed = "; ".join(passed_over)
    return listed and f"Passed over: {listed}."
