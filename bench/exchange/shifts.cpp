#include <cstring>

#include "contest.hpp"
#include "shapes.hpp"

namespace typeflat::bench {
namespace {

/// `runs` runs of about `size` bytes in all, which a host can move without packing.
Specimen long_runs(HostTypes& host, int64_t size, int64_t runs, int64_t gap) {
  const int64_t length = size / runs;
  Specimen shape;
  shape.type = HostTypes::committed(host.make(MPI_Type_create_hvector, static_cast<int>(runs),
                                              static_cast<int>(length), length + gap, MPI_BYTE));
  shape.size = runs * length;
  shape.extent = runs * (length + gap);
  shape.pack = [=](const std::byte* memory, std::byte* packed) {
    for (int64_t i = 0; i < runs; ++i)
      std::memcpy(packed + (i * length), memory + (i * (length + gap)), at(length));
  };
  shape.unpack = [=](std::byte* memory, const std::byte* packed) {
    for (int64_t i = 0; i < runs; ++i)
      std::memcpy(memory + (i * (length + gap)), packed + (i * length), at(length));
  };
  return shape;
}

Specimen drawn_shape(HostTypes& host, const std::string& name, int64_t size, int64_t seed) {
  if (name == "contiguous") return long_runs(host, size, 1, 0);
  if (name != "long_runs") return make_shape(host, name, size, seed);
  Random random(seed + size);
  const int64_t runs = std::max<int64_t>(size / random.between(500, std::min<int64_t>(size, 70000)), 2);
  return long_runs(host, size, runs, random.between(1, 2000));
}

void race_shift(const std::string& group, const std::string& name, const Specimen& shape) {
  const int next = (world_rank() + 1) % world_size();
  const int previous = (world_rank() + world_size() - 1) % world_size();
  std::byte* const source = kept_buffer(0, shape.extent).data();
  std::byte* const destination = kept_buffer(1, shape.extent).data();
  const auto sent = kept_buffer(2, shape.size);
  const auto received = kept_buffer(3, shape.size);
  const auto expected = kept_buffer(4, shape.size);
  Random(world_rank()).fill(sent);
  Random(previous).fill(expected);
  shape.unpack(source, sent.data());

  Ints send_counts(at(world_size()));
  Ints receive_counts(at(world_size()));
  send_counts[at(next)] = receive_counts[at(previous)] = shape.count;
  const Ints zeros(at(world_size()));
  const std::vector<MPI_Datatype> types(at(world_size()), shape.type);
  const MPI_Aint origin = 0;
  const int weight = 1;
  MPI_Comm ring = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &previous, &weight, 1, &next, &weight, MPI_INFO_NULL, 0,
                                 &ring);
  const auto shift = [&](const void* from, void* to, int64_t count, MPI_Datatype type) {
    MPI_Sendrecv(from, static_cast<int>(count), type, next, 0, to, static_cast<int>(count), type, previous, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  const auto by_alltoallw = [&] {
    MPI_Alltoallw(source, send_counts.data(), zeros.data(), types.data(), destination, receive_counts.data(),
                  zeros.data(), types.data(), MPI_COMM_WORLD);
  };
  const auto by_neighbours = [&] {
    MPI_Neighbor_alltoallw(source, &shape.count, &origin, &shape.type, destination, &shape.count, &origin,
                           &shape.type, ring);
  };
  const auto by_hand = [&] {
    if (name == "contiguous") return shift(source, destination, shape.size, MPI_BYTE);
    shape.pack(source, sent.data());
    shift(sent.data(), received.data(), shape.size, MPI_BYTE);
    shape.unpack(destination, received.data());
  };
  hold({.group = group,
        .name = name,
        .plan =
            [&] {
              return Exchange(MPI_COMM_WORLD, {{next, shape.type, shape.count}},
                              {{previous, shape.type, shape.count}});
            },
        .source = source,
        .destination = destination,
        .peers = {{"sendrecv", [&] { shift(source, destination, shape.count, shape.type); }},
                  {"alltoallw", by_alltoallw},
                  {"neighbor_alltoallw", by_neighbours},
                  {"hand", by_hand}},
        .spoil =
            [&] {
              std::ranges::fill(received, std::byte{});
              shape.unpack(destination, received.data());
            },
        .is_right =
            [&] {
              shape.pack(destination, received.data());
              return std::memcmp(received.data(), expected.data(), expected.size()) == 0;
            }});
  MPI_Comm_free(&ring);
}

}  // namespace

void race_shifts(int64_t seed) {
  std::vector<std::string> names = shape_names();
  names.insert(names.end(), {"long_runs", "contiguous"});
  for (const int64_t size : {kib, 32 * kib, mib, 32 * mib}) {
    const std::string group =
        size < mib ? std::to_string(size / kib) + " KiB" : std::to_string(size / mib) + " MiB";
    for (const std::string& name : names) {
      HostTypes host;
      if (is_wanted(group, name)) race_shift(group, name, drawn_shape(host, name, size, seed));
    }
  }
}

}  // namespace typeflat::bench
