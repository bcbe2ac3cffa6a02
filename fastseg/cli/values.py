"""The values of the command's options, from their text."""

import re
from argparse import ArgumentTypeError
from pathlib import Path

from ..palette import BRUSHES

Box = tuple[int | None, tuple[int, ...]]


def label(text: str) -> int:
    """A number, or the name of a brush."""
    name = text.strip().lower().replace("gray", "grey")
    if name.isdecimal():
        return int(name)
    if name not in BRUSHES:
        raise ArgumentTypeError(f"{text!r} is no label; give a number from 0 up, or one of {', '.join(BRUSHES)}")
    return BRUSHES[name]


def box(text: str) -> Box:
    match = re.fullmatch(r"(?:([^:=]+)[:=])?(-?\d+(?:,-?\d+){3}(?:(?:,-?\d+){2})?)", re.sub(r"(?<=[,:=]) +", "", text))
    if not match:
        raise ArgumentTypeError(f"{text!r} is not [LABEL:]TOP,LEFT,BOTTOM,RIGHT, or six numbers for a volume")
    return label(match[1]) if match[1] else None, tuple(map(int, match[2].split(",")))


def spacing(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(",")))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not one size for each axis, such as 6.5,1,1") from None


def regions(text: str) -> int | str | Path:
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    return text if text == "pixels" else Path(text)


def channel_axis(text: str) -> int | str | None:
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    if text.lower() not in ("auto", "none"):
        raise ArgumentTypeError(f"{text!r} is not an axis, auto or none")
    return "auto" if text.lower() == "auto" else None


def colors(text: str) -> list[tuple[str, int]]:
    pairs = [re.fullmatch(r"\s*(.+?)\s*[=:]\s*(\d+)\s*", pair) for pair in text.split(",")]
    if not all(pairs):
        raise ArgumentTypeError(f"{text!r} is not COLOR=LABEL,..., such as red=1,#00a2e8=2")
    return [(pair[1], int(pair[2])) for pair in pairs if pair]


def names(text: str) -> list[tuple[int, str]]:
    pairs = [pair.partition("=") for pair in re.split(r",(?=\s*\w+\s*=)", text)]  # a name may hold a comma
    if not all(name.strip() for _, _, name in pairs):
        raise ArgumentTypeError(f"{text!r} is not LABEL=NAME,..., such as 2=cat,3=cat,4=dog")
    return [(label(number), name) for number, _, name in pairs]


def weight(text: str) -> tuple[str, float]:
    term, _, number = text.partition("=")
    try:
        return term.replace("-", "_"), float(number)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not TERM=NUMBER") from None


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def port(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**16:
        raise ArgumentTypeError(f"{text!r} is not a port, from 0 to 65535")
    return int(text)
