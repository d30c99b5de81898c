#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace typeflat {

/// MPI's error classes, usable without MPI. `mpi_error_class` gives the host's value for each.
enum class ErrorClass : std::uint8_t {
  Arg,
  Buffer,
  Count,
  Type,
  Op,
  Comm,
  Truncate,
  ValueTooLarge,
  Conversion,
  NoMem,
  File,
  NotSame,
  Amode,
  InfoValue,
  UnsupportedDatarep,
  UnsupportedOperation,
  NoSuchFile,
  FileExists,
  BadFile,
  Access,
  NoSpace,
  Quota,
  ReadOnly,
  Io,
  Other,
  Info,
};

/// What every typeflat function throws. `what()` names the argument at fault and its value.
class Error : public std::runtime_error {
 public:
  Error(ErrorClass error_class, const std::string& message)
      : std::runtime_error(message), error_class_(error_class) {}

  [[nodiscard]] ErrorClass error_class() const noexcept { return error_class_; }

 private:
  ErrorClass error_class_;
};

}  // namespace typeflat
