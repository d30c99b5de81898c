#include "cluster.hpp"
#include "starting.hpp"
#include "turns.hpp"

// File's own calls that go on after they have returned.
namespace typeflat::test {
namespace {

constexpr Interleave short_runs{100, 40};

File open_interleaved(const ScratchFile& scratch, const char* local, MPI_Comm comm = MPI_COMM_WORLD) {
  File file(comm, scratch.path(), MPI_MODE_RDWR, Info{{"typeflat_local", local}}.get());
  file.set_view(short_runs.first(), MPI_BYTE, short_runs.filetype());
  return file;
}

void finish_by(bool polls, Request& request) {
  if (polls) REQUIRE(comes_to_hold([&] { return request.test(); }));
  CHECK(request.wait() == short_runs.run * short_runs.runs);
}

TEST_CASE("a rank starts and ends a nonblocking collective while the others sit in MPI_Recv",
          "[cluster][threads]") {
  const char* const local = GENERATE("enable", "disable");
  const bool start_first = GENERATE(true, false);
  const bool polls = GENERATE(true, false);
  if (is_on_cluster() && local == std::string("enable")) return;
  INFO("local " << local << ", all start first " << start_first << ", polls " << polls);
  const ScratchFile scratch;
  File file = open_interleaved(scratch, local);
  const Bytes data = short_runs.own();
  Request request;
  const auto start = [&] { request = file.iwrite_all(data.data(), std::ssize(data), MPI_BYTE); };
  for (int rank = 0; start_first && rank < world_size(); ++rank) only_on(rank, start);
  for (int rank = 0; rank < world_size(); ++rank) {
    only_on(rank, [&] {
      if (!start_first) start();
      finish_by(polls, request);
    });
  }
  file.close();
  CHECK(same(scratch.contents(), short_runs.whole()));
}

TEST_CASE("a rank ends a write behind while the others sit in MPI_Recv", "[cluster][threads]") {
  // Held for later calls, and handed to aggregators.
  const char* const budget = GENERATE("1000000", "10000");
  const bool polls = GENERATE(true, false);
  const ScratchFile scratch;
  File file(
      MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR,
      Info{{"typeflat_local", "disable"}, {"typeflat_exchange", "enable"}, {"typeflat_behind_budget", budget}}
          .get());
  const Bytes data = short_runs.own();
  Request request = file.write_behind(
      {{data.data(), std::ssize(data), MPI_BYTE, short_runs.request(), short_runs.first()}});
  for (int rank = world_size() - 1; rank >= 0; --rank) only_on(rank, [&] { finish_by(polls, request); });
  if (is_on_cluster()) file.sync();
  CHECK(same(scratch.contents(), short_runs.whole()));
  file.close();
}

TEST_CASE("a Request, its File, its type and its communicator may go in any order", "[cluster][threads]") {
  const std::string first_to_go = GENERATE("request", "assigned request", "closed file", "file");
  INFO(first_to_go);
  const ScratchFile scratch;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  auto file = std::make_unique<File>(open_interleaved(scratch, "disable", comm));
  MPI_Comm_free(&comm);
  Bytes data = short_runs.own();
  auto request = std::make_unique<Request>();
  {
    HostTypes host;
    *request = file->iwrite_at_all(0, data.data(), std::ssize(data) / 2,
                                   HostTypes::committed(host.make(MPI_Type_contiguous, 2, MPI_BYTE)));
  }
  if (first_to_go == "request") request.reset();
  if (first_to_go == "assigned request") *request = Request();
  if (first_to_go == "closed file") file->close();
  if (first_to_go.ends_with("file")) {
    file.reset();
    CHECK(request->test());
    CHECK(request->report().bytes == std::ssize(data));
  }
  std::ranges::fill(data, std::byte{});
  file.reset();
  CHECK(same(scratch.contents(), short_runs.whole()));
}

TEST_CASE("each call that does not block takes its pointer's next place", "[cluster]") {
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, Info{{"typeflat_local", "disable"}}.get());
  const Interleave ints{4, 6};
  file.set_view(ints.first(), MPI_INT, resized(Layout::of<int>(), 0, ints.stride()));
  Ints values(6);
  for (int i = 0; i < 6; ++i) values[at(i)] = (i * world_size()) + world_rank();
  std::vector<Request> requests;
  requests.push_back(file.iwrite(values.data(), 1, MPI_INT));
  requests.push_back(file.iwrite_at(3, &values[3], 1, MPI_INT));
  requests.push_back(file.iwrite_all(&values[1], 1, MPI_INT));
  requests.push_back(file.iwrite_at_all(4, &values[4], 1, MPI_INT));
  file.write_all_begin(&values[2], 1, MPI_INT);
  CHECK(file.write_all_end() == 4);
  file.write_at_all_begin(5, &values[5], 1, MPI_INT);
  CHECK_ERROR(file.write_all_begin(values.data(), 1, MPI_INT), File, "already active");
  CHECK(file.write_at_all_end() == 4);
  CHECK_ERROR(file.write_all_end(), File, "no split collective");
  CHECK(file.get_position() == 3);

