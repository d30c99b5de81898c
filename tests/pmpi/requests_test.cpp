#include "host_file.hpp"

namespace typeflat::test {
namespace {

constexpr int ints_in_turn = 1000;

/// A file of ints that the ranks take in turn, on a make-believe server, where no call is done at once.
class FileInTurn : public HostFile {
 public:
  explicit FileInTurn(const std::string& path)
      : HostFile(path, MPI_MODE_RDWR, MPI_COMM_WORLD, Info{{"typeflat_local", "disable"}}.get()) {
    HostTypes host;
    view(MPI_Offset{4} * world_rank(), spaced_ints(host, world_size()));
  }
};

Ints own_ints_in_turn() {
  Ints values(ints_in_turn);
  for (int i = 0; i < ints_in_turn; ++i) values[at(i)] = (i * world_size()) + world_rank();
  return values;
}

/// Ends all `requests` with one of the calls that test or wait. Returns each one's status, with its error.
class Completer {
 public:
  Completer(std::string call, std::vector<MPI_Request>& requests)
      : call_(std::move(call)), requests_(requests), count_(static_cast<int>(requests.size())) {}

  std::vector<MPI_Status> run() {
    while (std::ranges::count(requests_, MPI_REQUEST_NULL) < count_) {
      if (call_.ends_with("all")) {
        end_all();
      } else if (call_.ends_with("some")) {
        end_some();
      } else {
        end_one();
      }
    }
    return statuses_;
  }

 private:
  void end_all() {
    int flag = 1;
    const int code = call_ == "Waitall" ? MPI_Waitall(count_, requests_.data(), statuses_.data())
                                        : MPI_Testall(count_, requests_.data(), &flag, statuses_.data());
    if (flag != 0) settle_errors(code, statuses_);
  }

  void end_some() {
    Ints indices(requests_.size());
    std::vector<MPI_Status> statuses(requests_.size());
    int done = 0;
    const int code = (call_ == "Waitsome" ? MPI_Waitsome : MPI_Testsome)(count_, requests_.data(), &done,
                                                                         indices.data(), statuses.data());
    if (call_ == "Waitsome") REQUIRE(done > 0);
    statuses.resize(at(done));
    settle_errors(code, statuses);
    for (int i = 0; i < done; ++i) statuses_[at(indices[at(i)])] = statuses[at(i)];
  }

  void end_one() {
    int index = 0;
    while (requests_[at(index)] == MPI_REQUEST_NULL) ++index;
    MPI_Request* const request = &requests_[at(index)];
    MPI_Status status;
    int flag = 1;
    int code = MPI_SUCCESS;
    if (call_ == "Waitany") code = MPI_Waitany(count_, requests_.data(), &index, &status);
    if (call_ == "Testany") code = MPI_Testany(count_, requests_.data(), &index, &flag, &status);
    if (call_ == "Test") code = MPI_Test(request, &flag, &status);
    if (call_ == "get_status") {
      MPI_Request_get_status(*request, &flag, &status);
      REQUIRE(*request != MPI_REQUEST_NULL);
    }
    if (flag == 0) return;
    if (call_ == "Wait" || call_ == "get_status")
      code = MPI_Wait(request, call_ == "Wait" ? &status : MPI_STATUS_IGNORE);
    status.MPI_ERROR = code;
    statuses_[at(index)] = status;
  }

  static void settle_errors(int code, std::vector<MPI_Status>& statuses) {
    if (code != MPI_SUCCESS) {
      CHECK(class_of(code) == MPI_ERR_IN_STATUS);
      return;
    }
    for (MPI_Status& status : statuses) status.MPI_ERROR = MPI_SUCCESS;
  }

