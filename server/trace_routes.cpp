// A session's trace over HTTP, as it is.

#include "server/routes.hpp"

namespace tine::server {
namespace {

/// Reads a piece only when the last one has been sent, and holds no file or connection in between.
class TraceFeed final : public Feed, public std::enable_shared_from_this<TraceFeed> {
 public:
  TraceFeed(const Turns& turns, const Request& request, std::string session)
      : turns_(turns),
        read_later_(request.read_later),
        session_(std::move(session)),
        size_(trace_of(turns, session_)->size()) {}

  bool read(std::string& out) override {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    position_ += piece_.size();
    out += piece_;
    std::string().swap(piece_);
    return position_ == size_;
  }

  void wait(net::Task wake) override {
    const std::scoped_lock lock(mutex_);
    wake_ = std::move(wake);
    if (std::exchange(is_reading_, true)) return;
    read_later_([weak = weak_from_this(), position = position_] {
      if (const auto self = weak.lock()) self->fetch(position);
    });
  }

 private:
  void fetch(std::uint64_t position) {
    constexpr std::uint64_t piece_bytes = 128UL * 1024;
    std::string piece;
    std::exception_ptr failure;
    try {
      piece = trace_of(turns_, session_)->read(position, std::min(piece_bytes, size_ - position));
      if (piece.empty()) throw Refusal(404, "not_found", "the session's trace has been cut short");
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    piece_ = std::move(piece);
    failure_ = failure;
    is_reading_ = false;
    wake_();
  }

  const Turns& turns_;
  const std::function<void(net::Task)> read_later_;
  const std::string session_;
  const std::uint64_t size_;
  std::mutex mutex_;
  std::uint64_t position_ = 0;
  std::string piece_;
  std::exception_ptr failure_;
  bool is_reading_ = false;
  net::Task wake_;
};

}  // namespace

std::unique_ptr<const Journal> trace_of(const Turns& turns, const std::string& session) {
  if (auto journal = turns.storage().traces->peek(session)) return journal;
  throw Refusal(404, "not_found", "the session's trace has been erased");
}

Response download_trace(Turns& turns, const Request& request) {
  return {.type = "application/jsonl",
          .feed = std::make_shared<TraceFeed>(turns, request, session_in(turns, request).name)};
}

}  // namespace tine::server
