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

}  // namespace typeflat::c

const char* typeflat_error_message() { return typeflat::c::message.data(); }

void typeflat_set_error_message(const char* text) {
  std::snprintf(typeflat::c::message.data(), typeflat::c::message.size(), "%s", text);
}
