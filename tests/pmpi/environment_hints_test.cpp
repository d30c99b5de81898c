#include <filesystem>

#include "file_calls.hpp"

namespace typeflat::test {
namespace {

/// Sets TYPEFLAT_HINTS for its scope.
struct EnvironmentHints {
  explicit EnvironmentHints(const std::string& text) { setenv("TYPEFLAT_HINTS", text.c_str(), 1); }
  EnvironmentHints(const EnvironmentHints&) = delete;
  EnvironmentHints& operator=(const EnvironmentHints&) = delete;
  ~EnvironmentHints() { unsetenv("TYPEFLAT_HINTS"); }
};

/// Only typeflat gives a value to its own hints without being asked.
bool is_served(MPI_File file) { return !hint_of(file, "typeflat_map").empty(); }

TEST_CASE("MPI: hints from the environment go to the files whose names match", "[hints]") {
  const ScratchFile scratch;
  const std::string folder = std::filesystem::path(scratch.path()).parent_path();
  const auto [rules, expected] = GENERATE_COPY(table<std::string, std::string>({
      {"typeflat_exchange=enable", "enable"},
      {"\n  TYPEFLAT_Exchange = Enable ;;\r\n\n", "enable"},
      {"cb_nodes=1 typeflat_exchange=enable", "enable"},
      {"cb_config_list=*:1,typeflat_exchange=enable", "enable"},
      {"typeflat-* : typeflat_exchange=enable", "enable"},
      {"*.h5: typeflat_exchange=enable", "automatic"},
      {"TYPEFLAT-*: typeflat_exchange=enable", "automatic"},
      {folder + "/: typeflat_exchange=enable", "enable"},
      {folder + "/./*-*: typeflat_exchange=enable", "enable"},
      {"/elsewhere/*: typeflat_exchange=enable", "automatic"},
      {"typeflat_exchange=enable; typeflat-*-[0-9]*: typeflat_exchange=disable", "disable"},
      {"typeflat_exchange=enable\n*.h5: typeflat_exchange=disable", "enable"},
      {"typeflat_exchange=enable; typeflat_exchange=maybe; cb_nodes; =; typeflat_maps=1", "enable"},
      {"cb_nodes=1, *.h5: typeflat_exchange=enable", "automatic"},
  }));
  CAPTURE(rules);
  const EnvironmentHints hints(rules);
  CHECK(hint_of(HostFile(scratch.path(), MPI_MODE_RDWR), "typeflat_exchange") == expected);
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  CHECK(take_hint(file.get_info(), "typeflat_exchange") == expected);
  file.close();
}

TEST_CASE("MPI: the environment overrules a program, except where that forbids rewriting", "[hints]") {
  const ScratchFile scratch;
  const EnvironmentHints hints("typeflat_exchange=enable, typeflat_exclusive=enable");
  const Info own{
      {"typeflat_exchange", "disable"}, {"typeflat_exclusive", "disable"}, {"typeflat_map", "disable"}};
  const bool is_given_later = GENERATE(false, true);
  const HostFile file(scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD,
                      is_given_later ? MPI_INFO_NULL : own.get());
  if (is_given_later) {
    CHECK(hint_of(file, "typeflat_exclusive") == "enable");
    CHECK(MPI_File_set_info(file, own.get()) == MPI_SUCCESS);
  }
  CHECK(hint_of(file, "typeflat_exchange") == "enable");
  CHECK(hint_of(file, "typeflat_exclusive") == "disable");
  CHECK(hint_of(file, "typeflat_map") == "disable");
}

TEST_CASE("MPI: a file that any rank leaves to the host is the host's on all", "[hints]") {
  const ScratchFile scratch;
  const std::string path = scratch.path() + ".new";
  const int leaver = GENERATE(0, 1);
  const bool is_in_environment = GENERATE(false, true);
  const bool leaves = world_rank() == leaver;
  const EnvironmentHints hints(std::string("cb_buffer_size=65536;") +
                               (leaves && is_in_environment ? "*.new: typeflat_drop_in=disable" : ""));
  const Info own{{"typeflat_drop_in", leaves && !is_in_environment ? "Disable" : "enable"}};
  const int mode = MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE;
  const HostFile file(path, mode, MPI_COMM_WORLD, own.get());
  CHECK_FALSE(is_served(file));
  CHECK(hint_of(file, "cb_buffer_size") == "65536");
  CHECK(MPI_File_write_at_all(file, MPI_Offset{4} * world_rank(), &leaver, 1, MPI_INT, MPI_STATUS_IGNORE) ==
        MPI_SUCCESS);
  CHECK(is_served(HostFile(scratch.path(), MPI_MODE_RDWR)));
}

}  // namespace
}  // namespace typeflat::test
