"""XES event logs (IEEE 1849), as a table with a row for each event and the column names that pm4py made usual."""

import re
from array import array
from collections import defaultdict
from typing import Any, BinaryIO

import numpy as np

from ... import bits, limits
from ...errors import LogError
from ...log.columns import Labels
from ..table import Table
from .attributes import CASE_PREFIX
from .layout import XES_ACTIVITY, XES_CASE

_ROOT = re.compile(rb"<(\w+:)?log[\s>]")
_CHUNK_BYTES = 1 << 20
_TRACE_DEPTH = 2


class _Values:
    """Those of one key, each distinct text held once."""

    def __init__(self) -> None:
        self.rows, self.codes = array("q"), array("q")
        self.texts: dict[str, int] = {}

    def labels(self, size: int) -> Labels:
        codes = np.full(size, -1, np.int32)
        codes[np.asarray(self.rows)] = self.codes
        return Labels(codes, list(self.texts))


def recognises(start: bytes) -> bool:
    return _ROOT.search(start) is not None


def read(file: BinaryIO) -> Table:
    found = _Collector()
    _parse(file, found)
    events = len(found.trace_of)
    if not events:
        raise LogError("this XES log has no trace with an event")
    if XES_ACTIVITY not in found.of_events:
        raise LogError(f"the events of this XES log have no {XES_ACTIVITY}, which names the activity")
    limits.check("events times attributes", events * (len(found.of_events) + len(found.of_traces)), limits.EVENT_CELLS)
    trace_of = np.array(found.trace_of)
    names = _trace_names(found.of_traces.pop(XES_ACTIVITY, _Values()).labels(found.traces))
    columns = {XES_CASE: Labels(trace_of, names)}
    for key, values in found.of_traces.items():
        columns.setdefault(CASE_PREFIX + key, _unparsed(values.labels(found.traces).take(trace_of)))
    for key, values in found.of_events.items():
        columns.setdefault(key, _unparsed(values.labels(events)))
    empty = found.traces - len(bits.distinct(trace_of))
    return Table(columns, dropped={"a trace without events": empty} if empty else {})


class _Collector:
    """Keeps the attributes of traces and events. Those of the log, and those nested in others, describe no event."""

    def __init__(self) -> None:
        self.of_traces: defaultdict[str, _Values] = defaultdict(_Values)
        self.of_events: defaultdict[str, _Values] = defaultdict(_Values)
        self.trace_of: list[int] = []  # for each event
        self.traces = 0
        self._depth = 0
        self._is_in_trace = self._is_in_event = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth = depth = self._depth + 1
        if depth == _TRACE_DEPTH + 2:
            if self._is_in_event:
                _keep(self.of_events, len(self.trace_of) - 1, attributes)
        elif depth == _TRACE_DEPTH + 1:
            self._is_in_event = self._is_in_trace and tag.endswith("event")
            if self._is_in_event:
                self.trace_of.append(self.traces - 1)
            elif self._is_in_trace:
                _keep(self.of_traces, self.traces - 1, attributes)
        elif depth == _TRACE_DEPTH:
            self._is_in_trace = tag.endswith("trace")
            if self._is_in_trace:
                self.traces += 1
        else:
            limits.check("levels of nesting", depth, limits.XML_NESTING)

    def end(self, tag: str) -> None:
        self._depth -= 1


def _keep(found: defaultdict[str, _Values], row: int, attributes: dict[str, str]) -> None:
    key, value = attributes.get("key"), attributes.get("value")
    if key and value is not None:  # a list or a container has no value
        values = found[key]
        values.rows.append(row)
        values.codes.append(values.texts.setdefault(value, len(values.texts)))


def _parse(file: BinaryIO, collector: _Collector) -> None:
    from xml.parsers import expat

    def refuse_doctype(*_: object) -> None:
        """Entities and outside references can be declared only there, and XES has no use for one."""
        raise LogError("this XML has a DOCTYPE, which is never read")

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse_doctype
    parser.StartElementHandler, parser.EndElementHandler = collector.start, collector.end
    size = 0
    try:
        while chunk := file.read(_CHUNK_BYTES):
            size += len(chunk)
            limits.check("bytes of XML", size, limits.XML_BYTES, "Export the log as CSV or Parquet.")
            parser.Parse(chunk)
            limits.check("bytes in one tag", size - parser.CurrentByteIndex, limits.LINE_CHARACTERS)
        parser.Parse(b"", True)
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two for an unknown encoding
        raise LogError(f"this is not well-formed XML: {error}") from error


def _trace_names(given: Labels) -> list[str]:
    """A trace stays a case of its own even if it has no name, or another's."""
    names: dict[str, None] = {}
    for place, code in enumerate(given.codes.tolist(), 1):
        name = given.names[code] if code >= 0 else f"trace {place}"
        while name in names:
            name = f"{name} (trace {place})"
        names[name] = None
    return list(names)


def _unparsed(values: Labels) -> Any:
    """As text, whatever its declared type: published logs hold amounts as strings."""
    from ..cells import arrow

    return arrow.take(arrow.texts(values.names), values.codes)
