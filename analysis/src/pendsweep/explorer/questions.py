"""Reading what the page sent, none of which is trusted."""

from typing import Any, TypeVar

from pendsweep.errors import PendsweepError

Json = dict[str, Any]
Kind = TypeVar("Kind")


class FieldError(PendsweepError):
    """A mistake in one field of the form, which the page then marks."""

    def __init__(self, field: str, complaint: str) -> None:
        name = field.rpartition(".")[2]
        super().__init__(complaint if complaint.startswith(f"{name} ") else f"{name}: {complaint}")
        self.field = field


def optional(question: Json, key: str, kind: type[Kind]) -> Kind | None:
    value = question.get(key)
    if value is None:
        return None
    if not isinstance(value, kind) or isinstance(value, bool) or "\0" in str(value):
        raise PendsweepError(f"the request's {key!r} is of the wrong kind")
    return value


def required(question: Json, key: str, kind: type[Kind]) -> Kind:
    value = optional(question, key, kind)
    if value is None:
        raise PendsweepError(f"the request lacks {key!r}")
    return value


def field_text(fields: Json, field: str) -> str:
    """What was typed in a field, on one line; empty if nothing was."""
    text = " ".join((optional(fields, field, str) or "").split())
    if not text.isprintable():
        raise FieldError(field, "this holds a character that cannot be printed")
    return text
