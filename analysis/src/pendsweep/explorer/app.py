"""The web application: the page's files, and the five questions that the page asks."""

from importlib.resources import files

from flask import Flask, Response, request, send_file
from werkzeug.exceptions import HTTPException

from pendsweep.errors import PendsweepError
from pendsweep.explorer.guard import guard
from pendsweep.explorer.map_view import MapView
from pendsweep.explorer.questions import FieldError, Json, field_text, optional, required
from pendsweep.explorer.simulator import in_form_units, load_presets, simulate
from pendsweep.explorer.tracer import Tracer, plain_number

LARGEST_REQUEST_BYTES = 64 * 1024
USUAL_SPACING = 8 / 3
TYPED_DURATION = "100"  # for a study, such as one of attractors, that gives none


def defaults_of(model: Json) -> Json:
    parameters = {setting["name"]: setting["default"] for setting in model["parameters"]}
    return parameters | {"duration": model["duration"]}


def drawn_spacing(settings: Json) -> float:
    """The distance between a chain's pivots in units of a. It affects only the drawing."""
    d, a = plain_number(settings.get("d")), plain_number(settings.get("a"))
    return min(max(d / a, 0.5), 8) if d and a else USUAL_SPACING


def question() -> Json:
    asked = request.get_json(silent=True)
    if not isinstance(asked, dict):
        raise PendsweepError("the request is not a JSON object")
    return asked


def compare_option(asked: Json) -> list[str]:
    law = field_text(asked, "compare")
    if law and not law.isalpha():
        raise FieldError("compare", "this must be the name of a spring law")
    return ["--compare", law] if law else []


def answer_errors_in_a_sentence(app: Flask) -> None:
    @app.errorhandler(PendsweepError)
    def mendable(error: PendsweepError) -> tuple[Json, int]:
        return {"error": str(error), "field": error.field if isinstance(error, FieldError) else None}, 400

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500


def create_app(tracer: Tracer, view: MapView | None, token: str) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST_BYTES
    guard(app, token)
    answer_errors_in_a_sentence(app)
    models = {model["name"]: in_form_units(model) for model in tracer.models()}

    def model_named(name: str) -> Json:
        if name not in models:
            raise PendsweepError(f"there is no model {name!r}; there are {', '.join(models)}")
        return models[name]

    def the_map() -> MapView:
        if view is None:
            raise PendsweepError("the explorer was started without a map")
        return view

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/plotly.min.js")
    def plotly_script() -> Response:
        return send_file(str(files("plotly") / "package_data" / "plotly.min.js"))

    @app.post("/api/setup")
    def setup() -> Json:
        return {"models": list(models.values()), "presets": load_presets(), "map": view and view.summary()}

    @app.post("/api/slice")
    def map_slice() -> Json:
        asked = question()
        shown = [required(asked, "across", str), *filter(None, [optional(asked, "up", str)])]
        ranges = optional(asked, "ranges", dict) or {}
        return the_map().slice(required(asked, "variable", str), shown, required(asked, "at", dict), ranges)

    @app.post("/api/point")
    def map_point() -> Json:
        return the_map().point(required(question(), "at", dict))

    @app.post("/api/trace")
    def map_trace() -> Json:
        asked, source = question(), the_map()
        place = source.place(required(asked, "at", dict))
        options = compare_option(asked)
        for name, value in place.items():
            options += ["--at", f"{name}={value!r}"]
        if reduced := source.reduced:
            options += ["--at", f"{reduced['name']}={field_text(asked, 'reduced') or reduced['first']}"]
        # The width of a typed model's table is not known here, so the tracer is left to ask the program.
        settings = {} if source.is_typed else defaults_of(model_named(source.model)) | source.settings
        settings |= {name: value for name, value in place.items() if name in settings}
        if duration := field_text(asked, "duration") or ("" if source.has_duration else TYPED_DURATION):
            # Quoted, so that it is one value whatever YAML would make of it.
            options += ["--set", "duration='{}'".format(duration.replace("'", "''"))]
            if not source.is_typed:
                settings["duration"] = duration
        if (event := optional(asked, "event", int)) is not None:
            options += ["--event", str(event)]
            settings.pop("duration", None)
        if (attractor := optional(asked, "attractor", dict)) is not None:
            number = optional(attractor, "number", int)
            options.append("--attractor" if number is None else f"--attractor={number}")
            settings.pop("duration", None)
        path = source.minus if source.minus and optional(asked, "map", str) == "second" else source.path
        motion = tracer.trace(path, options, settings if path == source.path else {})
        return motion | {"model": source.model, "spacing": drawn_spacing(settings)}

    @app.post("/api/simulate")
    def simulation() -> Json:
        asked = question()
        model, fields = model_named(required(asked, "model", str)), required(asked, "fields", dict)
        typed = {field.removeprefix("parameters."): text for field, text in fields.items() if text}
        settings = defaults_of(model) | typed
        motion = simulate(tracer, model, fields, compare_option(asked), settings)
        return motion | {"model": model["name"], "spacing": drawn_spacing(settings)}

    return app
