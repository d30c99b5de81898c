#include <fstream>

#include "catch.hpp"
#include "choose/choose.hpp"
#include "host_types.hpp"
#include "info.hpp"
#include "recorder.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

using detail::Method;
using detail::Route;

enum class Trouble : std::uint8_t { Failure, ShortTransfer, ShortThenFailure };

struct Way {
  Quirks quirks;
  Flow flow;
  Route route;
  Method method;
  bool has_gaps = true;
  int ranks_per_node = 0;
};

/// A job of one collective call, a sync and a close, which hints force one way.
class FaultyJob {
 public:
  explicit FaultyJob(const Way& way)
      : way_(way),
        stride_(run * (world_size() + (way.has_gaps ? 1 : 0))),
        runs_(way.method == Method::Map ? 600 : 8),
        before_(Random(1).bytes(runs_ * stride_)),
        after_(before_) {
    // These alone can force a method.
    way_.quirks.reads_romio_hints = true;
    const char* const sieves = way.method == Method::Sieve ? "enable" : "disable";
    for (const char* key : {"romio_ds_read", "romio_ds_write", "typeflat_exclusive"}) info_.set(key, sieves);
    info_.set("typeflat_ranks_per_node", std::to_string(way.ranks_per_node));
    if (way.route != Route::Gather) {
      info_.set("typeflat_exchange", way.route == Route::Direct ? "disable" : "enable");
      info_.set("cb_buffer_size", std::to_string(runs_ * stride_ / 4));
    }
    for (int64_t place = 0; place < std::ssize(after_); ++place) {
      if (way.flow == Write && place % stride_ < run * world_size()) after_[at(place)] ^= std::byte{0xff};
    }
  }

  /// Checks that an untroubled job goes the way that it is meant to.
  void check_way() {
    Recorder recorder = make_recorder();
    const Result result = play(recorder);
    REQUIRE(result.failed_step == no_step);
    check_data(result);
    CHECK(result.report.path == (way_.route == Route::Direct ? IoPath::Direct : IoPath::TwoPhase));
    const bool has_moved = recorder.count(FileCall::Reading) + recorder.count(FileCall::Writing) > 0;
    CHECK(has_moved == (way_.route != Route::Gather || world_rank() == 0));
    CHECK((sum_over_ranks(recorder.count(FileCall::Mapping)) > 0) == (way_.method == Method::Map));
    const bool reads_gaps = std::ranges::any_of(recorder.calls, [&](const FileCall& call) {
      return call.kind == FileCall::Reading && call.range.size() > stride_;
    });
    if (way_.has_gaps) CHECK((sum_over_ranks(reads_gaps ? 1 : 0) > 0) == (way_.method == Method::Sieve));
  }

  /// Troubles each of the `victim`'s file calls in turn. Only transfers count for a short one.
  void sweep(int victim, Trouble trouble) {
    for (int64_t target = 0;; ++target) {
      INFO("trouble " << static_cast<int>(trouble) << " at call " << target << " of rank " << victim);
      Recorder recorder = make_recorder();
      int64_t seen = 0;
      bool has_failed = false;
      recorder.decide = [&] {
        const bool is_transfer = recorder.calls.back().kind <= FileCall::Mapping;
        if (world_rank() != victim || (trouble != Trouble::Failure && !is_transfer)) return Outcome::Whole;
        const int64_t index = seen++;
        if (index == target && trouble != Trouble::Failure) return Outcome::Short;
        const bool fails = index == target || (index == target + 1 && trouble == Trouble::ShortThenFailure);
        has_failed = has_failed || fails;
        return fails ? Outcome::Failure : Outcome::Whole;
      };
      const Result result = play(recorder);
      check_errors(result, has_failed);
      check_data(result);
      if (sum_over_ranks(seen) <= target) return;
    }
  }

 private:
  static constexpr int64_t run = 8;
  static constexpr int no_step = -1;

  struct Result {
    int failed_step = no_step;
    std::optional<Error> error;
    IoReport report;
    Bytes memory;
  };

  [[nodiscard]] Recorder make_recorder() const {
    Recorder recorder{way_.method == Method::Map ? local_disk : coherent_server};
    recorder.file_system.writes_behind = true;
    return recorder;
  }

  /// This rank's bytes of `file`, with an unused byte after each.
  [[nodiscard]] Bytes memory_of(const Bytes& file) const {
    Bytes memory(at(2 * runs_ * run));
    for (int64_t i = 0; i < runs_ * run; ++i)
      memory[at(2 * i)] = file[at((i / run * stride_) + (run * world_rank()) + (i % run))];
    return memory;
  }

