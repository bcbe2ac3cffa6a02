"""What the notebook's editor and the stand-alone one share: the page, and the Python that answers it."""

import re
from pathlib import Path

PAGE = Path(__file__).with_name("page")

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)


def bundle(entry: str) -> str:
    """A module of the page and all that it imports, as one: a notebook takes no more. So their names must differ."""
    sources: dict[str, str] = {}

    def add(name: str) -> None:
        text = (PAGE / name).read_text("utf-8")
        for imported in _IMPORT.findall(text):
            add(imported)
        sources.setdefault(name, _IMPORT.sub("", text))

    add(entry)
    return "\n".join(sources.values())
