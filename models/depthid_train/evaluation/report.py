"""A result, as a table for people and as JSON for programs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table


@dataclass(frozen=True, slots=True)
class Report:
    title: str
    conditions: Mapping[str, str]  # what the figures hold for: data, backbone, pre-training, masks, frame filter
    rows: Sequence[Mapping[str, str]]  # of the table, by column
    data: Mapping[str, Any]  # the top level of the JSON
    notes: Sequence[str] = field(default_factory=tuple)

    def to_json(self) -> bytes:
        return msgspec.json.encode({"title": self.title, "conditions": self.conditions, **self.data})

    def show(self) -> None:
        console = Console(markup=False, highlight=False, emoji=False)
        if not console.is_terminal:
            console.width = 200
        console.print(self.title, style="bold")
        for name, value in self.conditions.items():
            console.print(f"  {name}: {value}", soft_wrap=True)
        if self.rows:
            columns = list(dict.fromkeys(column for row in self.rows for column in row))
            table = Table(*columns, box=box.MARKDOWN)
            for row in self.rows:
                table.add_row(*(row.get(column, "") for column in columns))
            console.print(table)
        for note in self.notes:
            console.print(note, soft_wrap=True)
