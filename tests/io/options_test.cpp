#include "catch.hpp"
#include "host_types.hpp"

namespace typeflat::test {
namespace {

std::string hint_in(MPI_Info info, const char* key) {
  std::array<char, MPI_MAX_INFO_VAL + 1> value{};
  int found = 0;
  MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value.data(), &found);
  return value.data();
}

TEST_CASE("each option gives its hint and no other") {
  using Row = std::tuple<FileOptions, const char*, const char*>;
  const std::vector<Row> rows{{{.cb_nodes = 3}, "cb_nodes", "3"},
                              {{.cb_buffer_size = int64_t{1} << 32}, "cb_buffer_size", "4294967296"},
                              {{.striping_unit = 4096}, "striping_unit", "4096"},
                              {{.striping_factor = 8}, "striping_factor", "8"},
                              {{.exclusive = true}, "typeflat_exclusive", "enable"},
                              {{.exchange = false}, "typeflat_exchange", "disable"},
                              {{.map = false}, "typeflat_map", "disable"},
                              {{.local = true}, "typeflat_local", "enable"},
                              {{.coherent = true}, "typeflat_coherent", "enable"},
                              {{.ranks_per_node = 2}, "typeflat_ranks_per_node", "2"}};
  for (const auto& [options, key, value] : rows) {
    const FileOptions::Info info = options.info();
    int keys = 0;
    MPI_Info_get_nkeys(info.get(), &keys);
    CHECK(keys == 1);
    CHECK(hint_in(info.get(), key) == value);
  }
}

TEST_CASE("options reach the file") {
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, {.cb_buffer_size = 65536, .exclusive = true});
  MPI_Info info = file.get_info();
  CHECK(hint_in(info, "cb_buffer_size") == "65536");
  CHECK(hint_in(info, "typeflat_exclusive") == "enable");
  MPI_Info_free(&info);
  CHECK_THROWS_AS(file.set_info(FileOptions{.cb_nodes = -1}.info().get()), Error);
}

}  // namespace
}  // namespace typeflat::test
