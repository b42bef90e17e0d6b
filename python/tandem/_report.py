"""What all reports share, and their making from a command's JSON."""

import dataclasses
import functools
import json
import types
import typing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from tandem._arguments import FilePath


@dataclass(frozen=True, kw_only=True)
class Report:
    """Its attributes are the fields of the command's JSON, and `print` shows what the command would."""

    _views: tuple[str, ...] = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self.to_text().rstrip()

    def to_text(self, *, verbose: bool = False) -> str:
        return self._views[verbose]

    def to_json(self) -> str:
        return self._views[2]

    def to_dict(self) -> dict[str, Any]:
        return dict(json.loads(self.to_json()))


@dataclass(frozen=True, kw_only=True)
class VisualReport(Report):
    def to_html(self) -> str:
        """The self-contained page of `--html`."""
        return self._views[3]

    def save_html(self, path: FilePath) -> None:
        Path(path).write_text(self.to_html(), encoding="utf-8")


_Report = TypeVar("_Report", bound=Report)
_field_types = functools.cache(typing.get_type_hints)


def _converted(kind: Any, value: Any) -> Any:
    if value is None:
        return None
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        return kind(**{name: _converted(part, value.get(name)) for name, part in _field_types(kind).items()})
    if typing.get_origin(kind) is list:
        return [_converted(typing.get_args(kind)[0], item) for item in value]
    if typing.get_origin(kind) in (types.UnionType, typing.Union):
        return _converted(typing.get_args(kind)[0], value)
    return value


def report_from(kind: type[_Report], *views: str) -> _Report:
    return typing.cast(_Report, _converted(kind, json.loads(views[2]) | {"_views": views}))
