#pragma once

#include <string>
#include <vector>

#include "protocols/blueprint.hpp"

namespace tine::cli {

/// One request, part by part and against the budget.
class WindowChart {
 public:
  WindowChart(const Blueprint& blueprint, const History& history, std::string version);

  Json to_json(bool with_texts) const;
  std::string draw(bool with_texts) const;

 private:
  struct Part {
    std::string name;
    std::int64_t tokens = 0;
    std::int64_t share = 0;
  };

  struct Piece {
    std::string name;
    std::int64_t tokens = 0;
    std::string text;
  };

  void add_messages(const History& history);

  std::int64_t window_ = 0;
  std::int64_t total_ = 0;
  std::string version_;
  std::vector<Part> parts_;
  std::vector<Piece> pieces_;  ///< In the order in which the model reads them.
};

}  // namespace tine::cli
