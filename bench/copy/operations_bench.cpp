#include <cstring>

#include "harness.hpp"
#include "shapes.hpp"

namespace typeflat::bench {
namespace {

bool equal(std::span<const std::byte> a, std::span<const std::byte> b) {
  return std::memcmp(a.data(), b.data(), a.size()) == 0;
}

/// One shape with its buffers. `expected` is scratch for checks.
struct Bench {
  HostTypes host;
  Specimen shape;
  Layout layout;
  std::span<std::byte> memory;
  std::span<std::byte> packed;
  std::span<std::byte> expected;

  Bench(const std::string& name, int64_t size)
      : shape(make_shape(host, name, size)),
        layout(flatten(shape.type)),
        memory(shared_buffer(0, shape.extent)),
        packed(shared_buffer(1, shape.size)),
        expected(shared_buffer(2, shape.size)) {
    Random(size).fill(packed);
    shape.unpack(memory.data(), packed.data());
  }

  void race_copy(Figures& figures, const std::string& label, const Layout& to, int64_t count) const {
    const auto destination = shared_buffer(3, contiguous(count, to).true_upper_bound());
    const auto direct = [&] { copy(layout, memory.data(), shape.count, to, destination.data(), count); };
    direct();
    pack_from(0, to, destination.data(), count, packed);
    shape.pack(memory.data(), expected.data());
    require(equal(packed, expected), "copy");
    race(figures, {{label, direct}, {label + "_staged", [&] {
                                       pack(layout, memory.data(), shape.count, packed);
                                       unpack_from(0, to, packed, destination.data(), count);
                                     }}});
  }

  void race_external32(Figures& figures) const {
    MPI_Aint room = 0;
    // Hosts that convert wrongly are no peer, and MPICH aborts on types of mixed elements.
#ifdef MPICH_VERSION
    const bool host_survives = layout.element_types().size() == 1;
#else
    const bool host_survives = true;
#endif
    if (host_survives) MPI_Pack_external_size("external32", shape.count, shape.type, &room);
    const auto theirs = shared_buffer(3, std::max<int64_t>(room, shape.size));
    const auto host_pack = [&] {
      MPI_Aint position = 0;
      MPI_Pack_external("external32", memory.data(), shape.count, shape.type, theirs.data(), room, &position);
    };
    const auto host_unpack = [&] {
      MPI_Aint position = 0;
      MPI_Unpack_external("external32", theirs.data(), room, &position, memory.data(), shape.count,
                          shape.type);
    };
    const auto our_pack = [&] { pack_external32(layout, memory.data(), shape.count, packed); };
    const auto our_unpack = [&] { unpack_external32(layout, packed, memory.data(), shape.count); };
    shape.pack(memory.data(), expected.data());
    our_pack();
    if (host_survives) host_pack();
    const bool host_is_right = room == shape.size && equal(packed, theirs);
    fill(layout, memory.data(), shape.count, std::byte{});
    our_unpack();
    shape.pack(memory.data(), packed.data());
    require(equal(packed, expected), "external32");
    std::vector<Contender> contenders{{"pack_external", our_pack}, {"unpack_external", our_unpack}};
    if (host_is_right)
      contenders.insert(contenders.end(),
                        {{"pack_external_mpi", host_pack}, {"unpack_external_mpi", host_unpack}});
    race(figures, contenders);
  }

  void race_fill(Figures& figures) const {
    race(figures, {{"fill_loop", [&] { shape.unpack(memory.data(), packed.data()); }},
                   {"fill", [&] { fill(layout, memory.data(), shape.count, std::byte{7}); }}});
    shape.pack(memory.data(), packed.data());
    require(std::ranges::count(packed, std::byte{7}) == shape.size, "fill");
  }

  /// The peer is how MPI does it: pack, reduce, unpack.
  template <class T>
  void race_sum(Figures& figures, MPI_Datatype element) const {
    const T one = 1;
    const auto ones = std::as_bytes(std::span(&one, 1));
    fill(layout, memory.data(), shape.count, ones);
    fill(Layout(Basic::Byte), packed.data(), shape.size, ones);
    const auto ours = [&] { unpack_combine(layout, packed, memory.data(), shape.count, Op::Sum); };
    ours();
    shape.pack(memory.data(), expected.data());
    require(std::ranges::count(
                std::span(reinterpret_cast<const T*>(expected.data()), expected.size() / sizeof(T)), T{2}) ==
                layout.element_count() * shape.count,
            "sum");
    race(figures, {{"sum", ours}, {"sum_mpi", [&, bytes = static_cast<int>(shape.size)] {
                                     std::array<int, 2> position{};
                                     MPI_Pack(memory.data(), shape.count, shape.type, expected.data(), bytes,
                                              position.data(), MPI_COMM_SELF);
                                     MPI_Reduce_local(packed.data(), expected.data(),
                                                      bytes / static_cast<int>(sizeof(T)), element, MPI_SUM);
                                     MPI_Unpack(expected.data(), bytes, &position[1], memory.data(),
                                                shape.count, shape.type, MPI_COMM_SELF);
                                   }}});
  }
};

void race_operations(Figures& figures, const std::string& name, int64_t size) {
  const Bench bench(name, size);
  figures["bytes"] = static_cast<double>(bench.shape.size);
  bench.race_copy(figures, "copy_same", bench.layout, bench.shape.count);
  bench.race_copy(figures, "copy_other", resized(contiguous(3, Layout::of<double>()), 0, 40),
                  (bench.shape.size + 23) / 24);
  bench.race_external32(figures);
  bench.race_fill(figures);
  const std::vector<ElementCount> types = bench.layout.element_types();
  if (types.size() == 1 && types[0].element == Basic::Double) bench.race_sum<double>(figures, MPI_DOUBLE);
  if (types.size() == 1 && types[0].element == Basic::Float) bench.race_sum<float>(figures, MPI_FLOAT);
}

void race_small(Figures& figures, const std::string& name) {
  const Bench bench(name, 64);
  figures["bytes"] = static_cast<double>(bench.shape.size);
  race(figures, {{"pack_64_bytes",
                  [&] { pack(bench.layout, bench.memory.data(), bench.shape.count, bench.packed); }}});
  bench.shape.pack(bench.memory.data(), bench.expected.data());
  require(equal(bench.packed, bench.expected), "small pack");

  std::vector<double> times;
  for (int round = 0; round < 201; ++round) {
    HostTypes host;
    const Specimen shape = make_shape(host, name, kib);
    const auto memory = shared_buffer(0, shape.extent);
    const auto packed = shared_buffer(1, shape.size);
    const double start = MPI_Wtime();
    pack(flatten(shape.type), memory.data(), shape.count, packed);
    times.push_back(MPI_Wtime() - start);
    figures["regular"] = serialize(flatten(shape.type)).size() < 100 && !shape.scattered ? 1 : 0;
  }
  figures["first_use"] = median(times);
}

}  // namespace

void add_operation_cases() {
  for (const std::string& name : shape_names()) {
    for (const int64_t size : {kib, 32 * kib, 16 * mib}) {
      add_case("operations/" + name + '/' + std::to_string(size),
               [=](Figures& figures) { race_operations(figures, name, size); });
    }
    add_case("small/" + name, [=](Figures& figures) { race_small(figures, name); });
  }
}

}  // namespace typeflat::bench
