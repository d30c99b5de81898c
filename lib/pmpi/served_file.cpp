#include "served_file.hpp"

#include <bit>

namespace typeflat::pmpi {
namespace {

/// A handle is the address of its slot, so that telling it from the host's takes one comparison. Linux allows
/// a process no more descriptors than this by default, and untouched slots take no memory.
using Slot = std::atomic<ServedFile*>;
std::array<Slot, std::size_t{1} << 20> slots;
/// Far above the numbers that hosts give their own files.
constexpr MPI_Fint first_fortran_handle = 1 << 28;

std::mutex slots_mutex;
std::size_t first_free = 0;

MPI_File handle_of(std::size_t index) { return reinterpret_cast<MPI_File>(&slots[index]); }

/// At least `slots.size()` for a handle of the host's.
std::size_t index_of(MPI_File handle) {
  return (std::bit_cast<std::uintptr_t>(handle) - std::bit_cast<std::uintptr_t>(slots.data())) / sizeof(Slot);
}

}  // namespace

MPI_File remember(std::unique_ptr<ServedFile> file) {
  const std::lock_guard guard(slots_mutex);
  while (slots.at(first_free) != nullptr) ++first_free;
  file->handle = handle_of(first_free);
  slots[first_free] = file.release();
  return handle_of(first_free);
}

std::unique_ptr<ServedFile> forget(MPI_File handle) {
  const std::lock_guard guard(slots_mutex);
  first_free = std::min(first_free, index_of(handle));
  return std::unique_ptr<ServedFile>(slots[index_of(handle)].exchange(nullptr));
}

ServedFile* served(MPI_File handle) {
  std::size_t index = index_of(handle);
  if (index >= slots.size()) index = index_of(Handler::stood_for(handle));
  return index < slots.size() ? slots[index].load(std::memory_order_acquire) : nullptr;
}

MPI_Fint to_fortran(MPI_Fint (*host)(MPI_File), MPI_File handle) {
  const std::size_t index = index_of(handle);
  return index < slots.size() ? first_fortran_handle + static_cast<MPI_Fint>(index) : host(handle);
}

MPI_File from_fortran(MPI_File (*host)(MPI_Fint), MPI_Fint number) {
  const std::size_t index = as_size(int64_t{number} - first_fortran_handle);
  if (index >= slots.size()) return host(number);
  return slots[index] != nullptr ? handle_of(index) : MPI_FILE_NULL;
}

}  // namespace typeflat::pmpi
