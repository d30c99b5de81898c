#pragma once

#include <memory>

#include "part.hpp"

namespace typeflat::bench::jobs {

using Hints = std::vector<std::pair<std::string, std::string>>;

enum class Interface : std::uint8_t { Host, DropIn, File, Posix };

/// A way to do jobs.
struct Method {
  std::string name;
  std::string summary;
  Interface interface;
  int mode = 0;  ///< Added to the mode of each open.
  Hints hints = {};
  bool routes = false;       ///< Sorts scattered data among the ranks itself.
  bool is_baseline = false;  ///< Moves as many bytes as the job, contiguously.

  [[nodiscard]] bool is_typeflat() const {
    return interface == Interface::DropIn || interface == Interface::File;
  }
};

/// `hints` go to those that use typeflat.
std::vector<Method> all_methods(const Hints& hints);

/// A file that is open in one direction. `memory` is the start of the rank's memory for it.
class OpenFile {
 public:
  OpenFile() = default;
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  virtual ~OpenFile() = default;

  virtual void play(const View& view, std::byte* memory) = 0;
  virtual void play(const Transfer& transfer, std::byte* memory) = 0;
  virtual void play(const Scatter& scatter, std::byte* memory) = 0;
  virtual void sync() = 0;
  virtual void close() = 0;
};

/// Collective.
std::unique_ptr<OpenFile> open_file(const Method& method, const std::string& path, Direction direction,
                                    Form form);

}  // namespace typeflat::bench::jobs