  std::string call_;
  std::vector<MPI_Request>& requests_;
  int count_;
  std::vector<MPI_Status> statuses_{requests_.size()};
};

constexpr std::array completing_calls{"Wait",    "Test",     "Waitall",  "Testall",   "Waitany",
                                      "Testany", "Waitsome", "Testsome", "get_status"};

TEST_CASE("file requests mix with the host's in every call that tests or waits", "[2][requests][threads]") {
  const Ints values = own_ints_in_turn();
  constexpr int half = ints_in_turn / 2;
  for (const char* call : completing_calls) {
    INFO(call);
    const ScratchFile scratch;
    const FileInTurn file(scratch.path());
    const int other = 1 - world_rank();
    int received = -1;
    Ints found(ints_in_turn);
    std::vector<MPI_Request> requests(6, MPI_REQUEST_NULL);
    MPI_Irecv(&received, 1, MPI_INT, other, 7, MPI_COMM_WORLD, requests.data());
    MPI_File_iwrite_all(file, values.data(), half, MPI_INT, &requests[5]);
    MPI_File_iwrite(file, &values[half], 10, MPI_INT, &requests[1]);
    MPI_Isend(values.data(), 1, MPI_INT, other, 7, MPI_COMM_WORLD, &requests[4]);
    MPI_File_iread_at_all(file, 0, found.data(), half + 10, MPI_INT, &requests[3]);
    const std::vector<MPI_Status> statuses = Completer(call, requests).run();
    for (const MPI_Status& status : statuses) CHECK(status.MPI_ERROR == MPI_SUCCESS);
    CHECK(received == other);
    CHECK(statuses[0].MPI_TAG == 7);
    CHECK(count_in(statuses[5]) == half);
    CHECK(count_in(statuses[1]) == 10);
    CHECK(count_in(statuses[3]) == half + 10);
    CHECK(std::equal(values.begin(), values.begin() + half + 10, found.begin()));
    CHECK(same(scratch.contents(), bytes_of(counting(2 * (half + 10)))));
  }
}

TEST_CASE("a wait for any request ends with the file's while the host's is still open", "[2][requests]") {
  const Ints values = own_ints_in_turn();
  const ScratchFile scratch;
  const FileInTurn file(scratch.path());
  for (const bool takes_some : {false, true}) {
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(nullptr, 0, MPI_INT, 1 - world_rank(), 7, MPI_COMM_WORLD, requests.data());
    MPI_File_iwrite_at_all(file, 0, values.data(), ints_in_turn, MPI_INT, &requests[1]);
    std::array<int, 2> indices{};
    int done = 1;
    if (takes_some) MPI_Waitsome(2, requests.data(), &done, indices.data(), MPI_STATUSES_IGNORE);
    if (!takes_some) MPI_Waitany(2, requests.data(), indices.data(), MPI_STATUS_IGNORE);
    CHECK(done == 1);
    CHECK(indices[0] == 1);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(nullptr, 0, MPI_INT, 1 - world_rank(), 7, MPI_COMM_WORLD);
    MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
  }
}

/// Every write to it fails. Its view has no gaps, so it needs no locks.
class FullDevice {
 public:
  FullDevice() {
    REQUIRE(MPI_File_open(MPI_COMM_WORLD, "/dev/full", MPI_MODE_WRONLY,
                          Info{{"typeflat_local", "disable"}}.get(), &handle) == MPI_SUCCESS);
  }
  MPI_File handle = MPI_FILE_NULL;
};

TEST_CASE("a failure in the background comes with its own request, and only there", "[2][requests]") {
  const Ints values = own_ints_in_turn();
  const ScratchFile scratch;
  const FileInTurn good(scratch.path());
  for (const char* call : completing_calls) {
    INFO(call);
    FullDevice full;
    std::vector<MPI_Request> requests(3);
    MPI_File_iwrite_at(good, 0, values.data(), 1, MPI_INT, requests.data());
    REQUIRE(MPI_File_iwrite_at(full.handle, 0, values.data(), 1, MPI_INT, &requests[1]) == MPI_SUCCESS);
    MPI_Ibarrier(MPI_COMM_WORLD, &requests[2]);
    const std::vector<MPI_Status> statuses = Completer(call, requests).run();
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS);
    CHECK(class_of(statuses[1].MPI_ERROR) == MPI_ERR_NO_SPACE);
    CHECK(statuses[2].MPI_ERROR == MPI_SUCCESS);
    CHECK(MPI_File_close(&full.handle) == MPI_SUCCESS);
  }
}

TEST_CASE("a freed request still writes, and close tells of its failure", "[2][requests][threads]") {
  const bool is_seen_complete = GENERATE(false, true);
  const auto free_request = [&](MPI_Request& request) {
    for (int flag = 0; is_seen_complete && flag == 0;) {
      MPI_Status status;
      MPI_Request_get_status(request, &flag, &status);
    }
    CHECK(MPI_Request_free(&request) == MPI_SUCCESS);
    CHECK(request == MPI_REQUEST_NULL);
  };
  const Ints values = own_ints_in_turn();
  const ScratchFile scratch;
  MPI_Request request = MPI_REQUEST_NULL;
  {
    const FileInTurn file(scratch.path());
    MPI_File_iwrite_all(file, values.data(), ints_in_turn, MPI_INT, &request);
    free_request(request);
  }
  CHECK(same(scratch.contents(), bytes_of(counting(2 * ints_in_turn))));

  FullDevice full;
  if (world_rank() == 1) {
    MPI_File_iwrite(full.handle, values.data(), 1, MPI_INT, &request);
    free_request(request);
  }
  CHECK(class_of(MPI_File_close(&full.handle)) == MPI_ERR_NO_SPACE);
}

TEST_CASE("a rank ends its collective write while the other sits in MPI_Recv", "[2][requests][threads]") {
  const std::string way = GENERATE("Wait", "Testany", "split");
  const bool start_first = GENERATE(true, false);
  INFO(way << ", both start first " << start_first);
  const Ints values = own_ints_in_turn();
  const ScratchFile scratch;
  const FileInTurn file(scratch.path());
  std::vector<MPI_Request> requests(1);
  const auto start = [&] {
    MPI_File_iwrite_all(file, values.data(), ints_in_turn, MPI_INT, requests.data());
  };
  if (way == "split") MPI_File_write_all_begin(file, values.data(), ints_in_turn, MPI_INT);
  if (way != "split" && start_first) start();
  for (const int rank : {1, 0}) {
    only_on(rank, [&] {
      MPI_Status status;
      if (way != "split" && !start_first) start();
      if (way != "split") status = Completer(way, requests).run()[0];
      if (way == "split") MPI_File_write_all_end(file, values.data(), &status);
      CHECK(count_in(status) == ints_in_turn);
    });
  }
  CHECK(same(scratch.contents(), bytes_of(counting(2 * ints_in_turn))));
}

}  // namespace
}  // namespace typeflat::test
