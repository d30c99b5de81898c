#include "shapes.hpp"

#include <cstring>

namespace typeflat::bench {
namespace {

using Addresses = HostTypes::Addresses;
using Types = std::vector<MPI_Datatype>;

/// In the fixed set, each parameter is a compile-time constant, as it would be in a hand-written loop.
template <bool Drawn>
class Shapes {
 public:
  Shapes(HostTypes& host, int64_t size, int64_t seed) : host_(host), size_(size), random_(seed) {}

  Specimen rgb_channel() { return strided(MPI_BYTE, fixed<1>(), draw<1>(1, 2), draw<2>(1, 4)); }
  Specimen float_stride2() { return strided(MPI_FLOAT, fixed<4>(), draw<1>(1, 2), draw<1>(1, 3)); }
  Specimen complex_real() { return strided(MPI_DOUBLE, fixed<8>(), draw<1>(1, 2), draw<1>(1, 2)); }
  Specimen nas_lu_y() { return strided(MPI_DOUBLE, fixed<8>(), draw<5>(3, 11), draw<55>(20, 70)); }

  Specimen particle_fields() {
    const auto doubles = draw<3>(1, 4);
    const auto id = draw<12>(9, 14);
    const auto flag = draw<56>(61, 70);
    const auto words = draw<8>(9, 13);
    MPI_Datatype fields = host_.make(MPI_Type_create_struct, 3, Ints{doubles, 1, 1},
                                     Addresses{0, 4 * id, flag}, Types{MPI_DOUBLE, MPI_INT, MPI_CHAR});
    const int n = items((8 * doubles) + 5);
    return finish(host_.make(MPI_Type_create_resized, fields, 0, 8 * words), n, [=](auto move) {
      for (int64_t i = 0; i < n; ++i) {
        move(i * 8 * words, 8 * doubles);
        move((i * 8 * words) + (4 * id), 4);
        move((i * 8 * words) + flag, 1);
      }
    });
  }

  Specimen double_int() {
    const auto kind = draw<1>(0, 1);
    const int n = items(6 + (6 * kind));
    return finish(kind == 1 ? MPI_DOUBLE_INT : MPI_SHORT_INT, n, [=](auto move) {
      for (int64_t i = 0; i < n; ++i) {
        move(i * (8 << kind), 2 + (6 * kind));
        move((i * (8 << kind)) + (4 << kind), 4);
      }
    });
  }

  Specimen halo_x_face() {
    const auto depth = draw<1>(1, 2);
    const auto width = draw<34>(18, 40);
    const int n = side(8 * depth, 2);
    return finish(box({n + 2, n + 2, width}, {n, n, depth}, {1, 1, 1}), 1, [=](auto move) {
      for (int64_t z = 1; z <= n; ++z) {
        for (int64_t y = 1; y <= n; ++y) move(8 * ((((z * (n + 2)) + y) * width) + 1), 8 * depth);
      }
    });
  }

  Specimen ghost_interior() {
    const int ghosts = draw<2>(1, 4);
    const int n = side(8, 3);
    const int m = n + (2 * ghosts);
    return finish(box({m, m, m}, {n, n, n}, {ghosts, ghosts, ghosts}), 1, [=](auto move) {
      for (int64_t z = ghosts; z < n + ghosts; ++z) {
        for (int64_t y = ghosts; y < n + ghosts; ++y) move(8 * ((((z * m) + y) * m) + ghosts), 8 * n);
      }
    });
  }

  Specimen flash_var() {
    const auto cells = draw<8>(6, 10);
    const auto guards = draw<4>(2, 4);
    const auto variables = draw<4>(3, 5);
    const int n = items(8 * cells * cells * cells);
    const int m = cells + (2 * guards);
    return finish(box({n, m, m, m, variables}, {n, cells, cells, cells, 1}, {0, guards, guards, guards, 1}),
                  1, [=](auto move) {
                    for (int64_t block = 0; block < n; ++block) {
                      for (int64_t z = guards; z < guards + cells; ++z) {
                        for (int64_t y = guards; y < guards + cells; ++y) {
                          for (int64_t x = guards; x < guards + cells; ++x)
                            move(8 * ((((((((block * m) + z) * m) + y) * m) + x) * variables) + 1), 8);
                        }
                      }
                    }
                  });
  }

