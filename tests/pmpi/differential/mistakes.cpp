#include "data_call.hpp"
#include "host_faults.hpp"
#include "observe.hpp"
#include "programs.hpp"
#include "ranks.hpp"

namespace typeflat::test {
namespace {

/// Every rank makes the mistake, on a file of 16 ints with a view of ints.
class Blunderer {
 public:
  Blunderer(Transcript& transcript, Random& random) : log_(transcript), random_(random) {}

  void make(Mistake mistake) {
    using enum Mistake;
    call_ = {random_.one_in(2), static_cast<DataCall::Place>(random_.between(0, 2)),
             static_cast<DataCall::Form>(random_.between(0, 4))};
    if (mistake == NegativeOffset) call_.place = DataCall::Place::Offset;
    if (mistake == PointerOfSequentialFile && call_.place == DataCall::Place::Shared)
      call_.place = DataCall::Place::Individual;
    if (call_.place == DataCall::Place::Shared && call_.form == DataCall::Form::NonblockingCollective)
      call_.form = DataCall::Form::Collective;
    if (mistake == SecondBegin || mistake == EndWithoutBegin) call_.form = DataCall::Form::Split;
    if (host_overlooks(mistake, call_, world_size())) return;
    prepare_file(random_.bytes(64));
    commit(mistake);
    if (file_ != MPI_FILE_NULL && !host_half_applies(mistake, call_)) {
      observe_state(log_, file_);
      observe_view(log_, file_);
    }
    if (file_ != MPI_FILE_NULL) log_.outcome("close", MPI_File_close(&file_));
    observe_contents(log_);
  }

