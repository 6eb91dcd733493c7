"""OpenTelemetry spans, from the JSON encoding of OTLP."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...errors import LogError
from .dialogue import mapping

# Each second name is the one that Grafana Tempo exports.
_RESOURCES = ("resourceSpans", "batches")
_SCOPES = ("scopeSpans", "instrumentationLibrarySpans")
_ERROR_CODES = (2, "STATUS_CODE_ERROR")


class Span(NamedTuple):
    trace: str
    id: str
    parent: str
    start: int  # in nanoseconds
    end: int
    has_failed: bool
    attributes: Mapping[str, Any]


def recognises(document: Any) -> bool:
    """One export, or a list of them as the Collector's file exporter writes."""
    export = document[0] if isinstance(document, list) and document else document
    return any(scope in resource for resource in _under(export, *_RESOURCES) for scope in _SCOPES)


def spans_of(document: Any) -> dict[tuple[str, str], Span]:
    """By their trace and id, so that a span which was exported twice counts once."""
    spans = (
        _span(span)
        for export in (document if isinstance(document, list) else [document])
        for resource in _under(export, *_RESOURCES)
        for scope in _under(resource, *_SCOPES)
        for span in _under(scope, "spans")
    )
    return {(span.trace, span.id): span for span in spans}


def _span(span: Mapping[str, Any]) -> Span:
    if not span.get("traceId") or not span.get("spanId"):
        raise LogError("a span has no traceId or no spanId")
    attributes = _pairs(span, "attributes")
    has_failed = mapping(span.get("status")).get("code") in _ERROR_CODES or bool(attributes.get("error.type"))
    start, end = _integer(span.get("startTimeUnixNano")), _integer(span.get("endTimeUnixNano", 0))
    trace, parent = str(span["traceId"]), str(span.get("parentSpanId"))
    return Span(trace, str(span["spanId"]), parent, start, end, has_failed, attributes)


def _pairs(record: Any, key: str) -> dict[str, Any]:
    return {str(pair.get("key")): _value(mapping(pair.get("value"))) for pair in _under(record, key)}


def _value(value: Mapping[str, Any]) -> Any:
    if "intValue" in value:
        return _integer(value["intValue"])
    if "arrayValue" in value:
        return [_value(item) for item in _under(value["arrayValue"], "values")]
    if "kvlistValue" in value:
        return _pairs(value["kvlistValue"], "values")
    return next(iter(value.values()), None)


def _integer(value: Any) -> int:
    """64-bit numbers are written as text, and readers must take plain numbers too."""
    try:
        number = int(value)
    except (TypeError, ValueError, OverflowError):
        number = None
    if number is None or abs(number) >= 2**64:
        raise LogError(f"a span has {value!r:.40} where a time or a whole number belongs")
    return number


def _under(record: Any, *keys: str) -> Iterator[Mapping[str, Any]]:
    for key in keys:
        if isinstance(items := mapping(record).get(key), list):
            yield from map(mapping, items)
