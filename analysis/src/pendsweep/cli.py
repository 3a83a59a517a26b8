"""The `pendsweep-plot` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn, get_args

from pendsweep.errors import PendsweepError
from pendsweep.export import export_csv
from pendsweep.figure import plot
from pendsweep.files import is_map, opened
from pendsweep.plots.panel import Kind, Scale
from pendsweep.slices import Slice

PICTURE_OPTIONS = (
    "x",
    "y",
    "kind",
    "scale",
    "limits",
    "title",
    "dpi",
    "xlim",
    "ylim",
    "xlabel",
    "ylabel",
    "label",
    "size",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PendsweepError(f"{message}; see --help")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="pendsweep-plot", description="Draw or export a map or a trace of pendsweep.")
    add = parser.add_argument
    add("file", help="a map (also a .part file or a shard), or a trace as CSV or NetCDF")
    add("-o", "--output", metavar="FILE", help=".png, .pdf, .svg or .csv (default: the input's name, .png)")
    add("-v", "--variable", action="append", default=[], metavar="NAME", help="show this one; repeatable")
    add(
        "--at",
        action="append",
        default=[],
        metavar="AXIS=VALUE",
        help="take the nearest slice, or a range as in I=0.3:0.5 or time=10:20; repeatable",
    )
    add("--minus", metavar="MAP", help="show the difference from this map, on the points that both have")
    add("-x", metavar="AXIS", help="the horizontal axis, or a column of a trace")
    add("-y", metavar="AXIS", help="the vertical axis, or a column of a trace")
    add("--kind", choices=get_args(Kind), help="how to draw results over two axes, or a Poincaré section")
    add("--scale", choices=get_args(Scale), help="the scale of the values")
    add("--limits", nargs=2, type=float, metavar=("LOW", "HIGH"), help="the range of the values")
    for axis, side in (("x", "horizontal"), ("y", "vertical")):
        add(f"--{axis}lim", nargs=2, type=float, metavar=("LOW", "HIGH"), help=f"the range of the {side} axis")
        add(f"--{axis}label", metavar="TEXT", help=f"the label of the {side} axis; it may hold $formulas$")
    add("--label", metavar="TEXT", help="the label of the colour bar")
    add("--title", help="replaces the study's title; '' leaves it out")
    add("--size", help="column (86 mm wide), page (178 mm), or a width and height such as 86x60mm")
    add("--dpi", type=int, help="dots an inch (default: 150 for a PNG without --size, and else 600)")
    add("--list", action="store_true", help="print the axes and variables, and draw nothing")
    add("--version", action="version", version=f"%(prog)s {version('pendsweep')}")
    return parser


def _slices(texts: Sequence[str]) -> dict[str, str]:
    at: dict[str, str] = {}
    for text in texts:
        axis, equals, value = (part.strip() for part in text.partition("="))
        if not (axis and equals and value):
            raise PendsweepError(f"--at {text} should have the form AXIS=VALUE")
        if axis in at:
            raise PendsweepError(f"--at gives {axis} twice")
        at[axis] = value
    return at


def _print_contents(file: str) -> None:
    with opened(file) as data:
        for name, values in data.coords.items():
            if name in data.dims:
                print(f"{name}: {values.size} values from {values[0].item():g} to {values[-1].item():g}")
            else:
                least, most = values.min().item(), values.max().item()
                print(f"{name}: for each {values.dims[0]}, from {least:g} to {most:g}")
        for name in Slice.of(data).variables if is_map(data) else data.data_vars:
            units = data[name].attrs.get("units", "1")
            meaning = data[name].attrs.get("long_name", "") + ("" if units == "1" else f" ({units})")
            print(f"{name}[{', '.join(map(str, data[name].dims))}] {meaning}".rstrip())


def _carry_out(given: argparse.Namespace) -> None:
    at = _slices(given.at)
    stem = Path(given.file).name.removesuffix(".part").removesuffix(".nc").removesuffix(".csv")
    output = Path(given.output or f"{stem or 'map'}.png")
    if given.list:
        _print_contents(given.file)
    elif output.suffix.lower() == ".csv":
        export_csv(given.file, output, given.variable, at=at, minus=given.minus)
    else:
        style = {name: getattr(given, name) for name in PICTURE_OPTIONS}
        plot(given.file, output, given.variable, at=at, minus=given.minus, **style)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        _carry_out(_parser().parse_args(arguments))
    except PendsweepError as error:
        print(f"pendsweep-plot: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
