#pragma once

namespace tine::remote {

/// CAF 0.17 leaves a failed connection's errors in OpenSSL's queue for the thread, and then takes
/// every other connection's "try again" for a failure too. This empties the queue whenever a socket
/// that the calling thread opens from now on says so. Other threads are not affected.
void keep_tls_errors_apart();

}  // namespace tine::remote
