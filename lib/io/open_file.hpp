#pragma once

#include <functional>

#include "background/backlog.hpp"
#include "file_view.hpp"
#include "operation/operation.hpp"
#include "pointers/pointers.hpp"
#include "typeflat/file.hpp"

namespace typeflat::detail {

enum class Pointer : std::uint8_t { None, Individual, Shared };

enum class Timing : std::uint8_t { Blocking, Nonblocking, Split };

/// Which of MPI's reads and writes a call is.
struct Call {
  Flow flow;
  Scope scope;
  Pointer pointer;
  int64_t offset = 0;  ///< In etypes, where there is no pointer.
  Timing timing = Timing::Blocking;

  [[nodiscard]] bool is_ordered() const { return scope == Scope::Together && pointer == Pointer::Shared; }
};

struct Transferred {
  IoReport report;
  int64_t bytes_in_file = 0;
};

/// The state behind a File or a file of the drop-in: its hints, view and pointers. Independent calls may come
/// from any threads, also while one thread waits in a collective call.
class OpenFile {
 public:
  /// Puts another Driver in front of the one that opened the file.
  using Wrap = std::function<std::unique_ptr<Driver>(std::unique_ptr<Driver>)>;

  OpenFile(MPI_Comm comm, const std::string& path, int amode, MPI_Info info, const Quirks& quirks = {},
           const Wrap& wrap = {});
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();
  void close();

  [[nodiscard]] const Group& group() const { return group_; }
  [[nodiscard]] const Quirks& quirks() const { return quirks_; }
  [[nodiscard]] const Hints& hints() const { return hints_; }
  [[nodiscard]] const Settings& settings() const { return channel_->settings; }
  /// Whether this process sums its report with others, and whether all that opened the file do.
  static inline bool wants_sums = false;
  [[nodiscard]] bool do_all_want_sums() const { return do_all_want_sums_; }
  [[nodiscard]] int amode() const { return surroundings_.amode; }
  [[nodiscard]] bool has_mode(int flags) const { return (amode() & flags) != 0; }
  /// Collective, before another opener takes over: makes all writes visible, gives up all locks, and returns
  /// a path that leads to the file now.
  [[nodiscard]] std::string hand_over();

  /// A `failure` of this rank is thrown as the call's own.
  void set_view(int64_t displacement, const AnyType& etype, const AnyType& filetype,
                std::string_view representation, MPI_Info info, Failure failure = {});
  [[nodiscard]] const File::View& described() const { return described_; }
  /// `type` as it lies in the file.
  [[nodiscard]] Layout in_file(const AnyType& type) const { return in_file(type, form_); }
  /// Collective: where `MPI_DISPLACEMENT_CURRENT` is.
  [[nodiscard]] int64_t current_displacement() const;

  void set_info(MPI_Info info);
  [[nodiscard]] MPI_Info get_info() const;
  void set_atomicity(bool is_atomic);
  [[nodiscard]] bool is_atomic() const { return is_atomic_; }

  [[nodiscard]] int64_t size() const;
  void set_size(int64_t size) { resize(size, &Storage::resize); }
  void preallocate(int64_t size) { resize(size, &Storage::preallocate); }
  void sync();

  /// A `failure` of this rank is thrown as the call's own.
  Transferred transfer(const Call& call, const void* buffer, int64_t count, const AnyType& type,
                       Failure failure = {});
  template <class Buffer>
  IoReport transfer(Flow flow, std::span<const Piece<Buffer>> pieces);
  /// For a call that is not blocking. It throws what has gone wrong by the time that it returns.
  TaskPtr start(const Call& call, const void* buffer, int64_t count, const AnyType& type,
                Failure failure = {});
  /// Of the split collective that has begun.
  Transferred end_split();
  TaskPtr write_behind(std::span<const WritePiece> pieces);

  void seek(int64_t offset, int whence);
  void seek_shared(int64_t offset, int whence);
  [[nodiscard]] int64_t tell() const { return pointers_.individual / view_.etype_size(); }
  [[nodiscard]] int64_t tell_shared() { return pointers_.advance_shared(0); }
  [[nodiscard]] int64_t byte_offset(int64_t offset) const { return view_.offset_at(position_of(offset)); }
  [[nodiscard]] bool is_seekable() const {
    return !has_mode(MPI_MODE_SEQUENTIAL) || !quirks_.enforces_sequential_mode;
  }
  void require_seekable(const char* action) const;

  IoReport last_report;  ///< For a File to keep.

 private:
  /// This rank's offset in an ordered call, and the shared pointer after it.
  struct Turn {
    int64_t offset = 0;
    int64_t end = 0;
    Highest counted;
  };

  /// A call's data, and its place in the view.
  struct Claim {
    Instances data;
    int64_t first = 0;
    int64_t size = 0;
  };

  void use(std::unique_ptr<Driver> driver, const Wrap& wrap);
  [[nodiscard]] std::unique_ptr<Driver> open_driver(const std::string& path, MPI_Info info) const;
  /// Collective, after a reduction has merged the `fingerprint` of each rank's `hints`.
  void adopt_hints(Hints hints, const Alike& fingerprint);
  [[nodiscard]] Layout in_file(const AnyType& type, Form form) const;
  void resize(int64_t size, void (Storage::*action)(int64_t));

  void require_mode(Flow flow) const;
  [[nodiscard]] int64_t size_in_file(const Layout& type, int64_t count) const;
  [[nodiscard]] int64_t etypes_in(int64_t size) const;
  [[nodiscard]] int64_t position_of(int64_t offset) const;
  [[nodiscard]] int64_t sought(int64_t current, int64_t offset, int whence) const;
  Turn take_turn(Flow flow, const void* buffer, int64_t count, const AnyType& type, Failure failure);
  /// Checks a call, and moves its pointer past its data.
  Claim claim(const Call& call, const Turn& turn, const void* buffer, int64_t count, const AnyType& type);
  int64_t move_pointer(const Call& call, const Turn& turn, const Instances& data, int64_t size);
  /// After a call has failed.
  void take_back(const Call& call, const Turn& turn, const Claim& claim);
  template <class Buffer>
  std::vector<Mapping> mappings_of(Flow flow, std::span<const Piece<Buffer>> pieces) const;
  [[nodiscard]] bool is_one_pattern(int64_t first, int64_t size) const;
  [[nodiscard]] SortedRequest request_of(Flow flow, const Claim& claim) const;
  [[nodiscard]] Access access_of(Flow flow, const Claim& claim) const;
  [[nodiscard]] Scope scope_of(const Call& call) const;
  [[nodiscard]] bool pointer_stops_at_end(const Call& call, const Layout& type) const;

  Quirks quirks_;
  /// A reduction that another rank has yet to join may outlive the file.
  std::shared_ptr<const Group> shared_group_;
  const Group& group_ = *shared_group_;
  Surroundings surroundings_;
  Hints hints_;
  std::unique_ptr<Channel> channel_;
  std::shared_ptr<Backlog> backlog_;
  TaskPtr split_;
  Pointers pointers_;
  bool has_lazy_ranks_ = false;
  bool is_atomic_ = false;
  bool must_delete_ = false;
  bool do_all_want_sums_ = false;

  FileView view_;
  File::View described_{0, Layout(Basic::Byte), Layout(Basic::Byte), "native"};
  Form form_ = Form::Native;
  /// The whole view, so that a call needs no description of its own.
  std::shared_ptr<const Pattern> tiles_ = std::make_shared<Pattern>(view_.all_tiles());
};

}  // namespace typeflat::detail
