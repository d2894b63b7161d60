"""What the readers of the cloud services' JSON share."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from inkstyle.formats.pieces import MAX_COORDINATE

Number = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]


class Response(BaseModel):
    """The services write camelCase, and their Python clients snake_case."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, defer_build=True)


class Vertex(Response):
    """Google leaves out a coordinate that is 0."""

    x: Number = 0
    y: Number = 0


def has_any(value: Any, *names: str) -> bool:
    return isinstance(value, dict) and any(name in value or to_camel(name) in value for name in names)


def first_fault(error: ValidationError) -> str:
    first = error.errors(include_input=False)[0]
    field = ".".join(map(str, first["loc"]))
    return f"{field}: {first['msg']}" if field else first["msg"]
