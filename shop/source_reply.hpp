#pragma once

#include <map>
#include <string>
#include <vector>

#include "shop/catalog/profile.hpp"
#include "tine/shop.hpp"

namespace tine::shop {

inline constexpr std::size_t max_source_offers = 200;

/// What the sources gave for one search. Nothing of it is kept but what that search returns, so no
/// other user can come upon it.
struct LiveOffers {
  /// Reads offers as a catalogue's rows. A reply of which none is usable counts as a failure.
  void add_reply(const ProductSource& source, const Json& offers, const Credentials& credentials,
                 const Log& log, const SharedLexicon& lexicon);
  void add_failure(const ProductSource& source, const Error& error, const Credentials& credentials,
                   const Log& log);

  std::vector<Item> items;
  std::vector<std::string> answered;    ///< Platforms.
  std::map<std::string, Error> failed;  ///< By platform.
};

}  // namespace tine::shop
