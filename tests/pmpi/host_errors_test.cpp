#include <future>
#include <thread>

#include "file_calls.hpp"

// Errors have the host's classes, and go to the handlers that the host would call.
namespace typeflat::test {
namespace {

#ifdef OPEN_MPI
// For OMPIO. ROMIO lets it pass.
TEST_CASE("MPI: a negative displacement in a filetype has the host's error class", "[host_errors]") {
  HostTypes host;
  MPI_Datatype filetype = HostTypes::committed(
      host.make(MPI_Type_create_hindexed, 2, Ints{1, 1}, HostTypes::Addresses{-4, 0}, MPI_INT));
  const ScratchFile scratch;
  for (const Via via : {Via::BareHost, Via::DropIn}) {
    INFO((via == Via::DropIn ? "the drop-in" : "the host"));
    const FileVia file(via, scratch.path());
    CHECK(class_of(MPI_VIA(via, File_set_view)(file, 8, MPI_INT, filetype, "native", MPI_INFO_NULL)) ==
          MPI_ERR_IO);
  }
}
#endif

#if MPI_VERSION >= 4
TEST_CASE("MPI: an external32 packing error goes to the handler of MPI_COMM_SELF", "[host_errors]") {
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  // The buffer is larger than the call is told, since a host may not look.
  const auto pack_too_much = [](Via via) {
    Bytes packed(16);
    MPI_Aint position = 0;
    return class_of(MPI_VIA(via, Pack_external)("external32", counting(4).data(), 4, MPI_INT, packed.data(),
                                                8, &position));
  };
  const int hosts = pack_too_much(Via::BareHost);
  const int found = pack_too_much(Via::DropIn);
  CHECK((found == hosts || found == MPI_ERR_TRUNCATE));
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
#endif

bool opens_with_fatal_errors(MPI_Comm comm, const std::string& path) {
  MPI_File file = MPI_FILE_NULL;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_File_open(comm, path.c_str(), MPI_MODE_RDWR, Info{{"typeflat_local", "disable"}}.get(), &file);
  MPI_File_get_errhandler(file, &handler);
  const bool is_fatal = handler == MPI_ERRORS_ARE_FATAL;
  MPI_Errhandler_free(&handler);
  MPI_File_close(&file);
  return is_fatal;
}

TEST_CASE("MPI: files that two threads open all inherit the default handler", "[host_errors]") {
  const ScratchFile first;
  const ScratchFile second;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  std::atomic<int> exceptions = 0;
  {
    const std::jthread other([&](const std::stop_token& stop) {
      while (!stop.stop_requested())
        exceptions += opens_with_fatal_errors(MPI_COMM_SELF, first.path()) ? 0 : 1;
    });
    // Waking interrupts the other thread anywhere, even on one core.
    for (int i = 0; i < 300; ++i) {
      std::this_thread::sleep_for(std::chrono::microseconds(i));
      exceptions += opens_with_fatal_errors(MPI_COMM_WORLD, second.path()) ? 0 : 1;
    }
  }
  CHECK(exceptions == 0);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
}

}  // namespace
}  // namespace typeflat::test
