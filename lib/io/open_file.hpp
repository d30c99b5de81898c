#pragma once

#include <atomic>

#include "file_view.hpp"
#include "rendezvous.hpp"
#include "transfer.hpp"
#include "typeflat/file.hpp"

namespace typeflat::detail {

enum class Scope : std::uint8_t { Alone, Together };
enum class Pointer : std::uint8_t { None, Individual, Shared };

/// Which of MPI's reads and writes a call is. Pack is towards the file.
struct Call {
  Direction direction;
  Scope scope;
  Pointer pointer;
  int64_t offset = 0;  ///< In etypes, where there is no pointer.

  [[nodiscard]] bool is_ordered() const { return scope == Scope::Together && pointer == Pointer::Shared; }
};

/// Hosts let some erroneous calls pass, such as bad hints and unequal etypes, and unmodified programs rely on
/// it.
enum class Strictness : std::uint8_t { Strict, LikeHosts };

/// The state behind a File or a file of the drop-in. Independent calls may come from any threads, also while
/// one thread waits in a collective call.
class OpenFile {
 public:
  OpenFile(MPI_Comm comm, const std::string& path, int mode, MPI_Info info,
           Strictness strictness = Strictness::Strict);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();
  void close();

  void set_view(int64_t displacement, const AnyType& etype, const AnyType& filetype,
                std::string_view representation, MPI_Info info, Failure failure = {});
  void set_info(MPI_Info info);
  void set_atomicity(bool atomic);
  [[nodiscard]] MPI_Info get_info() const;
  [[nodiscard]] const Hints& hints() const { return hints_; }
  void resize(int64_t size, void (Storage::*action)(int64_t)) const;
  void sync() const;

  /// Returns the bytes moved. An `earlier` failure of this rank is thrown as the call's own.
  int64_t transfer(const Call& call, const void* buffer, int64_t count, const AnyType& type,
                   const Failure& earlier = {});
  template <class Buffer>
  int64_t transfer(Direction direction, std::span<const Piece<Buffer>> pieces);
  void seek(int64_t offset, int whence);
  [[nodiscard]] int64_t tell() const { return position_ / view.etype_size(); }
  void seek_shared(int64_t offset, int whence);
  [[nodiscard]] int64_t byte_offset(int64_t offset) const { return view.offset_at(position_of(offset)); }
  [[nodiscard]] const IoReport& last_report() const { return latest_.load()->report(); }
  [[nodiscard]] IoPath last_collective_path() const {
    return is_atomic || has_no_exchange() ? IoPath::Direct : together_->report().path;
  }

  void require_seekable(const char* action) const;
  [[nodiscard]] bool is_external() const { return is_external_; }
  /// `type` as it lies in the file.
  [[nodiscard]] static Layout in_file(const AnyType& type, bool external);

  const int amode;
  Group group;
  std::unique_ptr<Storage> storage;
  std::unique_ptr<Rendezvous> rendezvous;

  FileView view;
  File::View described{0, Layout(Basic::Byte), Layout(Basic::Byte), "native"};

  bool is_atomic = false;

 private:
  /// This rank's offset in an ordered call, and the shared pointer after it.
  struct Turn {
    int64_t offset;
    int64_t end;
  };

  void open_storage(const std::string& path, MPI_Info info);
  /// The hints with `info` applied, which also reaches the storage.
  [[nodiscard]] Hints hints_with(MPI_Info info, Failure& failure) const;
  /// Collective: agrees on `failure` and `others`, and takes up `hints`. Returns which of `others` differ, as
  /// bits.
  unsigned adopt_hints(const Hints& hints, const Failure& failure, std::span<const Shared> others = {});
  /// Collective: the byte offset that the pointers of all ranks have come to.
  [[nodiscard]] int64_t furthest_offset() const;

  /// Ranks whose views are all contiguous have nothing to exchange.
  [[nodiscard]] bool has_no_exchange() const {
    return are_views_contiguous_ && settings_.exchange != Hints::Enable;
  }
  void require_mode(Direction direction) const;
  [[nodiscard]] int64_t size_in_file(const Layout& type, int64_t count) const;
  [[nodiscard]] int64_t etypes_in(int64_t size) const;
  [[nodiscard]] int64_t position_of(int64_t offset) const;
  [[nodiscard]] int64_t sought(int64_t current, int64_t offset, int whence) const;
  [[nodiscard]] Access access_for(Direction direction, std::span<const Mapping> mappings) const;
  Turn take_turn(Direction direction, const void* buffer, int64_t count, const AnyType& type,
                 Failure failure);
  /// Positions [first, first + size) of the view, if it is one pattern there.
  [[nodiscard]] std::optional<Stretch> stretch_of(int64_t first, int64_t size) const;
  /// `prepare` returns an Access or a Stretch with its memory, in a variant.
  template <class Prepare>
  int64_t run_apart(const Call& call, Prepare prepare);
  int64_t run_together(Direction direction, const Transfers::Prepare& prepare);

  Strictness strictness_;
  std::atomic<int64_t> position_ = 0;  ///< The individual pointer, in bytes of the view.
  Hints hints_;
  Surroundings surroundings_;
  Settings settings_;
  std::unique_ptr<Transfers> together_;
  std::unique_ptr<Transfers> alone_;
  std::mutex alone_mutex_;
  /// The whole view, so that an independent call needs no description of its own.
  Pattern tiles_{view.all_tiles()};
  std::atomic<const Transfers*> latest_ = nullptr;
  bool is_external_ = false;
  bool are_views_contiguous_ = true;
  bool must_delete_ = false;
};

}  // namespace typeflat::detail
