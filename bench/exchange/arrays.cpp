#include <complex>
#include <cstring>

#include "contest.hpp"

namespace typeflat::bench {
namespace {

using Triple = std::array<int64_t, 3>;

template <class T>
std::span<T> kept_values(std::size_t index, int64_t count) {
  return {reinterpret_cast<T*>(kept_buffer(index, count * int64_t{sizeof(T)}).data()), at(count)};
}

template <class Visit>
void for_each_cell(const Triple& count, Visit visit) {
  for (int64_t x = 0; x < count[0]; ++x) {
    for (int64_t y = 0; y < count[1]; ++y) {
      for (int64_t z = 0; z < count[2]; ++z) visit(x, y, z);
    }
  }
}

/// From slabs along x to slabs along y, which are stored with their dimensions in the order `axes`.
void race_redistribution(const std::string& name, const Coordinates& axes) {
  using Value = std::complex<double>;
  constexpr int n = 192;
  constexpr int64_t value_size = sizeof(Value);
  const int ranks = world_size();
  if (!is_wanted("redistribution", name) || n % ranks != 0) return;
  const int thick = n / ranks;
  const int block = thick * thick * n;
  const Triple counts{n, thick, n};
  Triple pitch{};
  for (int64_t i = 2, cells = 1; i >= 0; --i) {
    pitch[at(axes[at(i)])] = cells;
    cells *= counts[at(axes[at(i)])];
  }
  const auto source = kept_values<Value>(0, int64_t{block} * ranks);
  const auto destination = kept_values<Value>(1, std::ssize(source));
  const auto sent = kept_values<Value>(2, std::ssize(source));
  const auto received = kept_values<Value>(3, std::ssize(source));
  const auto value_at = [](int64_t x, int64_t y, int64_t z) {
    return Value(static_cast<double>(x + 1), static_cast<double>((y * n) + z));
  };
  const int64_t first = int64_t{thick} * world_rank();
  for_each_cell({thick, n, n}, [&](int64_t x, int64_t y, int64_t z) {
    source[at((((x * n) + y) * n) + z)] = value_at(first + x, y, z);
  });

  HostTypes host;
  MPI_Datatype arriving = MPI_C_DOUBLE_COMPLEX;
  for (const std::size_t i : {2U, 1U, 0U})
    arriving = host.make(MPI_Type_create_hvector, i == 2 ? n : thick, 1, pitch[i] * value_size, arriving);
  MPI_Datatype leaving = host.make(MPI_Type_vector, thick, thick * n, n * n, MPI_C_DOUBLE_COMPLEX);
  const std::vector<MPI_Datatype> send_types(at(ranks), HostTypes::committed(leaving));
  const std::vector<MPI_Datatype> receive_types(at(ranks), HostTypes::committed(arriving));
  const Ints ones(at(ranks), 1);
  Ints send_offsets;
  Ints receive_offsets;
  for (int64_t rank = 0; rank < ranks; ++rank) {
    send_offsets.push_back(static_cast<int>(rank * thick * n * value_size));
    receive_offsets.push_back(static_cast<int>(rank * thick * pitch[0] * value_size));
  }
  const auto by_alltoallw = [&] {
    MPI_Alltoallw(source.data(), ones.data(), send_offsets.data(), send_types.data(), destination.data(),
                  ones.data(), receive_offsets.data(), receive_types.data(), MPI_COMM_WORLD);
  };
  const auto by_hand = [&] {
    for_each_cell({ranks, thick, 1}, [&](int64_t rank, int64_t x, int64_t) {
      std::copy_n(&source[at(((x * n) + (rank * thick)) * n)], thick * n,
                  &sent[at((rank * block) + (x * thick * n))]);
    });
    const bool is_transposed = pitch[2] != 1;
    MPI_Alltoall(sent.data(), block, MPI_C_DOUBLE_COMPLEX,
                 is_transposed ? received.data() : destination.data(), block, MPI_C_DOUBLE_COMPLEX,
                 MPI_COMM_WORLD);
    if (!is_transposed) return;
    constexpr int64_t tile = 8;
    for_each_cell({thick, n / tile, n}, [&](int64_t y, int64_t tiles, int64_t z) {
      for (int64_t x = tiles * tile; x < (tiles + 1) * tile; ++x)
        destination[at(x + (y * pitch[1]) + (z * pitch[2]))] = received[at((((x * thick) + y) * n) + z)];
    });
  };
  const auto plan = [&] {
    const Shape global{n, n, n};
    return redistribution(MPI_COMM_WORLD, decompose(MPI_COMM_WORLD, global, {}, {0, 1, 1}),
                          {decompose(MPI_COMM_WORLD, global, {}, {1, 0, 1}), axes}, MPI_C_DOUBLE_COMPLEX);
  };
  const auto is_right = [&] {
    int64_t wrong = 0;
    for_each_cell(counts, [&](int64_t x, int64_t y, int64_t z) {
      if (destination[at((x * pitch[0]) + (y * pitch[1]) + (z * pitch[2]))] != value_at(x, first + y, z))
        ++wrong;
    });
    return wrong == 0;
  };
  hold({"redistribution",
        name,
        plan,
        source.data(),
        destination.data(),
        {{"alltoallw", by_alltoallw}, {"hand", by_hand}},
        [&] { std::ranges::fill(destination, Value()); },
        is_right,
        [&] { std::memcpy(destination.data(), source.data(), source.size_bytes()); }});
}

/// Periodic, with `n` doubles a side on each rank. The peers go one dimension after another.
void race_halo(int n, int width) {
  const std::string name = std::to_string(n) + " cubed, " + std::to_string(width) + " deep";
  if (!is_wanted("halo", name)) return;
  const int64_t length = int64_t{n} * world_size();
  const Shape global{length, n, n};
  const Decomposition part = decompose(MPI_COMM_WORLD, global, {width, width, width}, {0, 1, 1});
  const int64_t m = n + (2 * width);
  const auto cells = kept_values<double>(0, m * m * m);
  const auto sent = kept_values<double>(2, m * m * width);
  const auto received = kept_values<double>(3, m * m * width);
  const int64_t first = part.block().start[0];
  const auto value_at = [&](int64_t x, int64_t y, int64_t z) {
    const int64_t plane = (first + x - width + length) % length;
    return static_cast<double>((((plane * n) + ((y - width + n) % n)) * n) + ((z - width + n) % n));
  };
  struct Face {
    Box edge;
    Box halo;
    std::array<MPI_Datatype, 2> types;
    std::array<int, 2> ranks;
  };
  HostTypes host;
  const auto type_of = [&](const Box& box) {
    return HostTypes::committed(host.make(MPI_Type_create_subarray, 3, Ints(3, static_cast<int>(m)),
                                          Ints(box.count.begin(), box.count.end()),
                                          Ints(box.start.begin(), box.start.end()), MPI_ORDER_C, MPI_DOUBLE));
  };
  std::vector<Face> faces;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto neighbour = [&](int side) {
      return static_cast<int>(part.neighbour(i, side, true).value_or(0));
    };
    for (const int side : {-1, 1}) {
      const Box edge = part.edge(i, side).bounds();
      const Box halo = part.halo(i, -side).bounds();
      faces.push_back({edge, halo, {type_of(edge), type_of(halo)}, {neighbour(side), neighbour(-side)}});
    }
  }
  const auto by_sendrecv = [&] {
    for (const Face& face : faces)
      MPI_Sendrecv(cells.data(), 1, face.types[0], face.ranks[0], 0, cells.data(), 1, face.types[1],
                   face.ranks[1], 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  const auto for_box = [&](const Box& box, auto visit) {
    double* const corner = &cells[at(part.local_shape().offset_of(box.start))];
    for_each_cell({box.count[0], box.count[1], box.count[2]},
                  [&](int64_t x, int64_t y, int64_t z) { visit(corner[(((x * m) + y) * m) + z]); });
  };
  const auto by_hand = [&] {
    for (const Face& face : faces) {
      const int count = static_cast<int>(face.edge.element_count());
      for_box(face.edge, [next = sent.data()](double& cell) mutable { *next++ = cell; });
      MPI_Sendrecv(sent.data(), count, MPI_DOUBLE, face.ranks[0], 0, received.data(), count, MPI_DOUBLE,
                   face.ranks[1], 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      for_box(face.halo, [next = received.data()](double& cell) mutable { cell = *next++; });
    }
  };
  const auto spoil = [&] {
    for_each_cell({m, m, m}, [&](int64_t x, int64_t y, int64_t z) {
      const bool is_ghost = std::min({x, y, z}) < width || std::max({x, y, z}) >= n + width;
      cells[at((((x * m) + y) * m) + z)] = is_ghost ? -1 : value_at(x, y, z);
    });
  };
  const auto is_right = [&] {
    int64_t wrong = 0;
    for_each_cell({m, m, m}, [&](int64_t x, int64_t y, int64_t z) {
      if (cells[at((((x * m) + y) * m) + z)] != value_at(x, y, z)) ++wrong;
    });
    return wrong == 0;
  };
  hold({"halo",
        name,
        [&] { return halo_exchange(MPI_COMM_WORLD, part, MPI_DOUBLE, true); },
        cells.data(),
        cells.data(),
        {{"sendrecv", by_sendrecv}, {"hand", by_hand}},
        spoil,
        is_right});
}

}  // namespace

void race_arrays() {
  race_redistribution("xyz", {0, 1, 2});
  race_redistribution("yzx", {1, 2, 0});
  race_redistribution("zyx", {2, 1, 0});
  for (const int n : {16, 48, 128}) {
    for (const int width : {1, 3}) race_halo(n, width);
  }
}

}  // namespace typeflat::bench
