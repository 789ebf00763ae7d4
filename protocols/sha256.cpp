#include "protocols/sha256.hpp"

#include <array>

#include <fmt/format.h>
#include <openssl/sha.h>

namespace tine {

std::string sha256(const std::vector<std::string>& parts) {
  std::string bytes;
  for (const std::string& part : parts) bytes.append(std::to_string(part.size()) + ':') += part;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> sum{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), sum.data());
  return fmt::format("{:02x}", fmt::join(sum, ""));
}

}  // namespace tine
