#include "file_calls.hpp"
#include "file_watch.hpp"

namespace typeflat::test {
namespace {

struct Aggregation {
  int writers;
  int64_t largest_write;
};

constexpr int interleaved_ints = 1 << 19;

/// Has two ranks write the even and the odd ints of the file in one call.
Aggregation interleave(const HostFile& file, const ScratchFile& scratch) {
  HostTypes host;
  file.view(MPI_Offset{4} * world_rank(), spaced_ints(host, 2));
  Ints values = counting(interleaved_ints);
  for (int& value : values) value = (2 * value) + world_rank();
  const FileWatch watch(scratch.path());
  CHECK(MPI_File_write_all(file, values.data(), interleaved_ints, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
  CHECK(same(scratch.contents(), bytes_of(counting(2 * interleaved_ints))));
  int64_t largest = watch.writes.largest;
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  return {ranks_where(watch.writes.calls > 0), largest};
}

TEST_CASE("MPI: get_info gives the aggregators and the buffer that are used", "[hints]") {
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD,
                      Info{{"typeflat_exchange", "enable"}}.get());
  const auto [writers, largest_write] = interleave(file, scratch);
  CHECK(hint_of(file, "cb_nodes") == std::to_string(writers));
  const int64_t buffer = std::strtoll(hint_of(file, "cb_buffer_size").c_str(), nullptr, 10);
  const int64_t domain = int64_t{8} * interleaved_ints / std::max(writers, 1);
  CHECK(largest_write <= buffer);
  // The default buffer holds four windows.
  CHECK(largest_write > std::min(buffer / 4, domain) / 2);
}

TEST_CASE("MPI: a hint that differs between ranks is dropped alone", "[hints]") {
  const bool is_given_later = GENERATE(false, true);
  const ScratchFile scratch;
  const Info info{{"typeflat_map", world_rank() == 0 ? "disable" : "enable"},
                  {"typeflat_exchange", "enable"},
                  {"cb_nodes", "1"},
                  {"cb_buffer_size", "8192"}};
  const HostFile file(scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD,
                      is_given_later ? MPI_INFO_NULL : info.get());
  if (is_given_later) CHECK(MPI_File_set_info(file, info.get()) == MPI_SUCCESS);
  CHECK(hint_of(file, "typeflat_exchange") == "enable");
  CHECK(ranks_where(hint_of(file, "typeflat_map") == "disable") != 1);
  const auto [writers, largest_write] = interleave(file, scratch);
  CHECK(writers == 1);
  CHECK(largest_write == 8192);
}

TEST_CASE("MPI: more aggregators than an int can count are ignored", "[hints]") {
  const ScratchFile scratch;
  const Info info{{"cb_nodes", "4294967296"},
                  {"typeflat_exchange", "enable"},
                  {"typeflat_local", GENERATE("automatic", "disable")}};
  const HostFile file(scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD, info.get());
  const int writers = interleave(file, scratch).writers;
  CHECK(hint_of(file, "cb_nodes") == std::to_string(writers));
}

}  // namespace
}  // namespace typeflat::test
