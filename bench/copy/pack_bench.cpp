#include <cstring>

#include "harness.hpp"
#include "line_toucher.hpp"

namespace typeflat::bench {
namespace {

void verify(const Specimen& shape, const Layout& layout, std::span<std::byte> memory,
            std::span<std::byte> packed, Threads threads) {
  const auto found = shared_buffer(2, shape.size);
  Random(shape.size + threads.count).fill(packed);
  unpack(layout, packed, memory.data(), shape.count, threads);
  shape.pack(memory.data(), found.data());
  require(std::memcmp(found.data(), packed.data(), found.size()) == 0, "unpack");
  std::ranges::fill(packed, std::byte{});
  pack(layout, memory.data(), shape.count, packed, threads);
  require(std::memcmp(found.data(), packed.data(), found.size()) == 0, "pack");
}

void race_shape(Figures& figures, const std::string& name, int64_t size) {
  HostTypes host;
  const Specimen shape = make_shape(host, name, size);
  const Layout layout = flatten(shape.type);
  const auto memory = shared_buffer(0, shape.extent);
  const auto packed = shared_buffer(1, shape.size);
  const auto bytes = static_cast<int>(shape.size);
  figures["bytes"] = bytes;
  const auto in_pieces = [&](auto move) {
    return [&, move] {
      for (int64_t position = 0; position < shape.size;) {
        position +=
            move(position, packed.subspan(at(position), at(std::min(64 * kib, shape.size - position))));
      }
    };
  };
  std::vector<Contender> packers{
      {"pack", [&] { pack(layout, memory.data(), shape.count, packed); }},
      {"pack_mpi",
       [&] {
         int position = 0;
         MPI_Pack(memory.data(), shape.count, shape.type, packed.data(), bytes, &position, MPI_COMM_SELF);
       }},
      {"pack_loop", [&] { shape.pack(memory.data(), packed.data()); }},
      {"memcpy", [&] { std::memcpy(packed.data(), memory.data(), packed.size()); }}};
  std::vector<Contender> unpackers{{"unpack", [&] { unpack(layout, packed, memory.data(), shape.count); }},
                                   {"unpack_mpi",
                                    [&] {
                                      int position = 0;
                                      MPI_Unpack(packed.data(), bytes, &position, memory.data(), shape.count,
                                                 shape.type, MPI_COMM_SELF);
                                    }},
                                   {"unpack_loop", [&] { shape.unpack(memory.data(), packed.data()); }}};
  if (size >= mib) {
    packers.emplace_back("pack_pieces", in_pieces([&](int64_t position, auto piece) {
                           return pack_from(position, layout, memory.data(), shape.count, piece);
                         }));
    unpackers.emplace_back("unpack_pieces", in_pieces([&](int64_t position, auto piece) {
                             return unpack_from(position, layout, piece, memory.data(), shape.count);
                           }));
  }
  std::optional<LineToucher> toucher;
  if (size > kib) {
    toucher.emplace(shape, memory, packed);
    packers.emplace_back("pack_lines", [&] { toucher->pack(); });
    unpackers.emplace_back("unpack_lines", [&] { toucher->unpack(); });
  }
  if (size > mib) {
    packers.emplace_back("pack_threads", [&] { pack(layout, memory.data(), shape.count, packed, {2}); });
    unpackers.emplace_back("unpack_threads",
                           [&] { unpack(layout, packed, memory.data(), shape.count, {2}); });
    verify(shape, layout, memory, packed, {2});
  }
  race(figures, packers);
  race(figures, unpackers);
  verify(shape, layout, memory, packed, {1});
}

/// Time and added memory at ten times the largest size.
void scale_shape(Figures& figures, const std::string& name) {
  for (const int64_t times : {1, 10}) {
    HostTypes host;
    const Specimen shape = make_shape(host, name, times * 32 * mib);
    const auto memory = shared_buffer(0, shape.extent);
    const auto packed = shared_buffer(1, shape.size);
    const auto run = [&] { pack(flatten(shape.type), memory.data(), shape.count, packed); };
    const std::string label = std::to_string(times) + "x";
    figures["memory_" + label] = added_memory(run);
    race(figures, {{"pack_" + label, run}});
    verify(shape, flatten(shape.type), memory, packed, {1});
  }
}

}  // namespace

void add_pack_cases() {
  for (const int64_t size : {kib, 32 * kib, mib, 32 * mib}) {
    for (const std::string& name : shape_names()) {
      add_case("pack/fixed/" + name + '/' + std::to_string(size),
               [=](Figures& figures) { race_shape(figures, name, size); });
    }
  }
  for (const std::string name : {"particle_fields", "ghost_interior", "darray_cyclic3"}) {
    add_case("scale/" + name, [=](Figures& figures) { scale_shape(figures, name); });
  }
}

}  // namespace typeflat::bench
