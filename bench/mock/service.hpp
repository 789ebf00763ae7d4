#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "bench/mock/body.hpp"
#include "bench/mock/model.hpp"

namespace tine::bench {

struct MockFormat;

struct MockResponse {
  struct Piece {
    std::string bytes;
    std::chrono::microseconds at{0};  ///< After the request came.
  };

  std::vector<Piece> pieces;  ///< The first holds the first token.
  MockReply::Fault fault = MockReply::Fault::none;
  std::optional<MockModel::Job> job;
};

/// What the mock answers to each request, and when; the sockets are the server's affair.
class MockService {
 public:
  explicit MockService(const MockOptions& options);

  MockResponse get(std::string_view target) const;
  MockResponse post(std::string_view target, std::string body, std::string authorization);

  MockModel& model() { return model_; }
  const MockModel& model() const { return model_; }

 private:
  MockResponse answer(const MockRequest& request, const MockFormat& format);
  MockReply::Pace pace_for(const Usage& usage, std::size_t gaps) const;
  MockResponse refusal(int status, const MockHeaders& headers, const std::string& message) const;

  const MockOptions& options_;
  MockModel model_;
  BodyReader reader_;
};

}  // namespace tine::bench
