"""A benchmark's result."""

from dataclasses import dataclass, field


def cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


@dataclass
class Table:
    title: str
    columns: list[str]
    note: str = ""
    rows: list[list[str]] = field(default_factory=list)
    accurate: bool = True

    def add(self, *values, accurate=True):
        cells = [cell(value) for value in values]
        if not accurate:
            cells[-1] += " **NOT ACCURATE**"
            self.accurate = False
        self.rows.append(cells)

    def markdown(self):
        rows = [self.columns, ["---"] * len(self.columns), *self.rows] if self.rows else []
        grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join(part for part in (f"### {self.title}", grid, self.note) if part) + "\n"
