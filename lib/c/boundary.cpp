#include "boundary.hpp"

#include <array>
#include <cstdio>

namespace typeflat::c {
namespace {
thread_local std::array<char, 2048> message;
}

int caught() noexcept {
  const auto keep = [](ErrorClass error_class, const char* text) {
    std::snprintf(message.data(), message.size(), "%s", text);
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