 private:
  void commit(Mistake mistake) {
    using enum Mistake;
    const int allowed = call_.writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY;
    switch (mistake) {
      case OpenMissing:
        return open_wrongly("missing", random_.pick({MPI_MODE_RDONLY, MPI_MODE_WRONLY, MPI_MODE_RDWR}));
      case OpenInMissingFolder: return open_wrongly("missing/file", MPI_MODE_RDWR | MPI_MODE_CREATE);
      case OpenBelowFile: return open_wrongly(text_of(played_path, "/file"), MPI_MODE_RDWR | MPI_MODE_CREATE);
      case OpenFolder: return open_wrongly(".", MPI_MODE_RDWR);
      case OpenExisting: return open_wrongly(played_path, MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL);
      case OpenInIllegalMode:
        return open_wrongly(
            played_path, random_.pick({0, MPI_MODE_RDONLY | MPI_MODE_RDWR, MPI_MODE_RDONLY | MPI_MODE_WRONLY,
                                       MPI_MODE_RDONLY | MPI_MODE_CREATE, MPI_MODE_RDONLY | MPI_MODE_EXCL,
                                       MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL}));
      case DeleteMissing:
        return attempt("delete a missing file", [] { return MPI_File_delete("missing", MPI_INFO_NULL); });
      case NullFile: return access("on MPI_FILE_NULL", 0, 2, MPI_INT);
      case WrongAccessMode:
        open(call_.writes ? MPI_MODE_RDONLY : MPI_MODE_WRONLY);
        return access("in the wrong mode", 0, 2, MPI_INT);
      case PointerOfSequentialFile:
        open(allowed | MPI_MODE_SEQUENTIAL);
        return access("of a sequential file", 0, 2, MPI_INT);
      case ResizeReadOnly:
        open(MPI_MODE_RDONLY);
        return attempt("set_size when read-only", [&] { return MPI_File_set_size(file_, 8); });
      case PreallocateReadOnly:
        open(MPI_MODE_RDONLY);
        return attempt("preallocate when read-only", [&] { return MPI_File_preallocate(file_, 99); });
      case SyncReadOnly:
        open(MPI_MODE_RDONLY);
        return attempt("sync when read-only", [&] { return MPI_File_sync(file_); });
      case SeekSequential: open(allowed | MPI_MODE_SEQUENTIAL); return seek(1, MPI_SEEK_SET);
      case ResizeSequential:
        open(MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
        return attempt("set_size of a sequential file", [&] { return MPI_File_set_size(file_, 8); });
      case DisplaceSequential:
        open(allowed | MPI_MODE_SEQUENTIAL);
        return view("a displacement in a sequential file", 4, MPI_INT, MPI_INT);
      default: open(MPI_MODE_RDWR); commit_on_ordinary_file(mistake);
    }
  }

  void commit_on_ordinary_file(Mistake mistake) {
    using enum Mistake;
    const auto pair_at = [&](int first, int second) {
      return HostTypes::committed(
          types_.make(MPI_Type_create_indexed_block, 2, 1, Ints{first, second}, MPI_INT));
    };
    MPI_Offset answer = 0;
    switch (mistake) {
      case NegativeOffset: return access("at -1", -1, 2, MPI_INT);
      case NegativeCount: return access("of -1 ints", 0, -1, MPI_INT);
      case NullType: return access("of MPI_DATATYPE_NULL", 0, 2, MPI_DATATYPE_NULL);
      case UncommittedType:
        return access("of an uncommitted type", 0, 1, types_.make(MPI_Type_contiguous, 2, MPI_INT));
      case PartOfEtype: return access("of half an etype", 0, 1, MPI_SHORT);
      case BadWhence: return seek(0, 12345);
      case SeekBeforeStart: return seek(-99, random_.pick({MPI_SEEK_SET, MPI_SEEK_CUR, MPI_SEEK_END}));
      case NegativeSize: return attempt("set_size -1", [&] { return MPI_File_set_size(file_, -1); });
      case NegativePreallocation:
        return attempt("preallocate -1", [&] { return MPI_File_preallocate(file_, -1); });
      case SizesDiffer:
        return attempt("set_size to 8 times the rank",
                       [&] { return MPI_File_set_size(file_, MPI_Offset{8} * world_rank()); });
      case NegativeByteOffset:
        return attempt("get_byte_offset -1", [&] { return MPI_File_get_byte_offset(file_, -1, &answer); });
      case NegativeDisplacement: return view("a displacement of -4", -4, MPI_INT, MPI_INT);
      case CurrentDisplacement:
        return view("MPI_DISPLACEMENT_CURRENT", MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT);
      case NullEtype: return view("a null etype", 0, MPI_DATATYPE_NULL, MPI_INT);
      case NullFiletype: return view("a null filetype", 0, MPI_INT, MPI_DATATYPE_NULL);
      case UncommittedFiletype:
        return view("an uncommitted filetype", 0, MPI_INT, types_.make(MPI_Type_vector, 2, 1, 2, MPI_INT));
      case FiletypeOfPartEtypes: return view("a filetype of half an etype", 0, MPI_INT, MPI_SHORT);
      case DescendingFiletype: return view("a descending filetype", 0, MPI_INT, pair_at(3, 1));
      case NegativeFiletype:
        return view("a filetype with a negative displacement", 8, MPI_INT, pair_at(-1, 1));
      case OverlappingFiletype:
        return view("a filetype that overlaps itself", 0, MPI_INT,
                    HostTypes::committed(types_.make(MPI_Type_indexed, 2, Ints{2, 2}, Ints{0, 1}, MPI_INT)));
      case UnknownRepresentation: return view("an unknown representation", 0, MPI_INT, MPI_INT, "unknown");
      case InternalRepresentation:
        return view("the internal representation", 0, MPI_INT, MPI_INT, "internal");
      case SecondBegin: return begin_twice();
      default:
        return attempt("read_all_end without its begin",
                       [&] { return MPI_File_read_all_end(file_, data_.data(), MPI_STATUS_IGNORE); });
    }
  }

  void attempt(std::string_view what, auto call) {
    log_.step(what);
    log_.outcome("the mistake", call());
  }

  void open_wrongly(const std::string& path, int mode) {
    if ((mode & MPI_MODE_CREATE) != 0 && host_garbles_creation_errors(world_size())) return;
    attempt(text_of("open ", path, ' ', name_of_mode(mode)),
            [&] { return MPI_File_open(MPI_COMM_WORLD, path.c_str(), mode, MPI_INFO_NULL, &file_); });
  }

  void open(int mode) {
    log_.step("open ", name_of_mode(mode));
    log_.outcome("open", MPI_File_open(MPI_COMM_WORLD, played_path, mode, MPI_INFO_NULL, &file_));
    if ((mode & MPI_MODE_SEQUENTIAL) != 0) return;
    log_.outcome("set_view", MPI_File_set_view(file_, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    log_.outcome("seek", MPI_File_seek(file_, 1, MPI_SEEK_SET));
  }

  void access(std::string_view how, MPI_Offset offset, int count, MPI_Datatype type) {
    attempt(text_of(name_of(call_), ' ', how),
            [&] { return perform(call_, file_, {offset, data_.data(), count, type}, MPI_STATUS_IGNORE); });
    log_.saw_bytes("buffer", bytes_of(data_));
  }

  void seek(MPI_Offset offset, int whence) {
    const bool is_shared = call_.place == DataCall::Place::Shared;
    attempt(text_of(is_shared ? "seek_shared" : "seek", " by ", offset, " with whence ", whence),
            [&] { return (is_shared ? MPI_File_seek_shared : MPI_File_seek)(file_, offset, whence); });
  }

  void view(std::string_view fault, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype,
            const char* representation = "native") {
    attempt(text_of("set_view with ", fault), [&] {
      return MPI_File_set_view(file_, displacement, etype, filetype, representation, MPI_INFO_NULL);
    });
  }

  void begin_twice() {
    Ints first(2);
    log_.step("read_at_all_begin");
    log_.outcome("begin", MPI_File_read_at_all_begin(file_, 3, first.data(), 2, MPI_INT));
    access("as a second begin", 0, 2, MPI_INT);
    log_.outcome("end", MPI_File_read_at_all_end(file_, first.data(), MPI_STATUS_IGNORE));
    log_.saw_bytes("first buffer", bytes_of(first));
  }

  Transcript& log_;
  Random& random_;
  HostTypes types_;
  MPI_File file_ = MPI_FILE_NULL;
  DataCall call_;
  Ints data_ = counting(4);
};

}  // namespace

void play_mistake(Transcript& transcript, int64_t seed) {
  Random random(seed);
  constexpr int64_t kinds = static_cast<int64_t>(Mistake::EndWithoutBegin) + 1;
  Blunderer(transcript, random).make(static_cast<Mistake>(seed % kinds));
}

}  // namespace typeflat::test
