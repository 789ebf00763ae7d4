#pragma once

// A provider's options by name, for the settings of the command line and of Python. Keys are no
// settings.

#include <boost/describe/class.hpp>

#include "tine/providers.hpp"

namespace tine {

BOOST_DESCRIBE_STRUCT(HttpSettings, (),
                      (ca_file, proxy_variables, connect_timeout_s, idle_timeout_s, total_timeout_s,
                       retries, retry_delay_s, max_retry_after_s, reply_bytes, read_every_ms))
BOOST_DESCRIBE_STRUCT(RequestSettings, (),
                      (max_output_tokens, extra, fallback_model, send_reasoning, thinks_inline,
                       calls_in_text, constrain, headers, reasoning_effort, profiles))
BOOST_DESCRIBE_STRUCT(CacheSettings, (), (key, wait_s))
BOOST_DESCRIBE_STRUCT(AdmissionSettings, (),
                      (concurrency, requests_per_minute, tokens_per_minute, counts_cached_tokens,
                       burst_s, queued_calls))
BOOST_DESCRIBE_STRUCT(Prices, (), (input, output, cached, cache_write))

}  // namespace tine
