"""The caller's place in an OpenTelemetry trace."""

import sys


def current_traceparent() -> str:
    """Empty unless the program uses OpenTelemetry, and is within a span."""
    trace = sys.modules.get("opentelemetry.trace")
    if trace is None or not (span := trace.get_current_span().get_span_context()).is_valid:
        return ""
    return f"00-{span.trace_id:032x}-{span.span_id:016x}-{span.trace_flags:02x}"
