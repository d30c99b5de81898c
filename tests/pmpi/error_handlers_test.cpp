#include <set>

#include "drop_in.hpp"
#include "host_faults.hpp"
#include "host_file.hpp"

// Runs on the bare host and through the drop-in.
namespace typeflat::test {
namespace {

struct HandlerCall {
  int handler;
  MPI_File file;
  int error_class;
  bool operator==(const HandlerCall&) const = default;
};
using HandlerCalls = std::vector<HandlerCall>;

HandlerCalls handler_calls;

template <int Id>
void note_call(MPI_File* file, int* code, ...) {
  handler_calls.push_back({Id, *file, class_of(*code)});
}

template <int Id>
MPI_Errhandler new_handler() {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  REQUIRE(MPI_File_create_errhandler(note_call<Id>, &handler) == MPI_SUCCESS);
  return handler;
}

HandlerCalls take_calls() { return std::exchange(handler_calls, {}); }

bool has_handler(MPI_File file, MPI_Errhandler expected) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  REQUIRE(MPI_File_get_errhandler(file, &handler) == MPI_SUCCESS);
  const bool is_expected = handler == expected;
  REQUIRE(MPI_Errhandler_free(&handler) == MPI_SUCCESS);
  return is_expected;
}

/// Makes a mistake that every host reports, and returns the class.
int write_negative_count(MPI_File file) {
  const int value = 0;
  return class_of(MPI_File_write_at(file, 0, &value, -1, MPI_INT, MPI_STATUS_IGNORE));
}

/// A file that may inherit a handler. On a bare host that forgets to, it takes the file's reference.
struct Heir : HostFile {
  Heir(const std::string& path, MPI_Comm comm) : HostFile(path, MPI_MODE_RDWR, comm) {
    MPI_Errhandler reference = MPI_ERRHANDLER_NULL;
    if (host_overreleases_inherited_handler() && !has_drop_in()) MPI_File_get_errhandler(*this, &reference);
  }
};

/// The handler of MPI_FILE_NULL, for one scope.
struct DefaultHandler {
  explicit DefaultHandler(MPI_Errhandler handler) {
    REQUIRE(MPI_File_set_errhandler(MPI_FILE_NULL, handler) == MPI_SUCCESS);
  }
  DefaultHandler(const DefaultHandler&) = delete;
  DefaultHandler& operator=(const DefaultHandler&) = delete;
  ~DefaultHandler() { MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN); }
};

TEST_CASE("a file returns its errors unless told otherwise, whatever its communicator does") {
  const ScratchFile scratch;
  const HostFile file(scratch.path(), MPI_MODE_RDWR);
  CHECK(has_handler(MPI_FILE_NULL, MPI_ERRORS_RETURN));
  CHECK(has_handler(file, MPI_ERRORS_RETURN));
  CHECK(write_negative_count(file) == MPI_ERR_COUNT);
}

TEST_CASE("a file inherits the handler that MPI_FILE_NULL has when it is opened") {
  if (host_swallows_handled_errors() && !has_drop_in()) return;
  const ScratchFile scratch;
  MPI_Errhandler handler = new_handler<1>();
  {
    const HostFile earlier(scratch.path(), MPI_MODE_RDWR);
    std::optional<DefaultHandler> inherited(handler);
    const Heir later(scratch.path(), MPI_COMM_WORLD);
    CHECK(has_handler(MPI_FILE_NULL, handler));
    CHECK(has_handler(earlier, MPI_ERRORS_RETURN));
    inherited.emplace(MPI_ERRORS_ARE_FATAL);
    const HostFile strict(scratch.path(), MPI_MODE_RDWR);
    inherited.reset();
    CHECK(has_handler(later, handler));
    CHECK(has_handler(strict, MPI_ERRORS_ARE_FATAL));
    CHECK(write_negative_count(earlier) == MPI_ERR_COUNT);
    CHECK(write_negative_count(later) == MPI_ERR_COUNT);
    CHECK(take_calls() == HandlerCalls{{1, later, MPI_ERR_COUNT}});
  }
  MPI_Errhandler_free(&handler);
}

TEST_CASE("opening and deleting report to the handler of MPI_FILE_NULL, once") {
  if (host_swallows_handled_errors()) return;
  const ScratchFile scratch;
  const std::string missing = scratch.path() + ".missing";
  MPI_Errhandler handler = new_handler<1>();
  const DefaultHandler inherited(handler);
  MPI_Errhandler_free(&handler);
  MPI_File file = MPI_FILE_NULL;
  CHECK(class_of(MPI_File_open(MPI_COMM_WORLD, missing.c_str(), MPI_MODE_RDONLY, MPI_INFO_NULL, &file)) ==
        MPI_ERR_NO_SUCH_FILE);
  CHECK(file == MPI_FILE_NULL);
  CHECK(take_calls() == HandlerCalls{{1, MPI_FILE_NULL, MPI_ERR_NO_SUCH_FILE}});
  const int deleting = class_of(MPI_File_delete(missing.c_str(), MPI_INFO_NULL));
  CHECK(deleting != MPI_SUCCESS);
  CHECK(take_calls() == HandlerCalls{{1, MPI_FILE_NULL, deleting}});
}

