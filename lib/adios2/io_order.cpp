#include "io_order.hpp"

#include <bit>
#include <memory>

#include "check.hpp"

// ADIOS2 has no call that returns an IO's order, and does not install its core's headers. The first members
// of the core's objects are the same from 2.10 to 2.12, so they are read in place, once their neighbours are
// seen to hold what they should.
namespace typeflat::detail {
namespace {

struct CoreIo {
  const void* adios;
  std::shared_ptr<void> group;
  std::string name;
  std::string language;
  ::adios2::ArrayOrdering order;
};

struct CoreEngine {
  const void* virtual_functions;
  std::string type;
  const CoreIo* io;
  std::string name;
};

struct EngineHandle {
  const CoreEngine* core;
};

}  // namespace

Order io_order_of(const ::adios2::Engine& engine) {
  constexpr std::size_t longest_language = 16;
  const CoreEngine& core = *std::bit_cast<EngineHandle>(engine).core;
  if (core.type == engine.Type() && core.name == engine.Name() && !core.io->language.empty() &&
      core.io->language.size() <= longest_language) {
    if (core.io->order == ::adios2::ArrayOrdering::RowMajor) return Order::C;
    if (core.io->order == ::adios2::ArrayOrdering::ColumnMajor) return Order::Fortran;
  }
  fail(ErrorClass::UnsupportedOperation,
       "typeflat cannot tell whether an IO is RowMajor or ColumnMajor in ADIOS2 " ADIOS2_VERSION_STR);
}

}  // namespace typeflat::detail
