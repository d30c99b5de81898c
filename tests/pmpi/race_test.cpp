#include <future>

#include "file_watch.hpp"
#include "lockstep.hpp"
#include "race_writer.hpp"
#include "scratch_folder.hpp"

// Two writers of interleaved bytes lose nothing, wherever the second one's start falls in the first one's
// write. So that no luck is needed, rank 0 is held before one of its system calls while rank 1 starts, and
// rank 1 is held between reading and writing back while rank 0 goes on.
namespace typeflat::test {
namespace {

using Kind = RaceWriter::Kind;
using Library = RaceWriter::Library;
using Calls = RaceWriter::Calls;

enum class Opens : std::uint8_t { One, Two, SecondWhileWriting };

class Race {
 public:
  /// Collective: in how many rounds of a sweep either rank lost data.
  int rounds_with_losses(Kind first, Kind second, Opens opens) {
    const ScratchFile scratch;
    const Kind own = is_first_ ? first : second;
    const Kind other = is_first_ ? second : first;
    const bool joins_other = opens == Opens::One && other.calls == Calls::Collective;
    std::unique_ptr<RaceWriter> writer;
    const auto open_file = [&] {
      writer = std::make_unique<RaceWriter>(own, scratch.path(),
                                            opens == Opens::One ? MPI_COMM_WORLD : MPI_COMM_SELF);
    };
    const bool opens_late = opens == Opens::SecondWhileWriting && !is_first_;
    int losses = 0;
    for (int value = 1; const int held_call : held_calls) {
      if (!writer && !opens_late) open_file();
      steps_.begin_round();
      {
        const FileWatch watch(scratch.path(),
                              is_first_ ? hold_before(held_call, opens) : hold_after_reading());
        std::future<void> joined;
        if (joins_other) joined = std::async(std::launch::async, [&] { writer->write_nothing(); });
        start(held_call);
        if (opens_late) open_file();
        writer->write(value);
        steps_.reach(Lockstep::Paused);
        if (joins_other) joined.get();
      }
      steps_.meet(Lockstep::Done);
      if (opens == Opens::SecondWhileWriting) writer.reset();
      if (!are_own_runs(stored<int>(scratch.path()), value++)) ++losses;
    }
    MPI_Allreduce(MPI_IN_PLACE, &losses, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return losses;
  }

 private:
  static constexpr int no_call = 0;
  /// The first round, in which the file is still empty, holds a rewriter just after its read.
  static constexpr std::array held_calls{2, 1, 2, 3, 4, no_call, no_call};
  /// A rank that does not come this soon is taken to be waiting for a lock.
  static constexpr std::chrono::milliseconds patience{2};
  static constexpr std::chrono::milliseconds time_to_open{3};

  void start(int held_call) {
    if (held_call == no_call) {
      steps_.meet(Lockstep::Writing);
      std::this_thread::sleep_for(std::chrono::microseconds(random_.between(0, 300)));
    } else if (!is_first_) {
      steps_.await(Lockstep::Writing);
      steps_.reach(Lockstep::Writing);
    }
  }

  std::function<void(FileCall)> hold_before(int held_call, Opens opens) {
    const auto wait = opens == Opens::SecondWhileWriting ? patience + time_to_open : patience;
    calls_ = 0;
    return [this, held_call, wait](FileCall) {
      if (++calls_ != held_call) return;
      steps_.meet(Lockstep::Writing);
      steps_.await(Lockstep::Paused, Lockstep::Clock::now() + wait);
    };
  }

  std::function<void(FileCall)> hold_after_reading() {
    has_read_ = was_held_ = false;
    return [this](FileCall call) {
      if (call == FileCall::Read) has_read_ = true;
      if (call != FileCall::Write || !has_read_ || was_held_.exchange(true)) return;
      steps_.reach(Lockstep::Paused);
      steps_.await(Lockstep::Paused, Lockstep::Clock::now() + patience);
    };
  }

  static bool are_own_runs(const Ints& contents, int value) {
    if (contents.size() != 2 * at(RaceWriter::ints)) return false;
    for (int64_t run = world_rank(); run < int64_t{2} * RaceWriter::runs; run += 2) {
      const auto ints = std::span(contents).subspan(at(run * RaceWriter::run_ints), RaceWriter::run_ints);
      if (std::ranges::count(ints, value) != RaceWriter::run_ints) return false;
    }
    return true;
  }

  bool is_first_ = world_rank() == 0;
  Lockstep steps_;
  Random random_{(2 * seeds(1)[0]) + world_rank()};
  std::atomic<int> calls_ = 0;
  std::atomic<bool> has_read_ = false;
  std::atomic<bool> was_held_ = false;
};

void check_race(Race& race, Kind first, Kind second, Opens opens) {
  INFO(first << ", then " << second << (opens == Opens::SecondWhileWriting ? ", which opens late" : ""));
  CHECK(race.rounds_with_losses(first, second, opens) == 0);
}

// ROMIO's drop-in rewrites in both kinds of call, and OMPIO's in the collective one.
constexpr std::array writers_with_gaps{
    Kind{Library::File, Calls::Strided}, Kind{Library::ExactDropIn, Calls::Strided},
    Kind{Library::DropIn, Calls::Strided}, Kind{Library::DropIn, Calls::Collective}};
constexpr std::array contiguous_writers{Kind{Library::File, Calls::Contiguous},
                                        Kind{Library::DropIn, Calls::Contiguous}};

TEST_CASE("the sweep catches a rewriter that takes no lock", "[race]") {
  const Opens opens = GENERATE(Opens::Two, Opens::SecondWhileWriting);
  Race race;
  // On a busy machine, one sweep may miss.
  const auto loses = [&](Kind first, Kind second) {
    return std::ranges::any_of(counting(20),
                               [&](int) { return race.rounds_with_losses(first, second, opens) > 0; });
  };
  const Kind lockless{Library::Lockless, Calls::Strided};
  for (const Kind kind : contiguous_writers) {
    CHECK(loses(lockless, kind));
    CHECK(loses(kind, lockless));
  }
}

TEST_CASE("two ranks of one open lose nothing", "[race]") {
  const Library library =
      GENERATE(Library::File, Library::ExclusiveFile, Library::ExactDropIn, Library::DropIn);
  std::vector manners{Calls::Strided, Calls::Contiguous};
  // The ranks have the same hints, so only the size of its calls can keep one from rewriting.
  if (library == Library::DropIn) manners.insert(manners.end(), {Calls::TwoRunsEach, Calls::Collective});
  Race race;
  for (const Calls first : manners) {
    for (const Calls second : manners) {
      const bool is_one_call = first == Calls::Collective && second == Calls::Collective;
      if (!is_one_call) check_race(race, {library, first}, {library, second}, Opens::One);
    }
  }
}

TEST_CASE("two opens lose nothing", "[race]") {
  const Opens opens = GENERATE(Opens::Two, Opens::SecondWhileWriting);
  std::vector kinds(writers_with_gaps.begin(), writers_with_gaps.end());
  kinds.insert(kinds.end(), contiguous_writers.begin(), contiguous_writers.end());
  Race race;
  for (const Kind first : kinds) {
    for (const Kind second : kinds) check_race(race, first, second, opens);
  }
}

TEST_CASE("a write with gaps and ROMIO's sieving lose nothing", "[race][romio]") {
  const Opens opens = GENERATE(Opens::Two, Opens::SecondWhileWriting);
  const Kind sieving{Library::Host, Calls::Strided};
  Race race;
  for (const Kind kind : writers_with_gaps) {
    check_race(race, sieving, kind, opens);
    check_race(race, kind, sieving, opens);
  }
}

TEST_CASE("a writer with many other files open loses nothing", "[race]") {
  const ScratchFile scratch;
  std::deque<HostFile> crowd;
  for (int i = 0; i < (world_rank() == 0 ? 64 : 0); ++i)
    crowd.emplace_back(scratch.path(), MPI_MODE_RDONLY, MPI_COMM_SELF);
  Race race;
  check_race(race, {Library::DropIn, Calls::Strided}, {Library::DropIn, Calls::Strided}, Opens::Two);
}

}  // namespace
}  // namespace typeflat::test
