#include "catch.hpp"
#include "host_types.hpp"
#include "info.hpp"
#include "recorder.hpp"

// Which calls a whole job makes on its file.
namespace typeflat::test {
namespace {

TEST_CASE("a job without gaps takes no lock for each write", "[file_calls]") {
  const Quirks quirks = GENERATE(like_file, like_romio);
  const FileSystem file_system = GENERATE(local_disk, coherent_server, caching_server);
  const Scope scope = GENERATE(Scope::Alone, Scope::Together);
  const int64_t size = GENERATE(64, 256 * kibi);
  const ScratchFile scratch;
  Recorder recorder{file_system};
  OpenFile file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, MPI_INFO_NULL, quirks, recorder.wrap());
  Bytes data(at(size));
  for (int i = 0; i < 200; ++i)
    move_bytes(file, Write, scope, size * ((i % 4 * world_size()) + world_rank()), data);
  file.close();
  // A few, and a few more after each stall in which the rank seemed idle.
  CHECK(recorder.count(FileCall::Locking) + recorder.count(FileCall::Unlocking) +
            recorder.count(FileCall::LockQuery) <
        20);
}

TEST_CASE("large gaps are neither read nor written", "[file_calls]") {
  const Flow flow = GENERATE(Write, Read);
  const Info info{{"typeflat_exchange", GENERATE("disable", "enable", "automatic")},
                  {"cb_buffer_size", std::to_string(64 * mebi)}};
  Recorder recorder{GENERATE(local_disk, coherent_server)};
  constexpr int64_t clusters = 6;
  constexpr int64_t runs = 100;
  constexpr int64_t distance = 700 * kibi;
  const int64_t stride = int64_t{8} * (world_size() + 1);
  const ScratchFile scratch;
  OpenFile file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, info.get(), like_romio, recorder.wrap());
  file.set_size(clusters * distance);
  const Layout byte(Basic::Byte);
  file.set_view(int64_t{8} * world_rank(), byte, resized(vector(runs, 8, stride, byte), 0, distance),
                "native", MPI_INFO_NULL);
  Bytes data(clusters * runs * 8);
  CHECK(move_bytes(file, flow, Scope::Together, 0, data).bytes == std::ssize(data));
  const auto touches_gap = [&](const FileCall& call) {
    return call.kind <= FileCall::Writing &&
           (call.range.lower % distance) + call.range.size() > runs * stride;
  };
  CHECK(std::ranges::none_of(recorder.calls, touches_gap));
  // The small gaps are sieved, so that this is not the work of one call a run.
  CHECK(sum_over_ranks(recorder.count(flow == Write ? FileCall::Writing : FileCall::Reading)) < runs);
}

/// Writes short runs with gaps. Returns whether any rank stored to a gap.
bool rewrites(const Quirks& quirks, int mode, const char* exclusive, Recorder recorder,
              const char* exchange) {
  const int64_t used = int64_t{8} * world_size();
  const int64_t stride = used + 8;
  const ScratchFile scratch;
  const Info info{{"typeflat_exchange", exchange}, {"typeflat_exclusive", exclusive}};
  OpenFile file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR | mode, info.get(), quirks, recorder.wrap());
  set_strided_view(file, 8, stride);
  Bytes data(2000);
  move_bytes(file, Write, Scope::Together, 0, data);
  return sum_over_ranks(std::ranges::count_if(recorder.calls, [&](const FileCall& call) {
           return call.kind == FileCall::Writing && (call.range.lower % stride) + call.range.size() > used;
         })) > 0;
}

TEST_CASE("gaps are rewritten only with leave, and under locks that reach every client", "[file_calls]") {
  const char* const exchange = GENERATE("disable", "enable", "automatic");
  CAPTURE(exchange);
  for (const FileSystem& file_system : {local_disk, coherent_server}) {
    CHECK_FALSE(rewrites(like_file, 0, "automatic", {file_system}, exchange));
    CHECK_FALSE(rewrites(like_romio, MPI_MODE_UNIQUE_OPEN, "disable", {file_system}, exchange));
    CHECK_FALSE(
        rewrites(like_romio, 0, "automatic", {.file_system = file_system, .has_locks = false}, exchange));
    CHECK(rewrites(like_romio, 0, "automatic", {file_system}, exchange));
    CHECK(rewrites(like_file, MPI_MODE_UNIQUE_OPEN, "automatic", {file_system}, exchange));
  }
  CHECK_FALSE(rewrites(like_romio, 0, "automatic", {caching_server}, exchange));
}

TEST_CASE("sync flushes, and close does not", "[file_calls]") {
  const Quirks quirks = GENERATE(like_file, like_romio);
  Recorder recorder{GENERATE(local_disk, coherent_server, caching_server)};
  const Info info{{"typeflat_exchange", GENERATE("disable", "enable", "automatic")}};
  const ScratchFile scratch;
  OpenFile file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, info.get(), quirks, recorder.wrap());
  set_strided_view(file, 8, int64_t{8} * (world_size() + 1));
  Bytes data(2000);
  move_bytes(file, Write, Scope::Together, 0, data);
  CHECK(recorder.count(FileCall::Sync) == 0);
  file.sync();
  const int64_t flushes = recorder.count(FileCall::Sync);
  if (recorder.count(FileCall::Writing) > 0) CHECK(flushes == 1);
  move_bytes(file, Write, Scope::Together, 0, data);
  file.close();
  CHECK(recorder.count(FileCall::Sync) == flushes);
  CHECK(recorder.count(FileCall::Close) == 1);
}

}  // namespace
}  // namespace typeflat::test
