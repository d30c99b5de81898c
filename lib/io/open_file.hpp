#pragma once

#include "file_view.hpp"
#include "transfer.hpp"
#include "typeflat/file.hpp"

namespace typeflat::detail {

/// The state behind a File, and the collective calls that change it.
class OpenFile {
 public:
  OpenFile(MPI_Comm comm, const std::string& path, int mode, MPI_Info info);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();
  void close();

  void set_view(int64_t displacement, const AnyType& etype, const AnyType& filetype,
                std::string_view representation, MPI_Info info);
  void set_info(MPI_Info info);
  [[nodiscard]] MPI_Info get_info() const;
  void resize(int64_t size, void (Storage::*action)(int64_t)) const;
  void sync() const;

  /// Throws unless the access mode allows it. Pack is towards the file.
  void require_mode(Direction direction) const;
  void require_seekable(const char* action) const;
  [[nodiscard]] bool is_external() const { return described.representation == "external32"; }
  /// `type` as it lies in the file.
  [[nodiscard]] static Layout in_file(const AnyType& type, bool external);

  const int amode;
  Group group;
  IoReport report;
  std::unique_ptr<Storage> storage;
  Settings settings;
  std::unique_ptr<Transfers> transfers;

  FileView view;
  File::View described{0, Layout(Basic::Byte), Layout(Basic::Byte), "native"};
  int64_t position = 0;  ///< In etypes.

 private:
  void open_storage(const std::string& path, MPI_Info info);
  void adopt_hints(const Hints& hints);
  /// Collective: the byte after the last that any rank has passed.
  [[nodiscard]] int64_t furthest_offset() const;

  Hints hints_;
  Surroundings surroundings_;
  bool must_delete_ = false;
};

}  // namespace typeflat::detail
