#include <sys/resource.h>

#include <thread>

#include "cluster.hpp"
#include "host_faults.hpp"
#include "host_file.hpp"
#include "memory.hpp"

namespace typeflat::test {
namespace {

Ints ints_in(const ScratchFile& scratch) {
  const Bytes bytes = scratch.contents();
  Ints values(bytes.size() / 4);
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(values)).begin());
  return values;
}

TEST_CASE("ranks and threads that share the pointer never collide", "[cluster][threads]") {
  const int n = is_on_cluster() ? 50 : 200;
  const ScratchFile scratch(bytes_of(counting(3, -3)));
  {
    const HostFile file(scratch.path(), MPI_MODE_WRONLY | MPI_MODE_APPEND, MPI_COMM_WORLD,
                        Info{{"typeflat_ranks_per_node", GENERATE("0", "1")}}.get());
    CHECK(file.ask(MPI_File_get_position) == 12);
    const auto append = [&](int thread) {
      for (const int value : counting(n, n * ((2 * world_rank()) + thread)))
        MPI_File_write_shared(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
    };
    const std::jthread other(append, 0);
    append(1);
  }
  Ints found = ints_in(scratch);
  std::ranges::sort(found);
  CHECK(found == counting(3 + (2 * n * world_size()), -3));
}

TEST_CASE("in atomic mode a read sees all of a write or none", "[2][cluster]") {
  const int n = is_on_cluster() ? 100 : 3000;
  HostTypes host;
  const ScratchFile scratch(bytes_of(Ints(3 * at(n))));
  const HostFile file(
      scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD,
      Info{{"typeflat_map", "disable"}, {"typeflat_ranks_per_node", GENERATE("0", "1")}}.get());
  file.view(0, spaced_ints(host, 3));
  MPI_File_set_atomicity(file, 1);
  for (int round = 0; round < 20; ++round) {
    Ints values(at(n), (2 * round) + world_rank());
    (round % 4 == 0 ? MPI_File_write_at_all : MPI_File_write_at)(file, 0, values.data(), n, MPI_INT,
                                                                 MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 0, values.data(), n, MPI_INT, MPI_STATUS_IGNORE);
    REQUIRE(std::ranges::count(values, values[0]) == n);
  }
}

TEST_CASE("in atomic mode, ranks that keep reading do not shut a writer out", "[cluster]") {
  const ScratchFile scratch(bytes_of(Ints(20000)));
  const HostFile file(scratch.path(), MPI_MODE_RDWR);
  MPI_File_set_atomicity(file, 1);
  Ints values(20000, world_rank() == 0 ? 7 : 0);
  if (world_rank() == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    MPI_File_write_at(file, 0, values.data(), 80000, MPI_BYTE, MPI_STATUS_IGNORE);
  }
  while (values[0] == 0) MPI_File_read_at(file, 0, values.data(), 80000, MPI_BYTE, MPI_STATUS_IGNORE);
  CHECK(std::ranges::count(values, 7) == 20000);
}

TEST_CASE("a nonblocking collective waits for no rank, and a blocking one for no thread", "[2][threads]") {
  HostTypes host;
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_RDWR);
  file.view(MPI_Offset{4} * world_rank(), spaced_ints(host, 2));
  const Ints values{world_rank(), 2 + world_rank(), 4 + world_rank()};
  MPI_Request request = MPI_REQUEST_NULL;
  for (const int rank : {0, 1})
    only_on(rank, [&] { MPI_File_iwrite_all(file, values.data(), 1, MPI_INT, &request); });
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  const auto collective = [&] { MPI_File_write_at_all(file, 1, &values[1], 1, MPI_INT, MPI_STATUS_IGNORE); };
  std::jthread waiting;
  if (world_rank() == 0) waiting = std::jthread(collective);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  only_on(0, [&] { MPI_File_write_at(file, 2, &values[2], 1, MPI_INT, MPI_STATUS_IGNORE); });
  world_rank() == 0 ? waiting.join() : collective();
  CHECK(ints_in(scratch) == counting(5));
}

