// Plays seeded programs, and writes what each rank sees to a file of its own in the working directory.
// usage: differential_player host|drop-in SEEDS [KIND]
#include <iostream>

#include "drop_in.hpp"
#include "host_types.hpp"
#include "programs.hpp"

namespace typeflat::test {
namespace {

struct Kind {
  std::string_view name;
  void (*play)(Transcript&, int64_t);
  int64_t share;
};

void play_all(int64_t count, std::string_view only) {
  Transcript transcript(text_of("rank", world_rank()), !has_drop_in());
  for (const Kind& kind : {Kind{"files", play_file_program, 1}, Kind{"mistakes", play_mistake, 2},
                           Kind{"packs", play_pack_program, world_size() == 1 ? 4 : 0}}) {
    if (!only.empty() && only != kind.name) continue;
    for (const int64_t seed : seeds(count * kind.share)) {
      transcript.begin(kind.name, seed);
      kind.play(transcript, seed);
    }
  }
}

}  // namespace
}  // namespace typeflat::test

int main(int argc, char** argv) {
  if (argc < 3 || (std::string_view(argv[1]) == "drop-in") != typeflat::test::has_drop_in()) {
    std::cerr << "The drop-in must be loaded if, and only if, the first argument is drop-in.\n";
    return 2;
  }
  MPI_Init(&argc, &argv);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  typeflat::test::play_all(std::stoll(argv[2]), argc > 3 ? argv[3] : "");
  MPI_Finalize();
  return 0;
}
