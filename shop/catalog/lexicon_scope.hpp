#pragma once

// Each application has its own vocabulary. Nearly every function that reads text needs it, so the
// owner of a lexicon lends it for the length of a call, in place of an argument to them all.

#include <filesystem>
#include <memory>

namespace tine::shop {

class Lexicon;
using SharedLexicon = std::shared_ptr<const Lexicon>;

/// The files in data/, and the folder's vocabulary.yaml if it has one. Throws `bad_setting` if that
/// is not valid.
SharedLexicon load_lexicon(const std::filesystem::path& data_dir);

/// While it lives, `Lexicon::get` gives this lexicon on this thread. Scopes nest. Work that moves
/// to another thread opens its own.
class LexiconScope {
 public:
  explicit LexiconScope(SharedLexicon lexicon);
  LexiconScope(const LexiconScope&) = delete;
  LexiconScope& operator=(const LexiconScope&) = delete;
  ~LexiconScope();

  /// That of the innermost scope; outside any, the built-in one.
  static const SharedLexicon& current();

 private:
  SharedLexicon lexicon_;
  const LexiconScope* outer_;
};

}  // namespace tine::shop