TEST_CASE("a sequential file goes on from its shared pointer") {
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
  for (int part = 0; part < 3; ++part) {
    const int value = (part * world_size()) + world_rank();
    REQUIRE(file.view(MPI_DISPLACEMENT_CURRENT, MPI_INT) == MPI_SUCCESS);
    if (part != 1) MPI_File_write_ordered(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
    for (int rank = 0; part == 1 && rank < world_size(); ++rank)
      only_on(rank, [&] { MPI_File_write_shared(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE); });
  }
  CHECK(ints_in(scratch) == counting(3 * world_size()));
  const int refusal = host_has_romio() ? MPI_ERR_UNSUPPORTED_OPERATION : MPI_SUCCESS;
  CHECK(class_of(MPI_File_write_at(file, 0, "", 0, MPI_INT, MPI_STATUS_IGNORE)) == refusal);
  CHECK(class_of(MPI_File_seek_shared(file, 0, MPI_SEEK_SET)) == refusal);
}

/// Where the host's ranks would not wait for each other, neither do the drop-in's, unless they are to
/// exchange.
Info always_collective() { return {{"typeflat_exchange", "enable"}}; }

std::vector<std::pair<MPI_File, int>> raised;

void note_error(MPI_File* file, int* code, ...) { raised.emplace_back(*file, class_of(*code)); }

TEST_CASE("errors reach the file's handler once, on every rank") {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_File_create_errhandler(note_error, &handler);
  MPI_File_set_errhandler(MPI_FILE_NULL, handler);
  const ScratchFile scratch(Bytes(64));
  const HostFile file(scratch.path(), MPI_MODE_RDONLY, MPI_COMM_WORLD, always_collective().get());
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  // MPICH 4 takes no reference to a handler that a file inherits, so it is never freed.
  const auto was_raised = [&](int code, int error_class) {
    UNSCOPED_INFO("class " << class_of(code) << ", raised " << raised.size() << " times");
    return class_of(code) == error_class &&
           std::exchange(raised, {}) == decltype(raised){{file, error_class}};
  };
  int value = 0;
  MPI_Status status;
  MPI_Request request = MPI_REQUEST_NULL;
  for (int i = 0; i < 40; ++i)
    REQUIRE(was_raised(MPI_File_write(file, &value, 1, MPI_INT, &status), MPI_ERR_READ_ONLY));
  CHECK(was_raised(MPI_File_read_all(file, &value, world_rank() == 0 ? -1 : 1, MPI_INT, &status),
                   MPI_ERR_COUNT));
  CHECK(was_raised(MPI_File_read_ordered(file, world_rank() == 0 ? nullptr : &value, 1, MPI_INT, &status),
                   MPI_ERR_BUFFER));
  CHECK(was_raised(MPI_File_iread_at(file, -1, &value, 1, MPI_INT, &request), MPI_ERR_ARG));
  CHECK(was_raised(MPI_File_read_shared(file, &value, 1, MPI_DATATYPE_NULL, &status), MPI_ERR_TYPE));
  CHECK(was_raised(MPI_File_seek_shared(file, -1, MPI_SEEK_SET),
                   host_has_romio() ? MPI_ERR_ARG : MPI_ERR_OTHER));
  CHECK(was_raised(MPI_File_read_all_end(file, &value, &status),
                   host_has_romio() ? MPI_ERR_IO : MPI_ERR_REQUEST));
  CHECK(file.ask(MPI_File_get_position) == 0);
  CHECK(file.ask(MPI_File_get_position_shared) == 0);
  MPI_File_read_all_begin(file, &value, 1, MPI_INT);
  CHECK(was_raised(MPI_File_read_all_begin(file, &value, 1, MPI_INT),
                   host_has_romio() ? MPI_ERR_IO : MPI_ERR_OTHER));
  CHECK(MPI_File_read_all_end(file, &value, &status) == MPI_SUCCESS);
  CHECK(MPI_File_sync(MPI_FILE_NULL) != MPI_SUCCESS);
}

TEST_CASE("a collective call that one rank cannot make fails on all, and writes nothing") {
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD, always_collective().get());
  MPI_File_set_atomicity(file, GENERATE(0, 1));
  Bytes data(1 << 20);
  const auto size = static_cast<int>(data.size());
  CHECK(class_of(MPI_File_read_all(file, data.data(), world_rank() == 0 ? -1 : 1, MPI_BYTE,
                                   MPI_STATUS_IGNORE)) == MPI_ERR_COUNT);
  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit small{(data.size() * at(world_size())) - 1, old.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const int code = MPI_File_write_ordered(file, data.data(), size, MPI_BYTE, MPI_STATUS_IGNORE);
  const int alone = MPI_File_write_at(file, static_cast<MPI_Offset>(small.rlim_cur), data.data(), 1, MPI_BYTE,
                                      MPI_STATUS_IGNORE);
  setrlimit(RLIMIT_FSIZE, &old);
  CHECK(is_error(code, MPI_ERR_IO, "RLIMIT_FSIZE"));
  CHECK(is_error(alone, MPI_ERR_IO, "RLIMIT_FSIZE"));
  CHECK(scratch.contents().empty());
}

TEST_CASE("a status counts in the caller's own type") {
  HostTypes host;
  MPI_Datatype pair = HostTypes::committed(host.make(
      MPI_Type_create_struct, 2, Ints{1, 2}, HostTypes::Addresses{0, 8}, std::vector{MPI_INT, MPI_DOUBLE}));
  const ScratchFile scratch(Bytes(52));
  const HostFile file(scratch.path(), MPI_MODE_RDONLY);
  Bytes memory(72);
  MPI_Status status;
  MPI_File_read_at(file, 0, memory.data(), 2, pair, &status);
  CHECK(count_in(status, pair) == 2);
  MPI_File_read_at_all(file, 0, memory.data(), 3, pair, &status);
  MPI_Count elements = 0;
  MPI_Get_elements_x(&status, pair, &elements);
  CHECK(elements == 8);
#if MPI_VERSION >= 4
  MPI_File_read_at_all_c(file, 0, memory.data(), 1, pair, &status);
  CHECK(count_in(status, pair) == 1);
#endif
}

TEST_CASE("what hosts let pass is let pass: odd hints, unequal etypes, many files") {
  const ScratchFile scratch;
  const Info info{{"typeflat_exchange", "sometimes"},
                  {"typeflat_map", world_rank() == 0 ? "disable" : "automatic"}};
  const HostFile file(scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD, info.get());
  MPI_Datatype etype = world_rank() == 0 ? MPI_INT : MPI_BYTE;
  const Info window{{"cb_buffer_size", "8192"}};
  CHECK(MPI_File_set_view(file, 0, etype, etype, "native", window.get()) == MPI_SUCCESS);
  MPI_Info used = MPI_INFO_NULL;
  MPI_File_get_info(file, &used);
  std::array<char, 32> text{};
  int found = 0;
  MPI_Info_get(used, "cb_buffer_size", 31, text.data(), &found);
  MPI_Info_free(&used);
  CHECK(std::string(text.data()) == "8192");

  const ScratchFile own({}, MPI_COMM_SELF);
  std::deque<HostFile> many;
  for (const int value : counting(80))
    MPI_File_write_at(many.emplace_back(own.path(), MPI_MODE_RDWR, MPI_COMM_SELF), MPI_Offset{4} * value,
                      &value, 1, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(ints_in(own) == counting(80));
  many.back().view(320, MPI_INT, "external32");
  MPI_File_write(many.back(), Ints{80 << 24}.data(), 1, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(ints_in(own) == counting(81));
  if (host_has_romio()) return only_on(0, [&] { CHECK(MPI_File_sync(file) == MPI_SUCCESS); });
  many.front().view(324, MPI_INT);
  for (const short half : {short{81}, short{0}})
    MPI_File_write(many.front(), &half, 1, MPI_SHORT, MPI_STATUS_IGNORE);
  CHECK(ints_in(own) == counting(82));
}

TEST_CASE("a representation that only the host knows is the host's to serve") {
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_RDWR);
  int value = world_rank();
  for (const char* representation : {"native", "NATIVE", host_has_romio() ? "internal" : "native"}) {
    REQUIRE(file.view(MPI_Offset{4} * value, MPI_INT, representation) == MPI_SUCCESS);
    CHECK(class_of(file.view(0, MPI_INT, "vax")) == MPI_ERR_UNSUPPORTED_DATAREP);
    if (representation[0] == 'N') file.view(MPI_Offset{4} * value, MPI_INT, representation);
    MPI_File_write_all(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(file.ask(MPI_File_get_position) == 1);
    value += world_size();
  }
  CHECK(ints_in(scratch) == counting(3 * world_size()));
}

TEST_CASE("100,000 cycles through the MPI names keep no memory", "[.stress]") {
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_RDWR);
  Ints values = counting(1000);
  int codes = MPI_SUCCESS;
  const auto make_type = [](HostTypes& host, int i) {
    return HostTypes::committed(host.make(MPI_Type_vector, 3 + (i % 41), 1, 2, MPI_INT));
  };
  // In some processes, MPICH 4 itself keeps 64 bytes of each committed type.
  const int64_t kept_by_host = kept_by_cycles([&](int i) {
    HostTypes host;
    make_type(host, i);
  });
  const int64_t kept = kept_by_cycles([&](int i) {
    HostTypes host;
    MPI_Datatype type = make_type(host, i);
    for (int position = 0, use = 0; use < 5; ++use)
      codes |= MPI_Pack(values.data(), 1, type, &values[100], 3600, &position, MPI_COMM_SELF);
    MPI_Request request = MPI_REQUEST_NULL;
    codes |= file.view(MPI_Offset{4} * world_rank(), type);
    codes |= MPI_File_write_all(file, values.data(), 1, type, MPI_STATUS_IGNORE);
    codes |= MPI_File_iread_at(file, 0, values.data(), 1, type, &request);
    codes |= MPI_Wait(&request, MPI_STATUS_IGNORE);
  });
  WARN("kept " << kept << " bytes, and the host alone " << kept_by_host);
  CHECK(codes == MPI_SUCCESS);
  CHECK(kept - kept_by_host < 65536);
}

TEST_CASE("the host still creates, refuses and deletes") {
  const ScratchFile scratch;
  const std::string path = scratch.path() + ".new";
  constexpr int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  {
    const HostFile file(path, mode);
    int found = 0;
    MPI_File_get_amode(file, &found);
    CHECK(found == mode);
    CHECK(is_error(file.view(-1, MPI_INT), MPI_ERR_ARG, "typeflat"));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File handle = MPI_FILE_NULL;
  CHECK(class_of(MPI_File_open(MPI_COMM_WORLD, path.c_str(), MPI_MODE_RDONLY, MPI_INFO_NULL, &handle)) ==
        MPI_ERR_NO_SUCH_FILE);
}

}  // namespace
}  // namespace typeflat::test
