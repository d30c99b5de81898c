#include "dying_server.hpp"

namespace typeflat::test {
namespace {

/// A file that notes whether any call on it has failed.
class DoomedFile {
 public:
  explicit DoomedFile(int64_t run) : file_(MPI_COMM_WORLD, scratch_.path(), MPI_MODE_WRONLY) {
    const Layout type = Layout::of<int>();
    file_.set_view(4 * run * world_rank(), type, resized(contiguous(run, type), 0, 4 * run * world_size()));
  }

  bool write(bool is_collective, int count) {
    const Ints values(at(count), 1);
    attempt([&] {
      is_collective ? file_.write_all(values.data(), count, MPI_INT)
                    : file_.write(values.data(), count, MPI_INT);
    });
    return !has_failed_;
  }
  bool has_failed_by_close() {
    attempt([&] { file_.close(); });
    return has_failed_;
  }

 private:
  void attempt(const std::function<void()>& action) {
    try {
      action();
    } catch (const Error&) {
      has_failed_ = true;
    }
  }

  ScratchFile scratch_;
  File file_;
  bool has_failed_ = false;
};

TEST_CASE("bytes that a dead server never got are an error by close", "[.server]") {
  constexpr int many = 1 << 18;
  DoomedFile streamed(1);
  // A client may take these without asking the server, and only closing can tell.
  DoomedFile gathered(1);
  DoomedFile independent(many);
  REQUIRE((gathered.write(true, 1) && independent.write(false, 1)));
  kill_server_during([&] { return streamed.write(true, many); });
  streamed.write(true, many);
  gathered.write(true, 1);
  independent.write(false, 1);
  CHECK(streamed.has_failed_by_close());
  CHECK(gathered.has_failed_by_close());
  CHECK(independent.has_failed_by_close());
}

}  // namespace
}  // namespace typeflat::test
