#include "requests.hpp"

#include <unordered_map>

namespace typeflat::pmpi {
namespace {

struct FileRequest {
  Ongoing ongoing;
  MPI_File file;
  MPI_Request handle = MPI_REQUEST_NULL;
  int64_t number = 0;  ///< Rises with each start.
  bool is_complete = false;
  int64_t bytes = 0;
  Failure failure{};

  void take_result() {
    failure = ongoing.task->conclude();
    failure.attempt([&] { bytes = ongoing.finish({ongoing.task->outcome->report, ongoing.task->moved}); });
    ongoing.copy.reset();
  }
  /// Only now has the program heard of a failure: it may also free a request that it knows to be complete.
  void throw_failure() const {
    if (failure.error()) ongoing.task->note_reported();
    failure.rethrow();
  }
  void complete() {
    is_complete = true;
    MPI_Grequest_complete(handle);
  }
};
using FileRequestPtr = std::shared_ptr<FileRequest>;

/// Those that were not done within their calls, until the host frees them.
struct Outstanding {
  std::mutex mutex;
  std::unordered_map<MPI_Request, FileRequestPtr> by_handle;
  int64_t started = 0;
};
std::atomic<bool> has_outstanding = false;

Outstanding& outstanding() {
  static Outstanding& all = *new Outstanding();
  return all;
}

int describe_request(void* state, MPI_Status* status) {
  set_bytes(status, (*static_cast<FileRequestPtr*>(state))->bytes);
  status->MPI_SOURCE = MPI_UNDEFINED;
  status->MPI_TAG = MPI_UNDEFINED;
  status->MPI_ERROR = MPI_SUCCESS;
  return MPI_SUCCESS;
}

int drop_request(void* state) {
  const std::unique_ptr<FileRequestPtr> request(static_cast<FileRequestPtr*>(state));
  if ((*request)->number == 0) return MPI_SUCCESS;
  const std::lock_guard guard(outstanding().mutex);
  outstanding().by_handle.erase((*request)->handle);
  has_outstanding = !outstanding().by_handle.empty();
  return MPI_SUCCESS;
}

/// The drop-in's requests among those of one call.
class OwnRequests {
 public:
  OwnRequests(int count, const MPI_Request* requests) : requests_(requests) {
    if (!has_outstanding.load(std::memory_order_acquire) || requests == nullptr) return;
    const std::lock_guard guard(outstanding().mutex);
    for (int index = 0; index < count; ++index) {
      const auto found = outstanding().by_handle.find(requests[index]);
      if (found != outstanding().by_handle.end()) own_.push_back({index, found->second});
    }
    // Ranks meet soonest if they take their files in the same order.
    std::ranges::sort(own_, {}, [](const Entry& entry) { return entry.request->number; });
  }

  [[nodiscard]] bool empty() const { return own_.empty(); }
  [[nodiscard]] FileRequest& first() const { return *own_.front().request; }

  void advance(Wait wait) const {
    for (const auto& [index, request] : own_) {
      if (request->is_complete) continue;
      bool is_done = true;
      if (wait == Wait::No) Failure().attempt([&] { is_done = request->ongoing.task->test(); });
      if (!is_done) continue;
      request->take_result();
      request->complete();
    }
  }

  /// After a call that ends at most one request has returned `code`.
  [[nodiscard]] int result(int code) const {
    const auto failed = std::ranges::find_if(own_, [&](const Entry& entry) { return has_failed(entry); });
    return failed != own_.end() ? raise(*failed->request) : code;
  }

  /// After one that has ended `count`, at `indices` if it has those.
  [[nodiscard]] int result(int code, int count, const int* indices, MPI_Status* statuses) const {
    for (const Entry& entry : own_) {
      if (!has_failed(entry)) continue;
      const int own = raise(*entry.request);
      for (int i = 0; statuses != MPI_STATUSES_IGNORE && i < count; ++i) {
        if (code == MPI_SUCCESS) statuses[i].MPI_ERROR = MPI_SUCCESS;
        if ((indices != nullptr ? indices[i] : i) == entry.index) statuses[i].MPI_ERROR = own;
      }
      code = MPI_ERR_IN_STATUS;
    }
    return code;
  }

 private:
  struct Entry {
    int index;
    FileRequestPtr request;
  };

  [[nodiscard]] bool has_failed(const Entry& entry) const {
    return entry.request->failure.error() && requests_[entry.index] == MPI_REQUEST_NULL;
  }
  static int raise(const FileRequest& request) {
    const auto rethrow = [&] { request.throw_failure(); };
    if (ServedFile* const file = served(request.file)) return guarded(*file, CallKind::Other, rethrow);
    const auto& error = request.failure.error();
    return error ? hosts_code(Quirks::of_host(), CallKind::Other, *error) : MPI_SUCCESS;
  }

