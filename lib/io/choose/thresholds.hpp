#pragma once

#include <array>
#include <chrono>

#include "check.hpp"

// Every number on which a choice in file I/O rests.
namespace typeflat::detail {

/// A file system's costs, in nanoseconds. Pairs are for a read and a write.
struct StorageModel {
  std::array<double, 2> call;
  std::array<double, 2> byte;
  double lock;    ///< Taking, releasing or looking for one.
  double settle;  ///< Waiting for writes to reach the server.
  int64_t window;
  /// About how much data an aggregator takes in one round.
  int64_t round;
  /// A gap of twice this is never read, written or allocated.
  int64_t large_gap;
  /// The least that is worth an aggregator of its own.
  int64_t least_domain;
  /// Whether a read may turn out to wait for a local disk.
  bool has_disk = false;
};

/// The costs of messages, in nanoseconds.
struct NetworkModel {
  double message;
  double byte;  ///< With the copying on both sides.
};

namespace thresholds {

inline constexpr int64_t kibi = 1024;
inline constexpr int64_t mebi = kibi * kibi;

/// A page cache. Smaller writes would leave a new file in small folios, which are slower ever after.
inline constexpr StorageModel local_storage{.call = {800, 3500},
                                            .byte = {0.05, 0.1},
                                            .lock = 300,
                                            .settle = 0,
                                            .window = mebi,
                                            .round = mebi,
                                            .large_gap = 32 * kibi,
                                            .least_domain = 64 * kibi,
                                            .has_disk = true};
/// tmpfs, whose calls are cheaper, and whose small pages make bytes dearer.
inline constexpr StorageModel memory_storage = [] {
  StorageModel model = local_storage;
  model.call = {600, 1800};
  model.byte = {0.12, 0.15};
  model.has_disk = false;
  return model;
}();
/// A server. Its window is a few of the usual stripes.
inline constexpr StorageModel remote_storage{.call = {100e3, 100e3},
                                             .byte = {1.5, 2},
                                             .lock = 100e3,
                                             .settle = 100e3,
                                             .window = 4 * mebi,
                                             .round = 2 * mebi,
                                             .large_gap = 64 * kibi,
                                             .least_domain = 256 * kibi};

inline constexpr NetworkModel within_node{.message = 500, .byte = 0.1};
inline constexpr NetworkModel between_nodes{.message = 15e3, .byte = 0.6};

/// Nanoseconds for an exact write through a mapping: for the mapping, each page that it touches, and each
/// run.
inline constexpr double mapping_cost = 4000;
inline constexpr double mapped_page_cost = 14000;
inline constexpr double mapped_run_cost = 35;
inline constexpr int64_t page_size = 4 * kibi;

/// Before at least this span is rewritten, the file system is asked whether it is a hole.
inline constexpr int64_t least_asked_hole = 64 * kibi;

/// Before at least this much without gaps is written, ext4 is asked to allocate it, which it does faster at
/// once.
inline constexpr int64_t least_reserved = 128 * kibi;

/// Off a local file system, where one rank seldom fills a node's link. Smaller nodes keep ranks as couriers.
inline constexpr int aggregators_per_node = 4;
inline constexpr int couriers_per_node = 2;
/// Beside couriers, and with longer rounds, only these fit in `node_budget`.
inline constexpr int aggregators_among_nodes = 3;
/// On a local one, so that their buffers fit in `node_budget`.
inline constexpr int local_aggregators_per_node = 16;
/// Nanoseconds a byte for a read in which the ranks of a node take their bytes from each other's windows.
inline constexpr double shared_window_byte = 0.01;
/// The reductions' worth of waiting with which a two-phase call is planned and ended.
inline constexpr int steps_of_two_phase = 6;
/// Direct calls run side by side, which the costs leave out. An exchange must promise this part of their
/// time.
inline constexpr double most_of_direct = 0.9;
/// The most data that one rank collects by itself, without a plan.
inline constexpr int64_t most_gathered = 256 * kibi;
/// It takes a message from each rank in turn, where an exchange takes one from each node.
inline constexpr int most_ranks_gathered = 512;
/// Beyond this many requests for each byte, an aggregator would only pass on the same data again.
inline constexpr int64_t most_copies_exchanged = 2;

/// A round spans at most this, or one window.
inline constexpr int64_t largest_round = 2 * mebi;
/// The buffers of one call, without `cb_buffer_size`. With it, they have twice that, and a round grows to a
/// part.
inline constexpr int64_t budget = 12 * mebi;
inline constexpr int64_t rounds_in_buffer = 4;
/// With more than two nodes a round is at least this, and grows until each node's message is as wanted, or
/// the aggregators' buffers on a node reach their budget.
inline constexpr int64_t round_among_nodes = 4 * mebi;
inline constexpr int64_t wanted_message = 256 * kibi;
/// Couriers and every rank's tables bring this to under 64 MiB, with 128 ranks on each of 1,024 nodes.
inline constexpr int64_t node_budget = 40 * mebi;
inline constexpr int64_t largest_message = 2 * mebi;
/// Stripes that are smaller than this allows are not dealt out to lanes.
inline constexpr int64_t most_stripes_in_round = 4096;
/// A request with more entries is cut up, so that each aggregator learns only of its own part.
inline constexpr int64_t most_entries_told_whole = 64;
/// What a courier has its node copy at once, besides `largest_message`.
inline constexpr int64_t items_in_batch = 4096;
inline constexpr int64_t messages_in_batch = 256;
/// One batch travels while the next is copied.
inline constexpr int64_t batches_of_courier = 2;
/// Between scattered memory and a scattered place in shared memory. It stays in a core's first cache.
inline constexpr int64_t client_staging = 16 * kibi;
/// One rank's request rewrites old data this much at a time, or a stripe. That stays in a core's cache, and
/// lets a link carry one part's write while it fetches the next.
inline constexpr int64_t part_rewritten = 512 * kibi;
inline constexpr int64_t largest_window = 1024 * mebi;
/// What a transpose may stage, so that it uses whole cache lines, and the most columns that it takes at once.
inline constexpr int64_t most_staged = 4 * mebi;
inline constexpr int64_t most_columns_staged = 32;

/// Runs that are further apart than this are merged as lists, and closer ones by marking their bytes.
inline constexpr int64_t least_stride_listed = 512;
inline constexpr int64_t bytes_marked_at_once = 64 * kibi;

/// Reads that take this many times their usual time, and this much more, came from a disk. The next runs are
/// then asked for ahead.
inline constexpr double cold_slowness = 4;
inline constexpr std::chrono::microseconds cold_read{25};
inline constexpr int64_t runs_read_ahead = 1024;
inline constexpr int64_t bytes_read_ahead = 8 * mebi;
/// A disk streams past runs that are closer than this sooner than it takes a request for each.
inline constexpr int64_t widest_cold_sieve = 32 * kibi;

/// What each rank may hold for writes in the background. The drop-in keeps to `budget`.
inline constexpr int64_t behind_budget = 64 * mebi;
/// Writing begins after this much is copied, since the worker may share the caller's core.
inline constexpr int64_t largest_copy_behind = 8 * mebi;
inline constexpr int64_t most_rounds_behind = 64;
/// An aggregator that waits for its worker looks for orders this often.
inline constexpr std::chrono::nanoseconds longest_pause_in_exchange = std::chrono::microseconds(200);
/// Off a local file system, an idle rank of an exchange sleeps for one in this many parts of its wait so far.
inline constexpr int parts_of_wait_dozed = 8;
/// Calls that are held back to be merged take at most one in this many parts of the budget.
inline constexpr int64_t parts_of_budget_held = 4;
/// About what it takes to remember one of them.
inline constexpr int64_t record_of_held_call = 2 * kibi;
/// Each collective write in the background is compared with the earlier ones, of which there are at most
/// these.
inline constexpr int64_t most_promises = 256;
/// Less than this from each rank, or shorter runs with gaps, are worth merging with what may follow.
inline constexpr int64_t least_unmerged = 256 * kibi;
/// A merged request must have at most this part of the runs.
inline constexpr double most_runs_merged = 0.75;
/// Nanoseconds: a quicker access to a page cache is not worth waking a thread.
inline constexpr double least_in_background = 500e3;
/// A nonblocking collective is done alone and at once if that costs at most this many contiguous accesses.
inline constexpr double most_overhead_alone = 2;
/// Held writes go alone, once no more come, if that costs at most this many.
inline constexpr double most_overhead_behind = 4;
/// A rank waits for the others to join in such a call for as long as it would take alone, or at least this.
inline constexpr std::chrono::milliseconds least_local_patience{2};
inline constexpr std::chrono::milliseconds least_remote_patience{100};
/// Work in the background begins once no further call has come for this long.
inline constexpr std::chrono::milliseconds linger{2};
inline constexpr std::chrono::milliseconds linger_while_held{20};
/// Between two looks at what other ranks do in the background.
inline constexpr std::chrono::milliseconds longest_pause{1};
/// For the reductions of files that were never closed.
inline constexpr std::chrono::seconds longest_wait_at_finalize{2};

/// Where others may want to rewrite, a writer announces itself only after this many writes without a gap.
inline constexpr int streak_to_announce = 4;
/// The writes that take a lock each, after their writer found a rewriter at work.
inline constexpr int writes_after_giving_way = 32;
/// A rewriter waits for announced writers for this part of the time that it would save, and this long at
/// most.
inline constexpr double part_of_saving_waited = 0.25;
inline constexpr std::chrono::seconds longest_wait_for_writers{1};
/// An announcement is withdrawn once its handle has not written for this long, or at most twice that.
inline constexpr std::chrono::milliseconds idle_before_withdrawal{250};
/// How long a lock that the program may be keeping is waited for, once for each open file.
inline constexpr std::chrono::milliseconds wait_for_program{500};
inline constexpr std::chrono::microseconds first_pause{20};
/// The search for a shared pointer that is kept in locks passes this many ranks' marks one by one.
inline constexpr int marks_passed_singly = 4;

}  // namespace thresholds
}  // namespace typeflat::detail
