#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "typeflat/datatype.hpp"
#include "typeflat/file_options.hpp"
#include "typeflat/request.hpp"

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
  /// Ends this rank's outstanding work and closes, without the others and without reporting errors.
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

  /// Independent, at the pointer of the ordered calls.
  std::int64_t write_shared(const void* buffer, std::int64_t count, const AnyType& type);
  std::int64_t read_shared(void* buffer, std::int64_t count, const AnyType& type);

  /// None of these waits for another rank. The buffer must stay until the Request is done.
  [[nodiscard]] Request iwrite(const void* buffer, std::int64_t count, const AnyType& type);
  [[nodiscard]] Request iwrite_all(const void* buffer, std::int64_t count, const AnyType& type);
  [[nodiscard]] Request iwrite_at(std::int64_t offset, const void* buffer, std::int64_t count,
                                  const AnyType& type);
  [[nodiscard]] Request iwrite_at_all(std::int64_t offset, const void* buffer, std::int64_t count,
                                      const AnyType& type);
  [[nodiscard]] Request iwrite_shared(const void* buffer, std::int64_t count, const AnyType& type);
  [[nodiscard]] Request iread(void* buffer, std::int64_t count, const AnyType& type);
  [[nodiscard]] Request iread_all(void* buffer, std::int64_t count, const AnyType& type);
  [[nodiscard]] Request iread_at(std::int64_t offset, void* buffer, std::int64_t count, const AnyType& type);
  [[nodiscard]] Request iread_at_all(std::int64_t offset, void* buffer, std::int64_t count,
                                     const AnyType& type);
  [[nodiscard]] Request iread_shared(void* buffer, std::int64_t count, const AnyType& type);

  /// One split collective at a time. The buffer must stay until its end.
  void write_all_begin(const void* buffer, std::int64_t count, const AnyType& type);
  void write_at_all_begin(std::int64_t offset, const void* buffer, std::int64_t count, const AnyType& type);
  void write_ordered_begin(const void* buffer, std::int64_t count, const AnyType& type);
  void read_all_begin(void* buffer, std::int64_t count, const AnyType& type);
  void read_at_all_begin(std::int64_t offset, void* buffer, std::int64_t count, const AnyType& type);
  void read_ordered_begin(void* buffer, std::int64_t count, const AnyType& type);
  std::int64_t write_all_end() { return end_split(); }
  std::int64_t write_at_all_end() { return end_split(); }
  std::int64_t write_ordered_end() { return end_split(); }
  std::int64_t read_all_end() { return end_split(); }
  std::int64_t read_at_all_end() { return end_split(); }
  std::int64_t read_ordered_end() { return end_split(); }

  /// Any number of pieces in one collective call. Of the view, only the representation applies. An unordered
  /// request is sorted once, and the result is kept with its Layout. Only reads may select a byte twice.
  std::int64_t write_all(std::span<const WritePiece> pieces);
  std::int64_t read_all(std::span<const ReadPiece> pieces);
  std::int64_t write_all(std::initializer_list<WritePiece> pieces) { return write_all(std::span(pieces)); }
  std::int64_t read_all(std::initializer_list<ReadPiece> pieces) { return read_all(std::span(pieces)); }

  /// Collective, like `write_all`, but returns once the buffers are free, and writes in the background. The
  /// Request need not be kept: `sync` and `close` wait for the write, and throw if it has failed.
  Request write_behind(std::span<const WritePiece> pieces);
  Request write_behind(std::initializer_list<WritePiece> pieces) { return write_behind(std::span(pieces)); }

  /// `whence` is `MPI_SEEK_SET`, `MPI_SEEK_CUR` or `MPI_SEEK_END`.
  void seek(std::int64_t offset, int whence = MPI_SEEK_SET);
  [[nodiscard]] std::int64_t get_position() const;
  void seek_shared(std::int64_t offset, int whence = MPI_SEEK_SET);
  [[nodiscard]] std::int64_t get_position_shared() const;
  [[nodiscard]] std::int64_t get_byte_offset(std::int64_t offset) const;

  [[nodiscard]] std::int64_t get_size() const;
  void set_size(std::int64_t size);
  void preallocate(std::int64_t size);
  void sync();

  void set_atomicity(bool is_atomic);
  [[nodiscard]] bool get_atomicity() const;

  [[nodiscard]] int get_amode() const;
  void set_info(MPI_Info info);
  /// The hints in force, for the caller to free.
  [[nodiscard]] MPI_Info get_info() const;

  /// What the latest blocking or split read or write did on this rank.
  [[nodiscard]] const IoReport& last_report() const;

 private:
  [[nodiscard]] detail::OpenFile& open() const;
  std::int64_t end_split();

  std::unique_ptr<detail::OpenFile> open_;
};

}  // namespace typeflat