  Ints found(6);
  file.seek(0);
  requests.push_back(file.iread(found.data(), 1, MPI_INT));
  requests.push_back(file.iread_at(3, &found[3], 1, MPI_INT));
  requests.push_back(file.iread_all(&found[1], 1, MPI_INT));
  requests.push_back(file.iread_at_all(4, &found[4], 1, MPI_INT));
  file.read_all_begin(&found[2], 1, MPI_INT);
  CHECK(file.read_all_end() == 4);
  file.read_at_all_begin(5, &found[5], 1, MPI_INT);
  CHECK(file.read_at_all_end() == 4);
  for (Request& request : requests) CHECK(request.wait() == 4);
  CHECK(found == values);
  file.close();
  CHECK(same(scratch.contents(), bytes_of(counting(6 * world_size()))));
}

TEST_CASE("the shared pointer serves independent, nonblocking and split calls", "[cluster]") {
  const int ranks = world_size();
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, Info{{"typeflat_local", "disable"}}.get());
  file.set_view(0, MPI_INT, MPI_INT);
  const Ints values{2 * world_rank(), (2 * world_rank()) + 1, (2 * ranks) + world_rank()};
  Request request;
  for (int rank = 0; rank < ranks; ++rank) {
    only_on(rank, [&] {
      request = file.iwrite_shared(values.data(), 1, MPI_INT);
      CHECK(file.write_shared(&values[1], 1, MPI_INT) == 4);
      CHECK(file.get_position_shared() == 2L * (rank + 1));
    });
  }
  file.write_ordered_begin(&values[2], 1, MPI_INT);
  CHECK(file.write_ordered_end() == 4);
  CHECK(request.wait() == 4);
  file.sync();
  CHECK(same(scratch.contents(), bytes_of(counting(3 * ranks))));

  Ints found(3);
  file.seek_shared(-3L * ranks, MPI_SEEK_END);
  for (int rank = 0; rank < ranks; ++rank) {
    only_on(rank, [&] {
      request = file.iread_shared(found.data(), 1, MPI_INT);
      CHECK(file.read_shared(&found[1], 1, MPI_INT) == 4);
    });
  }
  file.read_ordered_begin(&found[2], 1, MPI_INT);
  CHECK(file.read_ordered_end() == 4);
  CHECK(request.wait() == 4);
  CHECK(found == values);
  CHECK(file.get_position() == 0);
  file.close();
}

TEST_CASE("in atomic mode a read sees all of one write, or none of it", "[cluster]") {
  constexpr int count = 40;
  const ScratchFile scratch(Bytes(8L * count));
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  CHECK(!file.get_atomicity());
  if (world_size() > 1) CHECK_ERROR(file.set_atomicity(world_rank() == 0), NotSame, "atomicity");
  file.set_atomicity(true);
  CHECK(file.get_atomicity());
  file.set_view(0, MPI_INT, resized(Layout::of<int>(), 0, 8));
  for (int round = 0; round < (is_on_cluster() ? 5 : 50); ++round) {
    const Ints values(count, (round * world_size()) + world_rank());
    Ints found(count);
    Request write = round % 2 == 0 ? file.iwrite_at(0, values.data(), count, MPI_INT)
                                   : file.iwrite_at_all(0, values.data(), count, MPI_INT);
    file.iread_at(0, found.data(), count, MPI_INT).wait();
    write.wait();
    CHECK(found == Ints(count, found[0]));
  }
  file.close();
}

}  // namespace
}  // namespace typeflat::test