  Specimen milc_su3() {
    const auto sites = draw<8>(3, 12);
    const auto stride = draw<32>(20, 40);
    const int n = items(48 * sites);
    const int64_t half = (int64_t{24} * stride * n) + 1536;
    MPI_Datatype face =
        host_.make(MPI_Type_vector, n, +sites, +stride, host_.make(MPI_Type_contiguous, 6, MPI_FLOAT));
    return finish(host_.make(MPI_Type_create_hvector, 2, 1, half, face), 1, [=](auto move) {
      for (int64_t parity = 0; parity < 2; ++parity) {
        for (int64_t i = 0; i < n; ++i) move((parity * half) + (i * 24 * stride), 24 * sites);
      }
    });
  }

  Specimen fft_transpose() {
    const auto kind = draw<1>(0, 2);
    const int n = side(4 << kind, 2);
    const int pitch = n + draw<0>(0, 5);
    MPI_Datatype column = host_.make(MPI_Type_vector, n, 1, pitch,
                                     Types{MPI_FLOAT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX}[at(kind)]);
    return finish(host_.make(MPI_Type_create_resized, column, 0, 4 << kind), n, [=](auto move) {
      for (int64_t x = 0; x < n; ++x) {
        for (int64_t y = 0; y < n; ++y) move(((y * pitch) + x) * (4 << kind), 4 << kind);
      }
    });
  }

  Specimen specfem_oc() { return sorted_gather(draw<1>(1, 2)); }
  Specimen specfem_cm() { return sorted_gather(draw<3>(3, 6)); }

  Specimen lammps_full() {
    const auto arrays = draw<6>(3, 8);
    const int n = items(8 * (arrays + 2));
    const int spread = draw<4>(2, 6);
    Ints atoms = sample(n, spread);
    random_.shuffle(atoms);
    const int64_t all = int64_t{n} * spread;
    Types types{host_.make(MPI_Type_create_indexed_block, n, 1, atoms,
                           host_.make(MPI_Type_contiguous, 3, MPI_DOUBLE))};
    Addresses starts{0};
    for (int64_t i = 1; i < arrays; ++i) {
      types.push_back(host_.make(MPI_Type_create_indexed_block, n, 1, atoms, MPI_DOUBLE));
      starts.push_back((8 * all * (i + 2)) + (80 * i * i));
    }
    Specimen shape = finish(host_.make(MPI_Type_create_struct, +arrays, Ints(at(arrays), 1), starts, types),
                            1, [=](auto move) {
                              for (const int64_t atom : atoms) move(24 * atom, 24);
                              for (const int64_t start : std::span(starts).subspan(1)) {
                                for (const int64_t atom : atoms) move(start + (8 * atom), 8);
                              }
                            });
    shape.scattered = true;
    return shape;
  }

  Specimen ragged_bytes() {
    const int longest = draw<63>(20, 120);
    Ints lengths;
    Ints starts;
    for (int64_t total = 0, end = 0; total < size_;
         total += lengths.back(), end = starts.back() + lengths.back()) {
      lengths.push_back(static_cast<int>(random_.between(1, longest)));
      starts.push_back(static_cast<int>(end + random_.between(1, longest)));
    }
    return finish(host_.make(MPI_Type_indexed, static_cast<int>(starts.size()), lengths, starts, MPI_BYTE), 1,
                  [=](auto move) {
                    for (std::size_t i = 0; i < starts.size(); ++i) move(starts[i], lengths[i]);
                  });
  }

  Specimen darray_cyclic3() {
    const auto block = draw<3>(2, 7);
    const auto grid = draw<2>(2, 3);
    const int n = grid * side(4, 2);
    MPI_Datatype type =
        host_.make(MPI_Type_create_darray, grid * grid, 0, 2, Ints{n, n}, Ints(2, MPI_DISTRIBUTE_CYCLIC),
                   Ints(2, block), Ints(2, grid), MPI_ORDER_C, MPI_FLOAT);
    return finish(type, 1, [=](auto move) {
      for (int64_t top = 0; top < n; top += block * grid) {
        for (int64_t y = top; y < std::min<int64_t>(top + block, n); ++y) {
          int64_t x = 0;
          for (; x + block <= n; x += block * grid) move(4 * ((y * n) + x), 4 * block);
          if (x < n) move(4 * ((y * n) + x), 4 * (n - x));
        }
      }
    });
  }

 private:
  template <int Value>
  using fixed = std::integral_constant<int, Value>;

