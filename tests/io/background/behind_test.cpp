#include "starting.hpp"

namespace typeflat::test {
namespace {

/// A file on a make-believe server, whose writes a test can count and hold up.
class WatchedFile {
 public:
  explicit WatchedFile(const Info& info = {}, const Quirks& quirks = like_file) {
    recorder_.decide_on_any_thread = [this](const FileCall& call) {
      if (call.kind == FileCall::Reading) ++reads;
      if (call.kind != FileCall::Writing) return Outcome::Whole;
      comes_to_hold([&] { return !is_held_up && std::chrono::steady_clock::now() >= resumes_at.load(); });
      ++writes;
      written += call.range.size();
      return Outcome::Whole;
    };
    file_ = std::make_unique<OpenFile>(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, info.get(), quirks,
                                       recorder_.wrap());
  }
  OpenFile& operator*() { return *file_; }
  OpenFile* operator->() { return file_.get(); }
  void hold_up_for(milliseconds time) { resumes_at = std::chrono::steady_clock::now() + time; }

  ScratchFile scratch;
  std::atomic<bool> is_held_up = false;
  std::atomic<std::chrono::steady_clock::time_point> resumes_at;
  std::atomic<int64_t> reads = 0;
  std::atomic<int64_t> writes = 0;
  std::atomic<int64_t> written = 0;

