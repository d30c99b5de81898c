#include <thread>

#include "file_calls.hpp"
#include "file_watch.hpp"

// Where the host is ROMIO, its hints choose the path as they would there.
namespace typeflat::test {
namespace {

/// Two ranks' accesses to one file, and the system calls that they come to.
class Trial {
 public:
  static constexpr int size = 512 << 10;
  enum Shape : std::uint8_t { Blocks, Interleaved };

  Trial(std::initializer_list<std::pair<const char*, std::string>> hints = {})
      : file_(scratch_.path(), MPI_MODE_RDWR, MPI_COMM_WORLD, unmapped(Info(hints))) {}

  [[nodiscard]] std::string hint(const char* key) const { return hint_of(file_, key); }

  int ranks_that_write(Shape shape) {
    const FileWatch watch(scratch_.path());
    move(MPI_File_write_at_all, shape);
    return ranks_where(watch.writes.calls > 0);
  }
  int ranks_that_read(Shape shape) {
    const FileWatch watch(scratch_.path());
    move(MPI_File_read_at_all, shape);
    return ranks_where(watch.reads.calls > 0);
  }
  bool sieves_writes() {
    const FileWatch watch(scratch_.path());
    move(MPI_File_write_at, Interleaved);
    return watch.writes.bytes > size;
  }
  bool sieves_reads() {
    const FileWatch watch(scratch_.path());
    move(MPI_File_read_at, Interleaved);
    return watch.reads.bytes > size;
  }

 private:
  /// A write through a mapping is no system call.
  static MPI_Info unmapped(Info&& info) {
    info.set("typeflat_map", "disable");
    return info.get();
  }

  /// Interleaved runs have 64 bytes, and each rank has every fourth.
  template <class Call>
  void move(Call call, Shape shape) {
    HostTypes host;
    if (shape == Blocks) file_.view(MPI_Offset{size} * world_rank(), MPI_INT);
    if (shape == Interleaved)
      file_.view(MPI_Offset{64} * world_rank(), host.make(MPI_Type_vector, size / 64, 16, 64, MPI_INT));
    Bytes data(size, filling);
    MPI_Status status;
    CHECK(call(file_, 0, data.data(), size / 4, MPI_INT, &status) == MPI_SUCCESS);
    CHECK(count_in(status) == size / 4);
    CHECK(same(data, Bytes(size, filling)));
  }

  static constexpr std::byte filling{7};
  ScratchFile scratch_{Bytes(4 * at(size), filling)};
  HostFile file_;
};

TEST_CASE("MPI: romio_cb_write decides whether writes are aggregated", "[hints][romio]") {
  const std::string value = GENERATE("enable", "disable");
  Trial trial{{"romio_cb_write", value}, {"cb_nodes", "1"}};
  CHECK(trial.hint("romio_cb_write") == value);
  for (const auto shape : {Trial::Blocks, Trial::Interleaved})
    CHECK(trial.ranks_that_write(shape) == (value == "enable" ? 1 : 2));
}

TEST_CASE("MPI: romio_cb_read decides whether reads are aggregated", "[hints][romio]") {
  const std::string value = GENERATE("enable", "disable");
  Trial trial{{"romio_cb_read", value}, {"cb_nodes", "1"}};
  CHECK(trial.hint("romio_cb_read") == value);
  for (const auto shape : {Trial::Blocks, Trial::Interleaved})
    CHECK(trial.ranks_that_read(shape) == (value == "enable" ? 1 : 2));
}

TEST_CASE("MPI: romio_ds_write decides whether writes are sieved", "[hints][romio]") {
  const std::string value = GENERATE("enable", "disable");
  Trial trial{{"romio_ds_write", value}};
  CHECK(trial.hint("romio_ds_write") == value);
  CHECK(trial.sieves_writes() == (value == "enable"));
}

TEST_CASE("MPI: a view that the host serves keeps the hints of its file", "[hints][romio]") {
  const Info info{{GENERATE("romio_ds_write", "typeflat_exclusive"), "disable"}};
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD, info.get());
  REQUIRE(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL) == MPI_SUCCESS);
  CHECK(hint_of(file, "romio_ds_write") == "disable");
}

TEST_CASE("MPI: romio_ds_read decides whether reads are sieved", "[hints][romio]") {
  const std::string value = GENERATE("enable", "disable");
  Trial trial{{"romio_ds_read", value}};
  CHECK(trial.hint("romio_ds_read") == value);
  CHECK(trial.sieves_reads() == (value == "enable"));
}

TEST_CASE("MPI: romio_no_indep_rw leaves the file to the aggregators", "[hints][romio]") {
  Trial trial{{"romio_no_indep_rw", "true"}, {"cb_nodes", "1"}};
  CHECK(trial.hint("romio_no_indep_rw") == "true");
  CHECK(trial.ranks_that_write(Trial::Blocks) == 1);
  CHECK(trial.ranks_that_read(Trial::Blocks) == 1);
}

// The next two run with ROMIO_HINTS naming the file romio_hints.
TEST_CASE("MPI: the hints in the file ROMIO_HINTS are honoured", "[hints_file][romio]") {
  Trial trial;
  CHECK(trial.ranks_that_write(Trial::Blocks) == 1);
  CHECK(trial.ranks_that_read(Trial::Blocks) == 1);
  CHECK(trial.sieves_writes());
  CHECK_FALSE(trial.sieves_reads());
}

TEST_CASE("MPI: an info overrides the file ROMIO_HINTS, hint by hint", "[hints_file][romio]") {
  Trial trial{{"romio_cb_write", "disable"}};
  CHECK(trial.hint("romio_cb_write") == "disable");
  CHECK(trial.ranks_that_write(Trial::Interleaved) == 2);
  CHECK(trial.ranks_that_read(Trial::Blocks) == 1);
}

#ifdef MPICH_VERSION
TEST_CASE("MPI: with romio_synchronized_flush, one sync shows a late write", "[hints][romio]") {
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD,
                      Info{{"romio_synchronized_flush", "enable"}}.get());
  CHECK(hint_of(file, "romio_synchronized_flush") == "enable");
  int value = 7;
  if (world_rank() == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    MPI_File_write_at(file, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
  }
  MPI_File_sync(file);
  MPI_File_read_at(file, 0, &(value = 0), 1, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(value == 7);
}
#endif

}  // namespace
}  // namespace typeflat::test
