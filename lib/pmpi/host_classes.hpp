#pragma once

#include "quirks.hpp"

namespace typeflat::pmpi {

/// The calls in which some host gives an error another class than typeflat does.
enum class CallKind : std::uint8_t {
  Other,
  SetView,
  SetSize,
  Preallocate,
  Sync,
  Seek,
  SharedTransfer,
  Begin,
  BeginAtPointer,
};

/// Mistakes that hosts tell apart from others of their class. They travel between ranks as classes that no
/// call on an open file has otherwise.
inline constexpr ErrorClass invalid_type = ErrorClass::Op;  ///< As against one that does not suit the file.
inline constexpr ErrorClass invalid_whence = ErrorClass::Comm;
inline constexpr ErrorClass split_out_of_turn = ErrorClass::File;
inline constexpr ErrorClass misplaced_current = ErrorClass::Amode;

/// A code with the error's text, in the class that the host would give.
int hosts_code(const detail::Quirks& quirks, CallKind kind, const Error& error);

}  // namespace typeflat::pmpi
