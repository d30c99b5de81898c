#pragma once

#include <mpi.h>

#include <fstream>
#include <sstream>

#include "testing.hpp"

namespace typeflat::test {

template <class... Parts>
std::string text_of(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// What one rank did and saw, a line each. Every line is flushed, so that a crash loses none.
class Transcript {
 public:
  Transcript(const std::string& path, bool is_bare_host) : out_(path), is_bare_host_(is_bare_host) {}

  /// On the bare host, a program puts the right result in place of one that a listed fault spoils.
  [[nodiscard]] bool is_bare_host() const { return is_bare_host_; }

  void begin(std::string_view kind, int64_t seed) { line(text_of("seed ", seed, " of the ", kind)); }
  void step(const auto&... parts) { line(text_of("> ", parts...)); }
  void saw(std::string_view name, const auto&... parts) { line(text_of("    ", name, " = ", parts...)); }
  void saw_bytes(std::string_view name, const Bytes& bytes);
  void saw_type(std::string_view name, MPI_Datatype type);
  /// Records the error class of `code`, and returns whether it is success.
  bool outcome(std::string_view name, int code);

 private:
  void line(const std::string& text) { out_ << text << '\n' << std::flush; }

  std::ofstream out_;
  bool is_bare_host_;
};

}  // namespace typeflat::test
