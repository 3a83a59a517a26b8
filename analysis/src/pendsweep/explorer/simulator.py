"""From the simulator's form to a study of one point, and its trajectory."""

import json
import re
import tempfile
from importlib.resources import files
from pathlib import Path

import yaml

from pendsweep.errors import PendsweepError
from pendsweep.explorer.questions import FieldError, Json, field_text
from pendsweep.explorer.tracer import ProgramError, Tracer

GROUPS = ("parameters", "start")


def load_presets() -> list[Json]:
    return list(yaml.safe_load((files("pendsweep.explorer") / "presets.yaml").read_text("utf-8")))


def in_form_units(model: Json) -> Json:
    """The model's description with its start angles in degrees, as the form takes them."""
    start = [setting | {"units": "deg"} if setting["units"] == "rad" else setting for setting in model["start"]]
    return model | {"start": start}


def as_degrees(text: str) -> str:
    if "deg" in text or "°" in text:
        return text
    # Brackets only where needed, since the program quotes the text when it complains.
    return f"({text}) deg" if any(sign in text[1:] for sign in "+-*/") else f"{text} deg"


def study_value(field: str, setting: Json, text: str) -> str | list[str]:
    values = [part.strip() for part in text.split(",")]
    if len(values) > 1 and setting.get("shape") not in ("per_body", "per_spring"):
        raise FieldError(field, "this takes one value, with a point for decimals")
    if field.startswith("parameters.") and re.fullmatch(r"-?\d+,\d+", text):
        raise FieldError(field, "write a point for decimals, or a space after a comma between two values")
    if not all(values):
        raise FieldError(field, "a value is missing beside a comma")
    if setting.get("units") == "deg":
        values = [as_degrees(value) for value in values]
    return values if len(values) > 1 else values[0]


def study_lines(model: Json, fields: Json) -> list[tuple[str | None, str]]:
    """The study with each field on a line of its own, so that a complaint's line names the field."""
    known = {"duration"} | {f"{group}.{setting['name']}" for group in GROUPS for setting in model[group]}
    if unknown := fields.keys() - known:
        raise PendsweepError(f"the {model['name']} model has no field {min(unknown)!r}")

    def line(field: str, setting: Json, indent: str) -> list[tuple[str | None, str]]:
        if not (text := field_text(fields, field)):
            return []
        value = json.dumps(study_value(field, setting, text), ensure_ascii=False)
        return [(field, f"{indent}{setting['name']}: {value}")]

    lines = [(None, f"model: {model['name']}"), *line("duration", {"name": "duration"}, "")]
    for group in GROUPS:
        given = [each for setting in model[group] for each in line(f"{group}.{setting['name']}", setting, "  ")]
        if given:
            lines += [(None, f"{group}:"), *given]
    return lines


def simulate(tracer: Tracer, model: Json, fields: Json, options: list[str], settings: Json) -> Json:
    lines = study_lines(model, fields)
    with tempfile.TemporaryDirectory(prefix="pendsweep-explore-") as folder:
        study = Path(folder) / "study.yaml"
        study.write_text("".join(f"{text}\n" for _, text in lines), "utf-8")
        try:
            return tracer.trace(study, options, settings)
        except ProgramError as error:
            field_on_line = {number: field for number, (field, _) in enumerate(lines, 1)}
            if field := field_on_line.get(error.line or 0):
                raise FieldError(field, str(error)) from None
            raise
