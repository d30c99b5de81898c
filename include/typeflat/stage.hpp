#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "typeflat/datatype.hpp"
#include "typeflat/pack.hpp"

namespace typeflat {

/// A contiguous stand-in for a buffer, with the same type signature: pass `data()`, `count()` and `type()` to
/// MPI in its place. It must outlive that operation.
class Staged {
 public:
  [[nodiscard]] const void* data() const { return data_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] MPI_Datatype type() const { return type_; }
  /// In bytes.
  [[nodiscard]] std::int64_t size() const { return size_; }

 private:
  friend class StagedRead;
  friend Staged stage(const AnyType& type, const void* buffer, std::int64_t count, Threads threads);
  Staged(const Layout& layout, const void* buffer, std::int64_t count);

  std::shared_ptr<std::byte> copy_;
  std::byte* data_ = nullptr;
  std::int64_t size_ = 0;
  int count_ = 0;
  MPI_Datatype type_ = MPI_BYTE;
  std::shared_ptr<const Datatype> derived_;
};

/// Packs `count` instances for a write or a send, of any size. Contiguous data is not copied.
Staged stage(const AnyType& type, const void* buffer, std::int64_t count, Threads threads = {});

/// Room for a read or a receive. Call `finish` when that has completed.
class StagedRead {
 public:
  StagedRead(const Layout& layout, void* buffer, std::int64_t count)
      : staged_(layout, buffer, count), layout_(layout), buffer_(buffer), instances_(count) {}

  [[nodiscard]] void* data() const { return staged_.data_; }
  [[nodiscard]] int count() const { return staged_.count(); }
  [[nodiscard]] MPI_Datatype type() const { return staged_.type(); }
  [[nodiscard]] std::int64_t size() const { return staged_.size(); }

  /// Unpacks the bytes that `status` counts, leaves the rest of the buffer alone, and returns their number.
  std::int64_t finish(const MPI_Status& status, Threads threads = {}) const;
  /// The same for a file read that started `offset` etypes into the view. It also stops at the end of the
  /// file, which some hosts count past when a view has holes.
  std::int64_t finish(const MPI_Status& status, MPI_File file, MPI_Offset offset, Threads threads = {}) const;

 private:
  [[nodiscard]] std::int64_t unpack_first(std::int64_t bytes, Threads threads) const;

  Staged staged_;
  Layout layout_;
  void* buffer_;
  std::int64_t instances_;
};

/// The mirror image of `stage`. Contiguous data is read in place, so that what a short read leaves in the
/// rest of it is up to the host.
inline StagedRead stage_read(const AnyType& type, void* buffer, std::int64_t count) {
  return {type.layout(), buffer, count};
}

}  // namespace typeflat
