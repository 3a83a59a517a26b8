"""Calling the `pendsweep` program, with a bound on the time and the size of each answer."""

import json
import math
import re
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pendsweep.errors import PendsweepError
from pendsweep.explorer.questions import Json

MOST_ROWS = 4000
MOST_NUMBERS = 400_000
COLUMNS_A_BODY = 6  # of the chain, the only model whose table can be wide
LONGER_THAN_ANY_RUN = 1e12
SECONDS_TO_DESCRIBE = 30


class ProgramError(PendsweepError):
    """The program's own complaint, and the line of the study that it names, if any."""

    def __init__(self, complaint: str, line: int | None) -> None:
        super().__init__(complaint)
        self.line = line


def plain_number(value: object) -> float | None:
    """The value, if it is a positive number of ordinary size rather than an expression."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if 1e-100 < number < 1e100 else None


def round_interval(least: float) -> float:
    """The smallest of 1, 2, 2.5 and 5 times a power of ten that is at least `least`."""
    exponent = math.floor(math.log10(least))
    candidates = (float(f"{digits}e{exponent}") for digits in (1, 2, 2.5, 5, 10))
    return next(interval for interval in candidates if interval >= least * (1 - 1e-9))


def without_place(message: str, source: Path | None) -> tuple[str, int | None]:
    """Takes `pendsweep: file:line:` off a message; the page's user never saw that file's lines."""
    message = message.removeprefix("pendsweep: ")
    place = source and re.match(rf"{re.escape(str(source))}[^:]*(?::(\d+))?: ", message)
    if not place:
        return message, None
    return message[place.end() :], int(place[1]) if place[1] else None


@dataclass(frozen=True)
class Tracer:
    program: Path
    seconds_allowed: float

    def models(self) -> list[Json]:
        output, _ = self._call(["describe", "--json"], None, max(self.seconds_allowed, SECONDS_TO_DESCRIBE))
        try:
            return list(json.loads(output)["models"])
        except (ValueError, KeyError, TypeError):
            raise PendsweepError(f"{self.program} does not describe its models as pendsweep does") from None

    def trace(self, source: Path, options: Sequence[str], settings: Json) -> Json:
        """The trajectory of a study or map as CSV, sampled as finely as the bounds allow.

        `settings` holds what is known of the point's parameters and duration, which may save a run.
        """
        deadline = time.monotonic() + self.seconds_allowed

        def sample(every: float) -> tuple[str, list[str]]:
            arguments = ["trace", str(source), *options, "--every", repr(every)]
            return self._call(arguments, source, deadline - time.monotonic())

        duration, bodies = plain_number(settings.get("duration")), plain_number(settings.get("n", 2))
        if duration and bodies:
            columns = 2 + COLUMNS_A_BODY * bodies
        else:  # an expression, or an orbit's period, which only the program can work out
            last_row = sample(LONGER_THAN_ANY_RUN)[0].splitlines()[-1].split(",")
            duration, columns = plain_number(last_row[0]), len(last_row)
        if not duration:
            raise PendsweepError("this run is too short to show any motion")
        every = round_interval(duration / min(MOST_ROWS, MOST_NUMBERS / columns))
        csv, warnings = sample(every)
        return {"csv": csv, "warnings": warnings, "every": every}

    def _call(self, arguments: list[str], source: Path | None, seconds: float) -> tuple[str, list[str]]:
        try:
            done = subprocess.run(
                [self.program, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise PendsweepError(
                f"this takes more than the {self.seconds_allowed:g} s allowed; "
                "shorten the duration, or start the explorer with a larger --time-limit"
            ) from None
        except OSError as error:
            raise PendsweepError(f"{self.program} cannot be run: {error.strerror}") from None
        messages = [without_place(line, source) for line in done.stderr.splitlines() if line.strip()]
        if done.returncode == 0:
            return done.stdout, [text for text, _ in messages]
        if messages:
            raise ProgramError(*messages[-1])
        raise PendsweepError(f"the pendsweep program stopped with status {done.returncode}")
