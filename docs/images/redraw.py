"""Redraws the tutorial's pictures by running its own studies and commands: `python docs/images/redraw.py`."""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

IMAGES = Path(__file__).resolve().parent
TUTORIAL = IMAGES.parent / "tutorial.md"
BLOCK = re.compile(r"^```(yaml|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
STUDY_NAME = re.compile(r"`([\w-]+\.yaml)`")
PICTURE = re.compile(r"\]\(images/([\w-]+\.png)\)")
DPI = 90
# A figure of a journal's column would be too small to read on a screen at the usual resolution.
COLUMN_DPI = 150


def as_png(command: list[str]) -> list[str]:
    """Make a plotting command write a PNG at a resolution for the screen; leave any other as it is."""
    if command[0] != "pendsweep-plot" or "-o" not in command:
        return command
    dpi = COLUMN_DPI if "--size" in command else DPI
    return [*(re.sub(r"\.pdf$", ".png", word) for word in command), "--dpi", str(dpi)]


def follow(text: str, folder: Path) -> None:
    """Save each study under the name that precedes it, and run each command."""
    for block in BLOCK.finditer(text):
        language, body = block.groups()
        if language == "yaml":
            (folder / STUDY_NAME.findall(text[: block.start()])[-1]).write_text(body, encoding="utf-8")
            continue
        for line in body.splitlines():
            print(line, flush=True)
            subprocess.run(as_png(shlex.split(line, comments=True)), cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the tutorial and redraw its pictures.")
    parser.add_argument("--into", type=Path, default=IMAGES, metavar="FOLDER", help="default: docs/images")
    into = parser.parse_args().into
    text = TUTORIAL.read_text(encoding="utf-8")
    pictures = list(PICTURE.finditer(text))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        try:
            # What follows the last picture is for a cluster.
            follow(text[: pictures[-1].end()], folder)
            for picture in pictures:
                with Image.open(folder / picture[1]) as full_colour:
                    small = full_colour.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
                small.save(into / picture[1], optimize=True)
        except (subprocess.CalledProcessError, OSError) as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
