#include "actors/remote/tls_errors.hpp"

#include <openssl/bio.h>
#include <openssl/err.h>

namespace tine::remote {
namespace {

thread_local bool clears_errors = false;

long after_operation(BIO* bio, int operation, const char* /*data*/, std::size_t /*size*/,
                     int /*command*/, long /*argument*/, int result, std::size_t* /*done*/) {
  if ((operation & BIO_CB_RETURN) != 0 && BIO_should_retry(bio)) ERR_clear_error();
  return result;
}

/// CAF gives no access to its connections, but OpenSSL tells of each new one.
void on_new_bio(void* bio, void* /*data*/, CRYPTO_EX_DATA* /*all*/, int /*index*/, long /*number*/,
                void* /*pointer*/) {
  if (clears_errors) BIO_set_callback_ex(static_cast<BIO*>(bio), after_operation);
}

}  // namespace

void keep_tls_errors_apart() {
  static const int index =
      CRYPTO_get_ex_new_index(CRYPTO_EX_INDEX_BIO, 0, nullptr, on_new_bio, nullptr, nullptr);
  clears_errors = index >= 0;
}

}  // namespace tine::remote
