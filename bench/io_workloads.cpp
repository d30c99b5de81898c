#include "io_workloads.hpp"

#include <cmath>
#include <fstream>
#include <sstream>

namespace typeflat::bench {
namespace {

class Workloads {
 public:
  Workloads(HostTypes& host, int64_t size) : host_(host), size_(size) {}

  Workload contiguous() { return {MPI_DOUBLE, items(8), MPI_DOUBLE, MPI_DOUBLE, size_ * rank_}; }

  Workload block3d() {
    const int n = side(8, 3);
    return {box({n + 4, n + 4, n + 4}, {n, n, n}, {2, 2, 2}), 1, MPI_DOUBLE,
            box({n, n, n * ranks_}, {n, n, n}, {0, 0, n * rank_})};
  }

  Workload pencil() {
    const int n = side(128, 2);
    return {MPI_DOUBLE, 16 * n * n, MPI_DOUBLE, box({n, n, 16 * ranks_}, {n, n, 16}, {0, 0, 16 * rank_})};
  }

  Workload darray4() {
    const int n = side(4, 2) / 4 * 4;
    MPI_Datatype dealt =
        host_.make(MPI_Type_create_darray, ranks_, rank_, 2, Ints{n, n * ranks_},
                   Ints{MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_CYCLIC}, Ints{MPI_DISTRIBUTE_DFLT_DARG, 4},
                   Ints{1, ranks_}, MPI_ORDER_C, MPI_FLOAT);
    return {MPI_FLOAT, n * n, MPI_FLOAT, dealt};
  }

  Workload cyclic8() {
    return {MPI_DOUBLE, items(8), MPI_DOUBLE, host_.make(MPI_Type_vector, items(8), 1, ranks_, MPI_DOUBLE),
            int64_t{8} * rank_};
  }

  Workload unstructured() {
    Random random(1);
    Ints lengths;
    Ints starts;
    int count = 0;
    for (int next = 0; next < items(4) * ranks_;) {
      const auto length = static_cast<int>(random.between(1, 8));
      if (random.between(0, ranks_ - 1) == rank_) {
        lengths.push_back(length);
        starts.push_back(next);
        count += length;
      }
      next += length;
    }
    return {MPI_FLOAT, count, MPI_FLOAT,
            host_.make(MPI_Type_indexed, static_cast<int>(starts.size()), lengths, starts, MPI_FLOAT)};
  }

  Workload flash() {
    constexpr int variables = 24;
    const int blocks = items(int64_t{8} * 512 * variables);
    MPI_Datatype variable = box({blocks, 16, 16, 16, variables}, {blocks, 8, 8, 8, 1}, {0, 4, 4, 4, 0});
    return {host_.make(MPI_Type_create_hvector, variables, 1, 8, variable), 1, MPI_DOUBLE,
            box({variables, ranks_, blocks * 512}, {variables, 1, blocks * 512}, {0, rank_, 0})};
  }

  Workload particles() {
    MPI_Datatype fields =
        host_.make(MPI_Type_create_struct, 3, Ints{3, 1, 1}, HostTypes::Addresses{0, 48, 56},
                   std::vector{MPI_DOUBLE, MPI_INT, MPI_CHAR});
    return {host_.make(MPI_Type_create_resized, fields, 0, 64), items(29), MPI_BYTE, MPI_BYTE,
            int64_t{29} * items(29) * rank_};
  }

  /// Each rank has one ghosted cube of every slab, on a diagonal. With a square count of ranks this is NAS
  /// BTIO.
  Workload btio() {
    constexpr int steps = 20;
    auto across = static_cast<int>(std::ceil(std::sqrt(ranks_)));
    while (ranks_ % across != 0) ++across;
    const int down = ranks_ / across;
    const int n = side(int64_t{40} * steps * across, 3);
    MPI_Datatype cell = host_.make(MPI_Type_contiguous, 5, MPI_DOUBLE);
    std::vector<MPI_Datatype> cubes;
    std::vector<MPI_Datatype> places;
    for (int slab = 0; slab < across; ++slab) {
      cubes.push_back(box({across, n + 4, n + 4, n + 4}, {1, n, n, n}, {slab, 2, 2, 2}, cell));
      const Ints start{slab * n, ((rank_ / across) + ((down - 1) * slab)) % down * n,
                       (rank_ + slab) % across * n};
      places.push_back(box({across * n, down * n, across * n}, {n, n, n}, start, cell));
    }
    const auto all = [&](const auto& types) {
      return host_.make(MPI_Type_create_struct, across, Ints(at(across), 1),
                        HostTypes::Addresses(at(across), 0), types);
    };
    return {all(cubes), 1, MPI_DOUBLE, all(places), 0, steps};
  }

 private:
  [[nodiscard]] int side(int64_t item_size, int dimensions) const {
    return nearest_side(size_, item_size, dimensions);
  }
  [[nodiscard]] int items(int64_t item_size) const { return side(item_size, 1); }

  MPI_Datatype box(const Ints& sizes, const Ints& subsizes, const Ints& starts,
                   MPI_Datatype type = MPI_DOUBLE) {
    return host_.make(MPI_Type_create_subarray, static_cast<int>(sizes.size()), sizes, subsizes, starts,
                      MPI_ORDER_C, type);
  }

  HostTypes& host_;
  int64_t size_;
  int rank_ = world_rank();
  int ranks_ = world_size();
};

constexpr auto workload_makers = std::to_array<std::pair<std::string_view, Workload (Workloads::*)()>>({
    {"contiguous", &Workloads::contiguous},
    {"block3d", &Workloads::block3d},
    {"pencil", &Workloads::pencil},
    {"darray4", &Workloads::darray4},
    {"cyclic8", &Workloads::cyclic8},
    {"unstructured", &Workloads::unstructured},
    {"flash", &Workloads::flash},
    {"particles", &Workloads::particles},
    {"btio", &Workloads::btio},
});

}  // namespace

std::vector<std::string> workload_names() {
  const auto names = std::views::keys(workload_makers);
  return {names.begin(), names.end()};
}

Workload make_workload(HostTypes& host, const std::string& name, int64_t size) {
  const auto* const maker =
      std::ranges::find(workload_makers, name, &decltype(workload_makers)::value_type::first);
  Workload workload = (Workloads(host, size).*maker->second)();
  MPI_Type_commit(&workload.memory_type);
  MPI_Type_commit(&workload.filetype);
  return workload;
}

DecompositionMap read_map(const std::string& path) {
  std::ifstream in(path);
  std::string line;
  if (!std::getline(in, line) || line.find("dims=") == std::string::npos)
    throw std::runtime_error("not a decomposition map: " + path);
  DecompositionMap map;
  std::istringstream dimensions(line.substr(line.find("dims=") + 5));
  for (int64_t size = 0; dimensions >> size; dimensions.ignore()) map.elements *= size;
  for (int64_t rank = 0, count = 0; in >> count; ++rank) {
    for (Segment request{}; count > 0 && in >> request.offset >> request.length; --count) {
      if (rank % world_size() == world_rank()) map.requests.push_back(request);
    }
  }
  return map;
}

}  // namespace typeflat::bench