  const MPI_Request* requests_;
  std::vector<Entry> own_;
};

/// Repeats `test` until it has found something. The worker may need this core meanwhile.
template <class Test>
int poll(Test test) {
  constexpr int tests_without_pause = 100;
  for (int64_t tests = 0;; ++tests) {
    bool has_found = false;
    if (const int code = test(has_found); code != MPI_SUCCESS || has_found) return code;
    if (tests > tests_without_pause) std::this_thread::sleep_for(thresholds::first_pause);
  }
}

}  // namespace

MPI_Request request_for(ServedFile& file, Ongoing ongoing) {
  const auto request = std::make_shared<FileRequest>(FileRequest{std::move(ongoing), file.handle});
  const bool has_ended = request->ongoing.task->has_ended();
  if (has_ended) request->take_result();
  request->throw_failure();
  check(MPI_Grequest_start(
            describe_request, drop_request, [](void*, int) { return MPI_SUCCESS; },
            new FileRequestPtr(request), &request->handle),
        "MPI_Grequest_start");
  if (has_ended) {
    request->complete();
    return request->handle;
  }
  const std::lock_guard guard(outstanding().mutex);
  request->number = ++outstanding().started;
  outstanding().by_handle[request->handle] = request;
  has_outstanding = true;
  return request->handle;
}

void advance(int count, const MPI_Request* requests) { OwnRequests(count, requests).advance(Wait::No); }

int wait_for_one(decltype(&PMPI_Wait) host, MPI_Request* request, MPI_Status* status) {
  const OwnRequests own(1, request);
  own.advance(Wait::Yes);
  return own.result(host(request, status));
}

int test_one(decltype(&PMPI_Test) host, MPI_Request* request, int* flag, MPI_Status* status) {
  const OwnRequests own(1, request);
  own.advance(Wait::No);
  return own.result(host(request, flag, status));
}

int wait_for_all(decltype(&PMPI_Waitall) host, int count, MPI_Request* requests, MPI_Status* statuses) {
  const OwnRequests own(count, requests);
  own.advance(Wait::Yes);
  return own.result(host(count, requests, statuses), count, nullptr, statuses);
}

int test_all(decltype(&PMPI_Testall) host, int count, MPI_Request* requests, int* flag,
             MPI_Status* statuses) {
  const OwnRequests own(count, requests);
  own.advance(Wait::No);
  return own.result(host(count, requests, flag, statuses), count, nullptr, statuses);
}

int test_any(decltype(&PMPI_Testany) host, int count, MPI_Request* requests, int* index, int* flag,
             MPI_Status* status) {
  const OwnRequests own(count, requests);
  own.advance(Wait::No);
  return own.result(host(count, requests, index, flag, status));
}

int test_some(decltype(&PMPI_Testsome) host, int count, MPI_Request* requests, int* done, int* indices,
              MPI_Status* statuses) {
  const OwnRequests own(count, requests);
  own.advance(Wait::No);
  const int code = host(count, requests, done, indices, statuses);
  return own.result(code, done != nullptr ? *done : 0, indices, statuses);
}

int wait_for_any(decltype(&PMPI_Waitany) host, int count, MPI_Request* requests, int* index,
                 MPI_Status* status) {
  if (OwnRequests(count, requests).empty()) return host(count, requests, index, status);
  return poll([&](bool& has_found) {
    int flag = 0;
    const int code = test_any(PMPI_Testany, count, requests, index, &flag, status);
    has_found = flag != 0;
    return code;
  });
}

int wait_for_some(decltype(&PMPI_Waitsome) host, int count, MPI_Request* requests, int* done, int* indices,
                  MPI_Status* statuses) {
  if (done == nullptr || OwnRequests(count, requests).empty())
    return host(count, requests, done, indices, statuses);
  return poll([&](bool& has_found) {
    const int code = test_some(PMPI_Testsome, count, requests, done, indices, statuses);
    has_found = *done != 0;
    return code;
  });
}

// The task goes on, and the file's next sync or close ends it. Only a stand-in for device memory cannot wait.
int free_request(decltype(&PMPI_Request_free) host, MPI_Request* request) {
  if (const OwnRequests own(1, request); !own.empty()) {
    if (own.first().ongoing.copy) own.advance(Wait::Yes);
    if (!own.first().is_complete) own.first().complete();
  }
  return host(request);
}

}  // namespace typeflat::pmpi
