#pragma once

#include "letters.hpp"

// Letters that are lists of numbers.
namespace typeflat::detail::exchanging {

using Words = std::vector<int64_t>;

inline Letter letter_of(int rank, const Words& words) {
  const auto bytes = std::as_bytes(std::span(words));
  if (bytes.size() > INT32_MAX)
    fail(ErrorClass::Count, "what is exchanged with rank ", rank, " takes more than 2 GiB to describe");
  return {rank, {bytes.begin(), bytes.end()}};
}

inline Words words_of(const Letter& letter) {
  Words words(letter.bytes.size() / sizeof(int64_t));
  std::ranges::copy(letter.bytes, std::as_writable_bytes(std::span(words)).begin());
  return words;
}

}  // namespace typeflat::detail::exchanging