 private:
  Recorder recorder_{coherent_server};
  std::unique_ptr<OpenFile> file_;
};

TEST_CASE("writes return before the file is written", "[threads]") {
  const Interleave part = GENERATE(Interleave{64, 8 * kibi}, Interleave{512 * kibi, 1});
  const std::string kind = GENERATE("iwrite_at", "iwrite_all", "split", "write_behind");
  INFO(kind << " in runs of " << part.run);
  WatchedFile file;
  set_strided_view(*file, part.run, part.stride());
  Bytes data = part.own();
  // Alone, short runs would take long.
  if (kind == "iwrite_at" && part.runs > 1) return;
  file.is_held_up = true;
  const TaskPtr task = kind == "write_behind"
                           ? write_bytes_behind(*file, data, part.request(), part.first())
                           : start_bytes(*file, Write, kind == "iwrite_at" ? Scope::Alone : Scope::Together,
                                         kind == "split" ? Timing::Split : Timing::Nonblocking, data);
  if (kind == "write_behind") std::ranges::fill(data, std::byte{});
  CHECK(sum_over_ranks(file.writes) == 0);
  file.is_held_up = false;
  const bool needs_a_call = !detail::has_concurrent_threads() && part.runs > 1 && kind != "split";
  if (!needs_a_call) CHECK(comes_to_hold([&] { return file.writes > 0; }));
  if (kind == "split") file->end_split();
  task->wait();
  CHECK(task->outcome->report.bytes == std::ssize(data));
  CHECK(same(file.scratch.contents(), part.whole()));
  CHECK(sum_over_ranks(file.writes) <= 2L * world_size());
  file->close();
}

TEST_CASE("a rank sees and follows its own write that another rank's worker has yet to do", "[threads]") {
  const std::string next = GENERATE("read", "iread", "write", "iwrite", "size");
  INFO(next);
  const Interleave part{64, 256};
  WatchedFile file({{"cb_nodes", "1"}, {"typeflat_exchange", "enable"}, {"typeflat_behind_budget", "32768"}});
  set_strided_view(*file, part.run, part.stride());
  Bytes data = part.own();
  const bool overwrites = next.ends_with("write");
  file.is_held_up = true;
  write_bytes_behind(*file, overwrites ? Bytes(data.size()) : data, part.request(), part.first());
  file.hold_up_for(milliseconds(20));
  file.is_held_up = false;

  Bytes found(data.size());
  if (next == "size") {
    CHECK(file->size() == part.runs * part.stride());
  } else if (next.starts_with('i')) {
    start_bytes(*file, overwrites ? Write : Read, Scope::Alone, Timing::Nonblocking,
                overwrites ? data : found)
        ->wait();
  } else {
    move_bytes(*file, overwrites ? Write : Read, Scope::Alone, 0, overwrites ? data : found);
  }
  if (next.ends_with("read")) CHECK(same(found, data));
  if (!overwrites) CHECK((file.writes > 0) == (world_rank() == 0));
  file->close();
  CHECK(same(file.scratch.contents(), part.whole()));
}

/// Under threads, a rank that loses its core for a while has the calls so far done without the rest.
template <class Job>
bool holds_in_some_try(Job job) {
  constexpr int tries = 10;
  for (int i = 0; i < tries; ++i) {
    if (job()) return true;
  }
  return false;
}

TEST_CASE("twenty outstanding record variables become a few writes without gaps") {
  const std::string kind = GENERATE("iwrite_all", "write_behind");
  INFO(kind);
  constexpr int64_t variables = 20;
  constexpr int64_t records = 10;
  const Interleave all{1000, records * variables};
  const Bytes own = all.own();
  std::vector<Bytes> data(variables);
  for (int64_t i = 0; i < all.runs; ++i)
    data[at(i % variables)].insert(data[at(i % variables)].end(), own.begin() + (i * all.run),
                                   own.begin() + ((i + 1) * all.run));
  const int64_t record = variables * all.stride();
  const auto merges = [&] {
    WatchedFile file;
    std::vector<TaskPtr> tasks;
    for (Bytes& variable : data) {
      const int64_t first = all.first() + (std::ssize(tasks) * all.stride());
      const Layout request = hvector(records, all.run, record, Layout(Basic::Byte));
      if (kind == "iwrite_all") file->set_view(first, MPI_BYTE, request, "native", MPI_INFO_NULL);
      tasks.push_back(kind == "iwrite_all"
                          ? start_bytes(*file, Write, Scope::Together, Timing::Nonblocking, variable)
                          : write_bytes_behind(*file, variable, request, first));
    }
    for (const TaskPtr& task : tasks) task->wait();
    file->close();
    CHECK(same(file.scratch.contents(), all.whole()));
    CHECK(file.reads == 0);
    CHECK(sum_over_ranks(file.written) == records * record);
    return sum_over_ranks(file.writes) <= world_size();
  };
  CHECK(holds_in_some_try(merges));
}

TEST_CASE("200 small writes behind become a few") {
  const Interleave all{500, 200};
  const Bytes own = all.own();
  const auto merges = [&] {
    WatchedFile file;
    for (int64_t i = 0; i < all.runs; ++i) {
      write_bytes_behind(*file, std::span(own).subspan(at(i * all.run), at(all.run)), run_of_bytes(all.run),
                         all.first() + (i * all.stride()));
    }
    file->close();
    CHECK(same(file.scratch.contents(), all.whole()));
    CHECK(file.reads == 0);
    return sum_over_ranks(file.writes) <= 2L * world_size();
  };
  CHECK(holds_in_some_try(merges));
}

TEST_CASE("writes behind wait once they hold their budget") {
  struct Series {
    const char* name;
    Interleave part;
    int64_t budget;
    int64_t calls;
    milliseconds pause;
  };
  const Series series =
      GENERATE(Series{"long runs", {300 * kibi, 1}, mebi, 8, {}},
               Series{"one call above the budget", {3 * mebi, 1}, mebi, 1, {}},
               Series{"short runs", {256, 1200}, mebi, 8, {}},
               Series{"held, and then left to the worker", {12 * kibi, 1}, 64 * kibi, 8, milliseconds(25)});
  INFO(series.name);
  const Interleave& part = series.part;
  Info info{{"typeflat_behind_budget", std::to_string(series.budget)}, {"cb_buffer_size", "131072"}};
  if (part.runs == 1) info.set("typeflat_exchange", "disable");
  WatchedFile file(info);
  const Bytes data = part.own();
  const Bytes whole = part.whole();
  Bytes expected;
  int64_t most = 0;
  file.hold_up_for(milliseconds(60) + (series.calls * series.pause));
  for (int64_t call = 0; call < series.calls; ++call) {
    write_bytes_behind(*file, data, part.request(), part.first() + std::ssize(expected));
    const int64_t written = sum_over_ranks(file.written);
    expected.insert(expected.end(), whole.begin(), whole.end());
    most = std::max(most, std::ssize(expected) - written);
    std::this_thread::sleep_for(series.pause);
  }
  file->close();
  CHECK(most <= series.budget * world_size());
  CHECK(same(file.scratch.contents(), expected));
}

}  // namespace
}  // namespace typeflat::test
