"""What the saved edits of one folder share. It lies beside them, as JSON. See docs/editor.md."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..io.output import replacing

FILE_NAME = "fastseg-project.json"
VERSION = 1


@dataclass
class Project:
    """Images are known by `folders.key_of`."""

    background: int
    names: dict[int, str] = field(default_factory=dict)  # of the classes
    colors: list[tuple[int, int, int]] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    objects: dict[str, list[int]] = field(default_factory=dict)  # the labels of each image that has any
    current: str = ""


def read_project(folder: Path) -> Project | None:
    path = folder / FILE_NAME
    if not path.exists():
        return None
    try:
        contents = json.loads(path.read_bytes())
        version = contents.pop("version")
        if version == VERSION:
            project = Project(**contents)
            project.names = {int(label): str(name) for label, name in project.names.items()}
            return project
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    raise ValueError(f"{path} is a version {version!r} file, but this fastseg reads up to {VERSION}: upgrade it")


def write_project(folder: Path, project: Project) -> None:
    with replacing(folder / FILE_NAME) as draft:
        draft.write_text(json.dumps({"version": VERSION, **asdict(project)}), encoding="ascii")
