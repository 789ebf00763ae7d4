#pragma once

#include <string>

namespace tine {

/// Sends a span for each agent, model call and tool call to an OpenTelemetry collector, as JSON
/// over HTTP. Spans hold names, times and counts, and no message's text.
struct TelemetryOptions {
  std::string endpoint;  ///< Such as http://localhost:4318. Empty: nothing is sent.
  std::string headers;   ///< A JSON object of further HTTP headers. Its values are secrets.
  std::string service = "tine";
  std::string ca_file;        ///< Trusted in place of the system's certificates.
  double every_s = 1;         ///< The longest that a span waits for others to be sent with.
  double timeout_s = 10;      ///< Of one request.
  double closing_wait_s = 2;  ///< That a runtime's end waits for the spans that are left.
  int queued_spans = 32'768;  ///< More are dropped, and counted in the log.
};

}  // namespace tine
