#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "typeflat/datatype.hpp"
#include "typeflat/file_options.hpp"
#include "typeflat/io_report.hpp"

namespace typeflat {
namespace detail {
class OpenFile;
}

/// `count` instances of `type` at `buffer`, and where they go in the file: to the bytes of `request`, counted
/// from byte `offset`. The request may be in any order, and must be as large as the data.
template <class Pointer>
struct Piece {
  Pointer buffer;
  std::int64_t count;
  AnyType type;
  AnyType request;
  std::int64_t offset = 0;
};
using WritePiece = Piece<const void*>;
using ReadPiece = Piece<void*>;

/// A file with MPI-IO's semantics. Each method is the `MPI_File_` function of the same name, and is
/// collective if that is. Offsets count etypes; reads and writes return the bytes moved.
///
/// When a collective call fails on any rank, it throws the same Error on all. A write never rewrites a byte
/// outside its request, unless the caller has ruled out other writers. One File must not be used by two
/// threads at once.
class File {
 public:
  struct View {
    std::int64_t displacement;
    Layout etype;
    Layout filetype;
    std::string representation;
  };

  /// Opens. The hints are listed in docs/io.md.
  File(MPI_Comm comm, const std::string& path, int amode, MPI_Info info = MPI_INFO_NULL);
  File(MPI_Comm comm, const std::string& path, int amode, const FileOptions& options)
      : File(comm, path, amode, options.info().get()) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  /// Closes on this rank alone, without waiting for the others or reporting errors.
  ~File();
  void close();

  /// `representation` is "native", "internal" (the same) or "external32". Constant time for regular
  /// filetypes.
  void set_view(std::int64_t displacement, const AnyType& etype, const AnyType& filetype,
                std::string_view representation = "native", MPI_Info info = MPI_INFO_NULL);
  /// The types as they lie in the file.
  [[nodiscard]] View get_view() const;
  [[nodiscard]] std::int64_t get_type_extent(const AnyType& type) const;

  std::int64_t write(const void* buffer, std::int64_t count, const AnyType& type);
  std::int64_t write_all(const void* buffer, std::int64_t count, const AnyType& type);
  std::int64_t write_at(std::int64_t offset, const void* buffer, std::int64_t count, const AnyType& type);
  std::int64_t write_at_all(std::int64_t offset, const void* buffer, std::int64_t count, const AnyType& type);

  /// A read that meets the end of the file leaves the rest of the buffer alone.
  std::int64_t read(void* buffer, std::int64_t count, const AnyType& type);
  std::int64_t read_all(void* buffer, std::int64_t count, const AnyType& type);
  std::int64_t read_at(std::int64_t offset, void* buffer, std::int64_t count, const AnyType& type);
  std::int64_t read_at_all(std::int64_t offset, void* buffer, std::int64_t count, const AnyType& type);

  /// Each rank's data follows that of the rank before, and the next such call follows them all. The views
  /// must be alike. Their pointer is not that of `seek`; `set_view` resets it too.
  std::int64_t write_ordered(const void* buffer, std::int64_t count, const AnyType& type);
  std::int64_t read_ordered(void* buffer, std::int64_t count, const AnyType& type);

  /// Any number of pieces in one collective call. Of the view, only the representation applies. An unordered
  /// request is sorted once, and the result is kept with its Layout. Only reads may select a byte twice.
  std::int64_t write_all(std::span<const WritePiece> pieces);
  std::int64_t read_all(std::span<const ReadPiece> pieces);
  std::int64_t write_all(std::initializer_list<WritePiece> pieces) { return write_all(std::span(pieces)); }
  std::int64_t read_all(std::initializer_list<ReadPiece> pieces) { return read_all(std::span(pieces)); }

  /// `whence` is `MPI_SEEK_SET`, `MPI_SEEK_CUR` or `MPI_SEEK_END`.
  void seek(std::int64_t offset, int whence = MPI_SEEK_SET);
  [[nodiscard]] std::int64_t get_position() const;
  [[nodiscard]] std::int64_t get_byte_offset(std::int64_t offset) const;

  [[nodiscard]] std::int64_t get_size() const;
  void set_size(std::int64_t size);
  void preallocate(std::int64_t size);
  void sync();

  [[nodiscard]] int get_amode() const;
  void set_info(MPI_Info info);
  /// The hints in force, for the caller to free.
  [[nodiscard]] MPI_Info get_info() const;

  /// What the latest read or write did on this rank.
  [[nodiscard]] const IoReport& last_report() const;

 private:
  [[nodiscard]] detail::OpenFile& open() const;

  std::unique_ptr<detail::OpenFile> open_;
};

}  // namespace typeflat