  Result play(Recorder& recorder) {
    if (world_rank() == 0) {
      std::fstream(scratch_.path(), std::ios::binary | std::ios::in | std::ios::out)
          .write(reinterpret_cast<const char*>(before_.data()), std::ssize(before_));
    }
    Result result;
    result.memory = way_.flow == Write ? memory_of(after_) : Bytes(at(2 * runs_ * run));
    OpenFile file(MPI_COMM_WORLD, scratch_.path(), MPI_MODE_RDWR, info_.get(), way_.quirks, recorder.wrap());
    set_strided_view(file, run, stride_);
    const auto transfer = [&] {
      result.report = file.transfer({way_.flow, Scope::Together, detail::Pointer::None}, result.memory.data(),
                                    runs_ * run, resized(Layout(Basic::Byte), 0, 2))
                          .report;
    };
    const std::array<std::function<void()>, 3> steps{transfer, [&] { file.sync(); }, [&] { file.close(); }};
    for (int step = 0; step < std::ssize(steps); ++step) {
      try {
        steps[at(step)]();
      } catch (const Error& error) {
        CHECK(!result.error);
        result.failed_step = step;
        result.error = error;
      }
    }
    return result;
  }

  void check_errors(const Result& result, bool has_failed) const {
    const bool any_has_failed = sum_over_ranks(has_failed ? 1 : 0) > 0;
    if (has_failed || way_.quirks.is_strict || !any_has_failed)
      CHECK(result.error.has_value() == any_has_failed);
    if (way_.quirks.is_strict)
      CHECK(sum_over_ranks(result.failed_step) == int64_t{result.failed_step} * world_size());
    if (result.error) CHECK_ERROR(throw Error(*result.error), NoSpace, injected_cause);
  }

  /// Whether each byte is as `intended`, or still as it `was`.
  static bool is_on_the_way(const Bytes& found, const Bytes& was, const Bytes& intended) {
    if (found.size() != was.size()) return false;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i] != was[i] && found[i] != intended[i]) return false;
    }
    return true;
  }

  void check_data(const Result& result) const {
    const Bytes contents = scratch_.contents();
    const Bytes memory = memory_of(after_);
    const bool is_whole = result.failed_step != 0;
    const bool are_all_whole = sum_over_ranks(is_whole ? 0 : 1) == 0;
    CHECK(is_on_the_way(contents, are_all_whole ? after_ : before_, after_));
    if (!is_whole) {
      CHECK(is_on_the_way(result.memory, Bytes(memory.size()), memory));
      return;
    }
    CHECK(result.report.bytes == runs_ * run);
    CHECK(same(result.memory, memory));
    CHECK(same(memory_of(contents), memory));
  }

  Way way_;
  int64_t stride_;
  int64_t runs_;
  Bytes before_;
  Bytes after_;
  Info info_;
  ScratchFile scratch_{before_};
};

TEST_CASE("trouble in any file call is reported, and changes nothing outside the request", "[faults]") {
  const bool is_strict = GENERATE(true, false);
  const Route route = GENERATE(Route::Direct, Route::Gather, Route::TwoPhase);
  const Quirks& quirks = is_strict ? like_file : like_romio;
  for (const Way& way :
       {Way{quirks, Write, route, Method::ByRun}, Way{quirks, Write, route, Method::Sieve},
        Way{quirks, Write, route, Method::Map}, Way{quirks, Write, route, Method::ByRun, false},
        Way{quirks, Read, route, Method::ByRun}, Way{quirks, Read, route, Method::Sieve}}) {
    // No hint keeps an aggregator from sieving a read.
    if (way.flow == Read && way.method == Method::ByRun && route != Route::Direct) continue;
    INFO((is_strict ? "File" : "ROMIO")
         << (way.flow == Write ? " writes" : " reads") << " on rank " << world_rank() << ", route "
         << static_cast<int>(route) << ", method " << static_cast<int>(way.method) << ", gaps "
         << way.has_gaps);
    FaultyJob job(way);
    job.check_way();
    for (const int victim : {0, world_size() - 1}) {
      for (const Trouble trouble : {Trouble::Failure, Trouble::ShortTransfer, Trouble::ShortThenFailure})
        job.sweep(victim, trouble);
    }
  }
}

TEST_CASE("trouble on one of several nodes reaches them all", "[faults]") {
  const Flow flow = GENERATE(Write, Read);
  const bool has_gaps = GENERATE(true, false);
  CAPTURE(flow, has_gaps);
  FaultyJob job({like_file, flow, Route::TwoPhase, Method::Sieve, has_gaps, world_size() - 1});
  job.check_way();
  for (int victim = 0; victim < world_size(); ++victim) job.sweep(victim, Trouble::ShortThenFailure);
}

}  // namespace
}  // namespace typeflat::test
