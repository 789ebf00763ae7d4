#include "postgres/libpq.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "tine/error.hpp"

namespace tine::postgres {
namespace {

void* loaded(void* address) {
  if (address != nullptr) return address;
  const char* cause = ::dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own.
  throw Exception(ErrorCode::storage,
                  fmt::format("a PostgreSQL store needs libpq (Debian's libpq5): {}", cause));
}

void* open_libpq() {
  // In a wheel, this leads to the copy that it carries.
  void* carried = ::dlopen("libtine_libpq.so", RTLD_NOW | RTLD_LOCAL);
  return carried != nullptr ? carried : ::dlopen("libpq.so.5", RTLD_NOW | RTLD_LOCAL);
}

}  // namespace

void* Libpq::find(const char* name) {
  static void* const library = loaded(open_libpq());
  return loaded(::dlsym(library, name));
}

const Libpq& libpq() {
  static const Libpq functions;
  return functions;
}

}  // namespace tine::postgres