  template <int Usual>
  auto draw(int low, int high) {
    if constexpr (Drawn) {
      return static_cast<int>(random_.between(low, high));
    } else {
      return fixed<Usual>();
    }
  }

  [[nodiscard]] int side(int64_t item_size, int dimensions) const {
    return nearest_side(size_, item_size, dimensions);
  }
  [[nodiscard]] int items(int64_t item_size) const { return side(item_size, 1); }

  /// `n` sorted indices out of `n * spread`.
  Ints sample(int n, int spread) {
    Ints chosen;
    for (int i = 0; std::ssize(chosen) < n; ++i) {
      if (random_.between(1, (n * spread) - i) <= n - std::ssize(chosen)) chosen.push_back(i);
    }
    return chosen;
  }

  MPI_Datatype box(const Ints& sizes, const Ints& subsizes, const Ints& starts) {
    return host_.make(MPI_Type_create_subarray, static_cast<int>(sizes.size()), sizes, subsizes, starts,
                      MPI_ORDER_C, MPI_DOUBLE);
  }

  Specimen strided(MPI_Datatype element, auto size, auto length, auto gap) {
    const int n = items(size * length);
    return finish(host_.make(MPI_Type_vector, n, +length, length + gap, element), 1, [=](auto move) {
      for (int64_t i = 0; i < n; ++i) move(i * size * (length + gap), size * length);
    });
  }

  Specimen sorted_gather(auto floats) {
    const int n = items(4 * floats);
    Ints starts = sample(n, draw<4>(2, 8));
    for (int& start : starts) start *= floats;
    return finish(host_.make(MPI_Type_create_indexed_block, n, +floats, starts, MPI_FLOAT), 1,
                  [=](auto move) {
                    for (const int64_t start : starts) move(4 * start, 4 * floats);
                  });
  }

  /// `each_run(move)` calls `move(offset, length)` in typemap order.
  static Specimen finish(MPI_Datatype type, int count, const auto& each_run) {
    Specimen shape;
    shape.type = HostTypes::committed(type);
    shape.count = count;
    each_run([&](int64_t offset, int64_t length) {
      shape.size += length;
      shape.extent = std::max(shape.extent, offset + length);
    });
    shape.pack = [each_run](const std::byte* memory, std::byte* packed) __attribute__((flatten)) {
      each_run([&](int64_t offset, int64_t length) {
        std::memcpy(std::exchange(packed, packed + length), memory + offset, at(length));
      });
    };
    shape.unpack = [each_run](std::byte* memory, const std::byte* packed) __attribute__((flatten)) {
      each_run([&](int64_t offset, int64_t length) {
        std::memcpy(memory + offset, std::exchange(packed, packed + length), at(length));
      });
    };
    return shape;
  }

  HostTypes& host_;
  int64_t size_;
  Random random_;
};

template <class S>
constexpr auto makers = std::to_array<std::pair<const char*, Specimen (S::*)()>>({
    {"rgb_channel", &S::rgb_channel},
    {"float_stride2", &S::float_stride2},
    {"complex_real", &S::complex_real},
    {"particle_fields", &S::particle_fields},
    {"double_int", &S::double_int},
    {"nas_lu_y", &S::nas_lu_y},
    {"halo_x_face", &S::halo_x_face},
    {"ghost_interior", &S::ghost_interior},
    {"flash_var", &S::flash_var},
    {"milc_su3", &S::milc_su3},
    {"fft_transpose", &S::fft_transpose},
    {"specfem_oc", &S::specfem_oc},
    {"specfem_cm", &S::specfem_cm},
    {"lammps_full", &S::lammps_full},
    {"ragged_bytes", &S::ragged_bytes},
    {"darray_cyclic3", &S::darray_cyclic3},
});

}  // namespace

std::vector<std::string> shape_names() {
  const auto names = std::views::keys(makers<Shapes<false>>);
  return {names.begin(), names.end()};
}

Specimen make_shape(HostTypes& host, const std::string& name, int64_t size, int64_t seed) {
  const std::vector<std::string> names = shape_names();
  const int64_t index = std::ranges::find(names, name) - names.begin();
  const auto make = [&]<class S>(S shapes) { return (shapes.*makers<S>.at(at(index)).second)(); };
  return seed == 0 ? make(Shapes<false>(host, size, index))
                   : make(Shapes<true>(host, size, (100 * seed) + index));
}

}  // namespace typeflat::bench
