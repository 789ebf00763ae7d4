#pragma once

#include <istream>
#include <stop_token>

#include "tine/error.hpp"
#include "tine/journal.hpp"

namespace tine::trace {

/// Reads a journal from its start, a piece at a time. Reading throws `cancelled` once `stop` is
/// set.
class JournalStream final : public std::istream {
 public:
  explicit JournalStream(const Journal& journal, std::stop_token stop = {})
      : std::istream(nullptr), pieces_(journal, std::move(stop)) {
    rdbuf(&pieces_);
    // Or else a failed read would pass for the end.
    exceptions(badbit);
  }

 private:
  class Pieces final : public std::streambuf {
   public:
    Pieces(const Journal& journal, std::stop_token stop)
        : journal_(journal), stop_(std::move(stop)) {}

   private:
    int_type underflow() override {
      constexpr std::uint64_t piece_bytes = 256UL * 1024;
      if (stop_.stop_requested()) throw Exception(ErrorCode::cancelled, "its reader has left");
      position_ += piece_.size();
      piece_ = journal_.read(position_, std::min(piece_bytes, journal_.size() - position_));
      setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
      return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_.front());
    }

    const Journal& journal_;
    std::stop_token stop_;
    std::uint64_t position_ = 0;
    std::string piece_;
  };

  Pieces pieces_;
};

}  // namespace tine::trace
