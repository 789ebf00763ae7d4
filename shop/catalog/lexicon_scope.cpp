#include "shop/catalog/lexicon_scope.hpp"

#include <fstream>
#include <sstream>
#include <utility>

#include "protocols/text.hpp"
#include "shop/catalog/lexicon.hpp"
#include "tine/error.hpp"

namespace tine::embedded {
extern const std::string_view catalog_brands;
extern const std::string_view catalog_categories;
extern const std::string_view catalog_columns;
extern const std::string_view catalog_modifiers;
}  // namespace tine::embedded

namespace tine::shop {
namespace {

/// Points into this thread's stack, and is null between calls into the shop.
thread_local const LexiconScope* innermost = nullptr;

std::vector<std::string> built_in_files() {
  return {std::string(embedded::catalog_categories), std::string(embedded::catalog_modifiers),
          std::string(embedded::catalog_brands), std::string(embedded::catalog_columns)};
}

const SharedLexicon& built_in() {
  static const SharedLexicon lexicon = std::make_shared<const Lexicon>(built_in_files());
  return lexicon;
}

}  // namespace

SharedLexicon load_lexicon(const std::filesystem::path& data_dir) {
  const std::filesystem::path file = data_dir / "vocabulary.yaml";
  if (std::error_code ignored; data_dir.empty() || !exists(file, ignored)) return built_in();
  try {
    const std::ifstream stream(file);
    if (!stream) throw std::runtime_error("cannot be read");
    std::ostringstream text;
    text << stream.rdbuf();
    std::vector<std::string> files = built_in_files();
    files.push_back(text.str());
    return std::make_shared<const Lexicon>(files);
  } catch (const std::exception& cause) {
    throw Exception(ErrorCode::bad_setting, one_line(file.string() + ": " + cause.what()));
  }
}

LexiconScope::LexiconScope(SharedLexicon lexicon)
    : lexicon_(std::move(lexicon)), outer_(std::exchange(innermost, this)) {}

LexiconScope::~LexiconScope() {
  innermost = outer_;
}

const SharedLexicon& LexiconScope::current() {
  return innermost != nullptr ? innermost->lexicon_ : built_in();
}

}  // namespace tine::shop
