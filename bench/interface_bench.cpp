#include "drop_in.hpp"
#include "fortran_calls.hpp"
#include "shapes.hpp"

// Packing through each way in.
namespace typeflat::bench {
namespace {

void race_ways(Figures& figures, const std::string& name, int64_t size) {
  HostTypes host;
  const Specimen shape = make_shape(host, name, size, drawn_seed());
  MPI_Datatype type = shape.type;
  MPI_OF(true, Type_commit)(&type);
  const Layout layout = flatten(type);
  typeflat_layout handle = nullptr;
  succeed(typeflat_flatten(type, &handle));
  std::byte* const memory = shared_buffer(0, shape.extent).data();
  const auto packed = shared_buffer(1, shape.size);
  const auto expected = shared_buffer(2, shape.size);
  const auto bytes = static_cast<int>(shape.size);
  const int count = shape.count;
  const auto in_fortran = [&](const char* label, bool unpacks) {
    Contender contender(label, [] {});
    contender.repeat = [=](int64_t calls) {
      fortran_pack(calls, unpacks, memory, count, handle, packed.data(), bytes);
    };
    return contender;
  };
  const std::vector<Contender> packers{
      {"pack", [=] { pack(layout, memory, count, packed); }},
      {"pack_c",
       [=] {
         int64_t position = 0;
         typeflat_pack(memory, count, handle, packed.data(), bytes, &position);
       }},
      in_fortran("pack_fortran", false),
      {"pack_drop_in", [=, call = MPI_OF(true, Pack)] {
         int position = 0;
         call(memory, count, type, packed.data(), bytes, &position, MPI_COMM_SELF);
       }}};
  const std::vector<Contender> unpackers{
      {"unpack", [=] { unpack(layout, packed, memory, count); }},
      {"unpack_c",
       [=] {
         int64_t position = 0;
         typeflat_unpack(packed.data(), bytes, &position, memory, count, handle);
       }},
      in_fortran("unpack_fortran", true),
      {"unpack_drop_in", [=, call = MPI_OF(true, Unpack)] {
         int position = 0;
         call(packed.data(), bytes, &position, memory, count, type, MPI_COMM_SELF);
       }}};
  race(figures, packers);
  race(figures, unpackers);
  for (std::size_t way = 0; way < packers.size(); ++way) {
    Random(static_cast<int64_t>(way)).fill(packed);
    unpackers[way].repeat(1);
    shape.pack(memory, expected.data());
    require(std::ranges::equal(packed, expected), unpackers[way].name);
    std::ranges::fill(packed, std::byte{});
    packers[way].repeat(1);
    require(std::ranges::equal(packed, expected), packers[way].name);
  }
  typeflat_layout_free(&handle);
}

/// Only the pack is timed, of a type that is made anew for each.
void race_once(Figures& figures, const std::string& name, int64_t size) {
  std::array<std::vector<double>, 2> samples;
  for (int round = 0; round < (size < mib ? 202 : 22); ++round) {
    const bool ours = round % 2 == 0;
    HostTypes host;
    Specimen shape = make_shape(host, name, size, drawn_seed());
    MPI_OF(true, Type_commit)(&shape.type);
    const auto memory = shared_buffer(0, shape.extent);
    const auto packed = shared_buffer(1, shape.size);
    const auto call = MPI_OF(ours, Pack);
    int position = 0;
    const double start = MPI_Wtime();
    call(memory.data(), shape.count, shape.type, packed.data(), static_cast<int>(shape.size), &position,
         MPI_COMM_SELF);
    samples[ours ? 1 : 0].push_back(MPI_Wtime() - start);
    require(position == shape.size, "a first pack");
  }
  figures["host"] = median(samples[0]);
  figures["drop_in"] = median(samples[1]);
}

}  // namespace

void add_interface_cases() {
  for (const int64_t size : {kib, 32 * kib, 3 * mib}) {
    for (const std::string& name : shape_names()) {
      const std::string suffix = name + '/' + std::to_string(size);
      add_case("ways/" + suffix, [=](Figures& figures) { race_ways(figures, name, size); });
      add_case("once/" + suffix, [=](Figures& figures) { race_once(figures, name, size); });
    }
  }
}

}  // namespace typeflat::bench
