// Heat on a periodic 3-d grid, with particles that soak it up. All ranks run and write a checkpoint, one
// rank fewer restarts from it, and the result must equal that of an uninterrupted run. Use 2 to 4 ranks.
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include <typeflat/typeflat.hpp>

namespace {

using std::int64_t;
using typeflat::Layout;

const typeflat::Shape global{14, 11, 9};
const Layout real = Layout::of<double>();

struct Particle {
  std::int16_t id = 0;  // Padding follows.
  int64_t cell = 0;     // Its offset in the global array.
  int64_t local = 0;    // Its offset in this rank's array: not stored.
  double heat = 0;
  bool operator==(const Particle&) const = default;
};

const Layout particle = typeflat::members(&Particle::id, &Particle::cell, &Particle::heat);

struct Simulation {
  MPI_Comm comm;
  typeflat::Decomposition part = typeflat::decompose(comm, global, /*ghosts*/ {1, 1, 1});
  Layout in_memory = part.interior().layout(real);
  Layout in_file = part.owned().layout(real);
  typeflat::Exchange halo = typeflat::halo_exchange(comm, part, real, /*periodic*/ true);
  std::vector<double> cells =
      std::vector<double>(static_cast<std::size_t>(part.local_shape().element_count()));
  std::vector<Particle> particles{};

  // The offset in `cells` of a cell of the global array, or -1 if another rank owns it.
  int64_t local_offset(int64_t cell) const {
    const auto local = part.to_local(global.coordinates_of(cell));
    return local ? part.local_shape().offset_of(*local) : -1;
  }

  void keep_own_particles() {
    for (Particle& p : particles) p.local = local_offset(p.cell);
    std::erase_if(particles, [](const Particle& p) { return p.local < 0; });
    std::ranges::sort(particles, {}, &Particle::id);
  }

  void start() {
    double* const u = cells.data();
    for (int64_t cell = 0; cell < global.element_count(); ++cell)
      if (const int64_t i = local_offset(cell); i >= 0) u[i] = static_cast<double>(cell % 17);
    for (std::int16_t id = 0; id < 37; ++id) particles.push_back({.id = id, .cell = int64_t{id} * id});
    keep_own_particles();
  }

  void advance(int steps) {
    const typeflat::Coordinates n = part.block().count;
    const int64_t sx = part.local_shape().strides()[0];
    const int64_t sy = part.local_shape().strides()[1];
    for (int step = 0; step < steps; ++step) {
      halo.run(cells.data());
      std::vector<double> next(cells.size());
      const double* const u = cells.data();
      double* const v = next.data();
      for (int64_t x = 1; x <= n[0]; ++x)
        for (int64_t y = 1; y <= n[1]; ++y)
          for (int64_t z = 1, i = (x * sx) + (y * sy) + 1; z <= n[2]; ++z, ++i)
            v[i] = (u[i] + u[i - sx] + u[i + sx] + u[i - sy] + u[i + sy] + u[i - 1] + u[i + 1]) / 7;
      for (Particle& p : particles) p.heat += v[p.local] /= 2;
      cells.swap(next);
    }
  }

  // The file holds the field, and then each rank's particles, without padding. The field is written while the
  // simulation goes on, and is there once the file is closed.
  [[nodiscard]] typeflat::File save(const char* path) const {
    typeflat::File file(comm, path, MPI_MODE_CREATE | MPI_MODE_WRONLY);
    file.set_size(0);  // Opening does not truncate.
    file.set_view(in_file.extent(), MPI_BYTE, MPI_BYTE);
    file.write_ordered(particles.data(), std::ssize(particles), particle);
    file.write_behind({{cells.data(), 1, in_memory, in_file}});
    return file;
  }

  // Every rank reads all particles. With many, each would read a share and send them to their owners.
  void load(const char* path) {
    typeflat::File file(comm, path, MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
    file.set_view(0, real, in_file);
    if (file.read_all(cells.data(), 1, in_memory) != in_memory.size())
      throw std::runtime_error("the file is too short");
    particles.resize(static_cast<std::size_t>((file.get_size() - in_file.extent()) / particle.size()));
    file.set_view(in_file.extent(), MPI_BYTE, MPI_BYTE);
    file.read_all(particles.data(), std::ssize(particles), particle);
    file.close();
    keep_own_particles();
  }
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Simulation first{MPI_COMM_WORLD};
  first.start();
  first.advance(5);
  typeflat::File checkpoint = first.save("stencil.dat");
  first.advance(3);
  checkpoint.close();

  MPI_Comm fewer = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, rank, &fewer);
  bool same = true;
  if (fewer != MPI_COMM_NULL) {
    Simulation restarted{fewer};
    Simulation uninterrupted{fewer};
    restarted.load("stencil.dat");
    restarted.advance(4);
    uninterrupted.start();
    uninterrupted.advance(5 + 4);
    same = restarted.cells == uninterrupted.cells && restarted.particles == uninterrupted.particles;
    if (!same) std::fprintf(stderr, "rank %d: the restarted run differs\n", rank);
    MPI_Comm_free(&fewer);
  }
  MPI_Finalize();
  return same ? 0 : 1;
}
