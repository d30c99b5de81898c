#include "drop_in.hpp"
#include "shapes.hpp"

// A ring of messages: with the derived type, with staging, and packed into kept buffers.
namespace typeflat::bench {
namespace {

void race_messages(Figures& figures, const std::string& name, int64_t size) {
  HostTypes host;
  const Specimen shape = make_shape(host, name, size, drawn_seed());
  const Layout layout = flatten(shape.type);
  std::byte* const source = shared_buffer(0, shape.extent).data();
  std::byte* const destination = shared_buffer(3, shape.extent).data();
  const auto sent = shared_buffer(1, shape.size);
  const auto received = shared_buffer(2, shape.size);
  const auto shift = [](const void* from, void* to, int count, MPI_Datatype type) {
    MPI_Status status;
    succeed(MPI_Sendrecv(from, count, type, (world_rank() + 1) % world_size(), 0, to, count, type,
                         MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status));
    return status;
  };
  const std::vector<Contender> contenders{
      {"default", [&] { shift(source, destination, shape.count, shape.type); }},
      {"staged",
       [&] {
         const Staged out = stage(shape.type, source, shape.count);
         const StagedRead in = stage_read(shape.type, destination, shape.count);
         in.finish(shift(out.data(), in.data(), out.count(), out.type()));
       }},
      {"packed", [&] {
         pack(layout, source, shape.count, sent);
         shift(sent.data(), received.data(), static_cast<int>(shape.size), MPI_BYTE);
         unpack(layout, received, destination, shape.count);
       }}};
  Random(size).fill(sent);
  shape.unpack(source, sent.data());
  const int calls = size < mib ? 20 : 1;
  Samples samples;
  for (int round = 0; round < 11; ++round) {
    for (const Contender& contender : contenders) {
      if (round == 0) fill(layout, destination, shape.count, std::byte{});
      samples[contender.name].push_back(time_collective([&] { contender.repeat(calls); }) / calls);
      if (round > 0) continue;
      shape.pack(destination, received.data());
      require(std::ranges::equal(received, sent), contender.name + " messages");
    }
  }
  record(figures, samples);
}

}  // namespace

void add_message_cases() {
  for (const int64_t size : {kib, 32 * kib, mib}) {
    for (const std::string& name : shape_names())
      add_case("message/" + name + '/' + std::to_string(size),
               [=](Figures& figures) { race_messages(figures, name, size); });
  }
}

}  // namespace typeflat::bench