TEST_CASE("each file calls its own handler, once, with the program's handle") {
  if (host_swallows_handled_errors() && !has_drop_in()) return;
  const ScratchFile scratch;
  const HostFile first(scratch.path(), MPI_MODE_RDWR);
  const HostFile second(scratch.path(), MPI_MODE_RDONLY);
  std::array handlers{new_handler<1>(), new_handler<2>()};
  REQUIRE(MPI_File_set_errhandler(first, handlers[0]) == MPI_SUCCESS);
  REQUIRE(MPI_File_set_errhandler(second, handlers[1]) == MPI_SUCCESS);
  CHECK(has_handler(first, handlers[0]));
  CHECK(has_handler(second, handlers[1]));
  CHECK(has_handler(MPI_FILE_NULL, MPI_ERRORS_RETURN));
  // The files keep them alive.
  for (MPI_Errhandler& handler : handlers) MPI_Errhandler_free(&handler);
  MPI_Errhandler unused = new_handler<3>();

  const int value = 0;
  CHECK(MPI_File_write_at(first, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
  CHECK(write_negative_count(first) == MPI_ERR_COUNT);
  CHECK(take_calls() == HandlerCalls{{1, first, MPI_ERR_COUNT}});
  const int refusal = class_of(MPI_File_write_at(second, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE));
  CHECK(refusal != MPI_SUCCESS);
  CHECK(take_calls() == HandlerCalls{{2, second, refusal}});
  CHECK(MPI_File_call_errhandler(second, MPI_ERR_QUOTA) == MPI_SUCCESS);
  CHECK(take_calls() == HandlerCalls{{2, second, MPI_ERR_QUOTA}});

  REQUIRE(MPI_File_set_errhandler(first, MPI_ERRORS_RETURN) == MPI_SUCCESS);
  CHECK(write_negative_count(first) == MPI_ERR_COUNT);
  MPI_File_call_errhandler(first, MPI_ERR_QUOTA);
  CHECK(take_calls().empty());
  MPI_Errhandler_free(&unused);
}

TEST_CASE("a handler may use the file that it is called for") {
  if (host_swallows_handled_errors() && !has_drop_in()) return;
  static MPI_Offset size;
  const ScratchFile scratch(Bytes(12));
  const HostFile file(scratch.path(), MPI_MODE_RDWR);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  struct Asker {
    static void ask(MPI_File* failed, int*, ...) { MPI_File_get_size(*failed, &size); }
  };
  MPI_File_create_errhandler(Asker::ask, &handler);
  MPI_File_set_errhandler(file, handler);
  MPI_Errhandler_free(&handler);
  CHECK(write_negative_count(file) == MPI_ERR_COUNT);
  CHECK(size == 12);
}

// The hosts reuse the Fortran number of a handler once it is destroyed, and no sooner.
TEST_CASE("files release the handlers that they have held") {
  if (host_swallows_handled_errors() && !has_drop_in()) return;
  const ScratchFile scratch({}, MPI_COMM_SELF);
  std::set<MPI_Fint> numbers;
  for (int round = 0; round < 60; ++round) {
    std::array handlers{new_handler<1>(), new_handler<2>(), new_handler<3>()};
    {
      const DefaultHandler inherited(handlers[0]);
      const Heir heir(scratch.path(), MPI_COMM_SELF);
      const Heir file(scratch.path(), MPI_COMM_SELF);
      for (MPI_Errhandler handler : handlers) {
        MPI_File_set_errhandler(file, handler);
        REQUIRE(has_handler(file, handler));
      }
    }
    for (MPI_Errhandler& handler : handlers) {
      numbers.insert(MPI_Errhandler_c2f(handler));
      MPI_Errhandler_free(&handler);
    }
  }
  CHECK(numbers.size() < 10);
}

TEST_CASE("files release a handler no more often than they have held it") {
  if (host_swallows_handled_errors() && !has_drop_in()) return;
  const ScratchFile scratch({}, MPI_COMM_SELF);
  MPI_Errhandler kept = new_handler<1>();
  for (int round = 0; round < 60; ++round) {
    {
      const DefaultHandler inherited(round % 2 == 0 ? kept : MPI_ERRORS_RETURN);
      const Heir file(scratch.path(), MPI_COMM_SELF);
      if (round % 4 != 0) MPI_File_set_errhandler(file, kept);
      REQUIRE(has_handler(file, kept));
      write_negative_count(file);
      REQUIRE(take_calls() == HandlerCalls{{1, file, MPI_ERR_COUNT}});
    }
    MPI_Errhandler other = new_handler<2>();
    REQUIRE(MPI_Errhandler_c2f(other) != MPI_Errhandler_c2f(kept));
    MPI_Errhandler_free(&other);
  }
  CHECK(MPI_Errhandler_free(&kept) == MPI_SUCCESS);
}

}  // namespace
}  // namespace typeflat::test
