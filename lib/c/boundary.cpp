#include "boundary.hpp"

#include <array>
#include <cstdio>

#include "error_message.h"

namespace typeflat::c {
namespace {
thread_local std::array<char, 2048> message;
}

int caught() noexcept {
  const auto keep = [](ErrorClass error_class, const char* text) {
    typeflat_set_error_message(text);
    return mpi_error_class(error_class);
  };
  try {
    throw;
  } catch (const Error& error) {
    return keep(error.error_class(), error.what());
  } catch (const std::bad_alloc&) {
    return keep(ErrorClass::NoMem, "out of memory");
  } catch (const std::exception& error) {
    return keep(ErrorClass::Other, error.what());
  }
}

Op op_of(MPI_Op op) {
  using enum Op;
  const auto known = std::to_array<std::pair<MPI_Op, Op>>({{MPI_SUM, Sum},
                                                           {MPI_PROD, Product},
                                                           {MPI_MIN, Min},
                                                           {MPI_MAX, Max},
                                                           {MPI_LAND, LogicalAnd},
                                                           {MPI_LOR, LogicalOr},
                                                           {MPI_LXOR, LogicalXor},
                                                           {MPI_BAND, BitAnd},
                                                           {MPI_BOR, BitOr},
                                                           {MPI_BXOR, BitXor},
                                                           {MPI_REPLACE, Replace}});
  const auto* const found = std::ranges::find(known, op, &std::pair<MPI_Op, Op>::first);
  if (found == known.end())
    fail(ErrorClass::Op, "op is not one of MPI's arithmetic, logical or bitwise operations, or MPI_REPLACE");
  return found->second;
}

}  // namespace typeflat::c

const char* typeflat_error_message() { return typeflat::c::message.data(); }

void typeflat_set_error_message(const char* text) {
  std::snprintf(typeflat::c::message.data(), typeflat::c::message.size(), "%s", text);
}
