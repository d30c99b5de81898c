#pragma once

#include "check.hpp"
#include "typeflat/hdf5.hpp"

namespace typeflat::detail {

/// `result`, unless it is negative, as HDF5's results are on failure.
template <class Result>
Result succeeded(Result result, const char* call) {
  if (result < 0) fail(ErrorClass::Arg, call, " failed");
  return result;
}

inline void require_identifier(hid_t id, H5I_type_t kind, const char* name) {
  if (H5Iget_type(id) != kind) fail(ErrorClass::Arg, "the identifier ", id, " is not an HDF5 ", name);
}

}  // namespace typeflat::detail
