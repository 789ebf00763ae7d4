#include "apps/cli/flags.hpp"

#include <fmt/format.h>

namespace tine::cli {
namespace {

/// CLI11's own range lets "nan" pass.
std::function<std::string(const std::string&)> within(const Flag& flag) {
  return [least = flag.least, most = flag.most](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= least && value <= most
               ? ""
               : fmt::format("{} is not between {} and {}", text, least, most);
  };
}

}  // namespace

void add_flags(Command& command, const std::vector<Flag>& flags, const std::string& group) {
  for (const Flag& flag : flags) {
    const auto add = [&]<class Field>(Field* field) {
      if constexpr (std::is_same_v<Field, bool>) {
        return command.add_flag(flag.name, *field, flag.purpose);
      } else {
        CLI::Option* option = command.add_option(flag.name, *field, flag.purpose);
        if constexpr (std::is_arithmetic_v<Field>) option->check(within(flag));
        return option->type_name(flag.type)->allow_extra_args(false);
      }
    };
    std::visit(add, flag.field)->group(group);
  }
}

std::string value_of(const Flag& flag) {
  if (const auto* number = std::get_if<double*>(&flag.field)) return fmt::to_string(**number);
  if (const auto* number = std::get_if<int*>(&flag.field)) return fmt::to_string(**number);
  return *std::get<std::string*>(flag.field);
}

}  // namespace tine::cli
