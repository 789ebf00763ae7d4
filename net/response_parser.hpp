#pragma once

// Private to http_client.cpp, so that Beast's headers are compiled once.

#include <algorithm>
#include <cctype>
#include <utility>

#include <boost/beast/http/basic_parser.hpp>

#include "net/http_client.hpp"

namespace tine::net {

/// Beast's parser, collecting the head, and adding what arrives of the body to `body`.
class ResponseParser final : public boost::beast::http::basic_parser<false> {
 public:
  explicit ResponseParser(std::string& body) : body_(body) {
    constexpr std::uint32_t max_header_bytes = 64 * 1024;
    header_limit(max_header_bytes);
    body_limit(std::numeric_limits<std::uint64_t>::max());  // The exchange counts for itself.
    eager(true);
  }

  HttpHead head;

 private:
  using Code = boost::beast::error_code;
  using Text = boost::beast::string_view;

  void on_response_impl(int status, Text, int, Code&) override { head.status = status; }

  void on_field_impl(boost::beast::http::field, Text name, Text value, Code&) override {
    std::string& lower = head.headers.emplace_back(name, value).first;
    std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  }

  std::size_t on_body_impl(Text bytes, Code&) override {
    body_.append(bytes.data(), bytes.size());
    return bytes.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Code& code) override {
    return on_body_impl(bytes, code);
  }

  void on_request_impl(boost::beast::http::verb, Text, Text, int, Code&) override {}
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}

  std::string& body_;
};

}  // namespace tine::net
