#pragma once

// The commands of `tine catalog`. A build without the shop still parses their flags, so those are
// declared in catalog_flags.cpp, apart from the code that needs it.

#include <string>
#include <vector>

#include "apps/cli/invocation.hpp"

namespace tine::cli {

struct CatalogImportFlags {
  std::vector<std::string> files;
  std::string platform;
  std::vector<std::string> columns;
  std::string encoding;
  std::string decimal_mark;
  bool replace = false;
};

struct CatalogExportFlags {
  std::string platform;
};

struct CatalogRemoveFlags {
  std::vector<std::string> names;
  std::string platform;
  bool all = false;
};

struct CatalogRatesFlags {
  std::vector<std::string> files;
  std::string date;
};

int catalog_import(const Invocation& invocation, const CatalogImportFlags& flags);
int catalog_export(const Invocation& invocation, const CatalogExportFlags& flags);
int catalog_stats(const Invocation& invocation);
int catalog_remove(const Invocation& invocation, const CatalogRemoveFlags& flags);
int catalog_rates(const Invocation& invocation, const CatalogRatesFlags& flags);

}  // namespace tine::cli
