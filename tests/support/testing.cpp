#include "testing.hpp"

#include <cstdlib>
#include <cstring>
#include <numeric>

namespace typeflat::test {

Numbers seeds(int64_t count) {
  const auto setting = [](const char* name, int64_t otherwise) {
    const char* const value = std::getenv(name);
    return value != nullptr ? std::stoll(value) : otherwise;
  };
  Numbers result(at(count * setting("TYPEFLAT_TEST_SCALE", 1)));
  std::iota(result.begin(), result.end(), setting("TYPEFLAT_TEST_SEED", 0));
  return result;
}

void Random::fill(std::span<std::byte> bytes) {
  for (std::size_t i = 0; i < bytes.size(); i += 8) {
    const std::uint64_t word = engine_();
    std::memcpy(&bytes[i], &word, std::min<std::size_t>(8, bytes.size() - i));
  }
}

Bytes Random::bytes(int64_t size) {
  Bytes result(at(size));
  fill(result);
  return result;
}

std::string mismatch(const std::function<void()>& action, ErrorClass error_class, const std::string& text) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.error_class() == error_class && message.find(text) != std::string::npos) return "";
    return "class " + std::to_string(static_cast<int>(error.error_class())) + ": " + message;
  }
  return "no error";
}

Bytes bytes_of(const std::vector<int>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

Ints counting(int count, int first) {
  Ints values(at(count));
  for (int& value : values) value = first++;
  return values;
}

Bytes from_hex(std::string_view hex) {
  Bytes bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    bytes.push_back(static_cast<std::byte>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16)));
  }
  return bytes;
}

}  // namespace typeflat::test
