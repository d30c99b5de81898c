#include <algorithm>

#include <thread>

#include "catch.hpp"
#include "cluster.hpp"
#include "host_types.hpp"
#include "info.hpp"
#include "sample.hpp"

// Every rank draws every rank's request from one seed, so that each can work out the whole file.
namespace typeflat::test {
namespace {

/// MPICH spins while it waits, so each call takes a time slice when ranks outnumber cores.
Numbers affordable_seeds(int64_t count) {
#ifdef MPICH_VERSION
  if (std::cmp_greater(world_size(), std::thread::hardware_concurrency()))
    count = std::max<int64_t>(count / 30, 2);
#endif
  return seeds(is_on_cluster() ? std::max(count / 3 / world_size(), int64_t{2}) : count);
}

/// Forces each path in turn: the seed's digits choose.
void choose_hints(Info& info, Random& random, int64_t seed) {
  if (seed % 5 == 1) info.set("typeflat_map", "disable");
  if (seed % 5 == 2) info.set("typeflat_local", "disable");
  if (seed % 5 == 3) info.set("typeflat_ranks_per_node", "2");
  if (seed % 5 == 4) {
    info.set("typeflat_local", "disable");
    info.set("typeflat_exclusive", "enable");
  }
  info.set("typeflat_exchange", std::array{"enable", "automatic", "enable", "disable"}[at(seed % 4)]);
  if (!random.one_in(4))
    info.set("cb_buffer_size", std::to_string(random.pick<int64_t>({61, 256, 1000, 4096, 30000})));
  if (seed % 5 == 2) info.set("typeflat_ranks_per_node", std::to_string(random.between(1, 4)));
  if (random.one_in(2)) info.set("striping_factor", std::to_string(random.between(2, 5)));
  if (random.one_in(3)) info.set("cb_nodes", std::to_string(random.between(1, 5)));
  if (random.one_in(seed % 5 >= 2 ? 1 : 3))
    info.set("striping_unit", std::to_string(random.pick<int64_t>({100, 512, 4096})));
}

struct View {
  int64_t displacement = 0;
  Layout filetype;
  Numbers tile;

  /// The file offsets of `size` bytes from `position` on.
  [[nodiscard]] Numbers offsets(int64_t position, int64_t size) const {
    Numbers all;
    for (int64_t i = position; i < position + size; ++i) {
      all.push_back(displacement + (i / std::ssize(tile) * filetype.extent()) +
                    tile[at(i % std::ssize(tile))]);
    }
    return all;
  }
};

/// Runs of random length, dealt at random to the ranks and perhaps to nobody.
std::vector<View> dealt_views(Random& random, int ranks) {
  std::vector<List> lists(at(ranks) + 1);
  const int64_t longest = random.pick<int64_t>({1, 8, 40, 3000});
  const int64_t owners = ranks + random.between(0, 1);
  int64_t end = 0;
  for (int64_t i = 0, runs = ranks + random.pick<int64_t>({0, 3, 200}); i < runs; ++i) {
    const int64_t length = random.between(1, longest);
    lists[at(i < ranks ? i : random.between(0, owners - 1))].push_back(
        {std::exchange(end, end + length), length});
  }
  std::vector<View> views(at(ranks));
  for (std::size_t rank = 0; rank < views.size(); ++rank) {
    views[rank] = {7, resized(from_segments(lists[rank]), 0, end), {}};
    for (const auto [offset, length] : lists[rank]) {
      for (int64_t i = 0; i < length; ++i) views[rank].tile.push_back(offset + i);
    }
  }
  return views;
}

/// One random filetype, tile by tile in turn, or in blocks of the file that lie apart.
std::vector<View> regular_views(Random& random, int ranks) {
  Recipe recipe;
  Layout type;
  do {
    recipe = random.one_in(2) ? random_workload(random, {.awkward = false})
                              : random_recipe(random, {.awkward = false}, 2);
    type = layout_of(recipe);
  } while (!type.is_monotonic() || type.true_upper_bound() > 6 * type.size() ||
           type.true_upper_bound() > 50000);
  const int64_t extent = type.true_upper_bound();
  const bool in_turn = !random.one_in(3);
  std::vector<View> views;
  views.reserve(at(ranks));
  for (int64_t rank = 0; rank < ranks; ++rank) {
    views.push_back({(ranks - 1 - rank) * (in_turn ? extent : 600000),
                     resized(type, 0, in_turn ? ranks * extent : extent), typemap_of(recipe).offsets()});
  }
  return views;
}

Sample small_sample(Random& random) {
  for (;;) {
    Sample sample(random);

    if (sample.size <= 20000 && !has_repeats(sample.offsets)) return sample;
  }
}

Bytes values_of(int64_t seed, int rank, int64_t size) { return Random((seed * 100) + rank).bytes(size); }

void write_model(Bytes& file, const Bytes& values, const Numbers& offsets) {
  if (!offsets.empty()) file.resize(std::max(file.size(), at(std::ranges::max(offsets) + 1)));
  scatter(values, file.data(), offsets);
}

TEST_CASE("reads and writes through random views match the model", "[cluster]") {
  const int ranks = world_size();
  const int me = world_rank();
  for (const int64_t seed : affordable_seeds(120)) {
    Random random(seed);
    Info info;
    choose_hints(info, random, seed);
    const std::vector<View> views =
        random.one_in(2) ? dealt_views(random, ranks) : regular_views(random, ranks);
    const View& view = views[at(me)];
    // Equal calls on whole tiles are what fills a file without gaps, and what reuses a plan.
    const int64_t whole_tiles =
        random.one_in(3) ? random.between(1, 1 + (10000 / views[0].filetype.extent())) : 0;
    std::vector<Sample> samples;
    Numbers sizes;
    for (int rank = 0; rank < ranks; ++rank) {
      samples.push_back(small_sample(random));
      sizes.push_back(whole_tiles > 0    ? whole_tiles * views[at(rank)].filetype.size()
                      : random.one_in(6) ? 0
                                         : samples.back().size);
    }
    const int64_t size = sizes[at(me)];
    const Sample& sample = samples[at(me)];
    const bool is_plain = whole_tiles > 0 || size == 0;
    const int64_t spacing = random.between(1, 2);
    const Layout type = is_plain ? resized(Layout(Basic::Byte), 0, spacing) : sample.layout;
    const int64_t count = is_plain ? size : sample.count;
    const Numbers in_memory = is_plain ? View{0, type, {0}}.offsets(0, size) : sample.offsets;
    INFO("seed " << seed << " on rank " << me << ", " << info.text() << '\n'
                 << view.filetype.describe() << count << " x " << type.describe());

    Bytes model = random.bytes(random.pick<int64_t>({0, 5000, 200000}));
    const ScratchFile scratch(model);
    File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, info.get());
    file.set_view(view.displacement, MPI_BYTE, view.filetype);
    Random own(seed + me);
    const Guarded memory(own, in_memory);
    const int64_t first = whole_tiles > 0 ? 0 : random.between(0, 300);
    const int64_t style = random.between(0, 5);
    file.seek(first);
    for (int64_t step = 0; step < 2; ++step) {
      for (int rank = 0; rank < ranks; ++rank) {
        const int64_t n = sizes[at(rank)];
        write_model(model, values_of(seed + step, rank, n), views[at(rank)].offsets(first + (step * n), n));
      }
      scatter(values_of(seed + step, me, size), memory.base(), in_memory);
      const int64_t offset = first + (step * size);
      const int64_t written = style == 0   ? file.write(memory.base(), count, type)
                              : style == 1 ? file.write_at(offset, memory.base(), count, type)
                              : style == 2 ? file.write_all(memory.base(), count, type)
                                           : file.write_at_all(offset, memory.base(), count, type);
      REQUIRE(written == size);
    }
    share_between_nodes([&] { file.sync(); });
    REQUIRE(same(scratch.contents(), model));

    model.resize(at(random.one_in(2) ? std::ssize(model) : random.between(0, std::ssize(model))));
    file.set_size(std::ssize(model));
    const int64_t position = random.one_in(2) ? first : random.between(0, 2000);
    Numbers in_file = view.offsets(position, size);
    std::erase_if(in_file, [&](int64_t offset) { return offset >= std::ssize(model); });
    const Bytes expected = memory.snapshot_after(gather(model.data(), in_file), in_memory);
    const int64_t read = random.one_in(4) ? file.read_at(position, memory.base(), count, type)
                                          : file.read_at_all(position, memory.base(), count, type);
    REQUIRE(read == std::ssize(in_file));
    REQUIRE(same(memory.snapshot(), expected));
  }
}

TEST_CASE("pieces in any order match the model", "[cluster]") {
  const int ranks = world_size();
  for (const int64_t seed : affordable_seeds(80)) {
    Random random(seed);
    Info info;
    choose_hints(info, random, seed);
    INFO("seed " << seed << " on rank " << world_rank() << ", " << info.text());
    const int64_t count = random.between(1, 4);
    const bool in_blocks = random.one_in(2);
    const int64_t spacing = random.between(1, 2);
    const Layout type = resized(Layout(Basic::Byte), 0, spacing);

    // Piece p of rank r is number r * count + p. Each block of the file goes to one p, or to any.
    std::vector<List> lists(at(ranks * count));
    for (int64_t i = 0, end = 0, runs = random.between(0, 400); i < runs;
         ++i, end += random.between(0, 3) / 3) {
      const int64_t piece = in_blocks ? count - 1 - (i * count / runs) : random.between(0, count - 1);
      const int64_t length = random.between(1, 20);
      lists[at((random.between(0, ranks - 1) * count) + piece)].push_back(
          {std::exchange(end, end + length), length});
    }
    Bytes model = random.bytes(random.between(0, 3000));
    const ScratchFile scratch(model);
    std::vector<Bytes> buffers;
    std::vector<WritePiece> writes;
    std::vector<List> own;
    const auto offsets_of = [](const List& list) {
      Numbers offsets;
      for (const auto [offset, length] : list) {
        for (int64_t i = 0; i < length; ++i) offsets.push_back(11 + offset + i);
      }
      return offsets;
    };
    for (std::size_t i = 0; i < lists.size(); ++i) {
      if (!random.one_in(4)) random.shuffle(lists[i]);
      const int64_t size = std::ssize(offsets_of(lists[i]));
      Bytes buffer = random.bytes(size * spacing);
      write_model(model, gather(buffer.data(), View{0, type, {0}}.offsets(0, size)), offsets_of(lists[i]));
      if (std::cmp_not_equal(i / at(count), world_rank())) continue;
      writes.push_back(
          {buffers.emplace_back(std::move(buffer)).data(), size, type, from_segments(lists[i]), 11});
      own.push_back(lists[i]);
    }
    File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR, info.get());
    file.write_all(writes);
    share_between_nodes([&] { file.sync(); });
    REQUIRE(same(scratch.contents(), model));

    // Reads may repeat bytes, and may reach past the end.
    model.resize(at(random.one_in(2) ? std::ssize(model) : random.between(0, std::ssize(model))));
    file.set_size(std::ssize(model));
    if (random.one_in(3)) own[0].insert(own[0].end(), {{5, 30}, {20, 30}});
    std::vector<Bytes> expected;
    std::vector<ReadPiece> reads;
    int64_t held = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      const Numbers offsets = offsets_of(own[i]);
      expected.push_back(buffers[i] = random.bytes(std::ssize(offsets) * spacing));
      for (std::size_t k = 0; k < offsets.size(); ++k) {
        if (offsets[k] >= std::ssize(model)) continue;
        expected[i][k * at(spacing)] = model[at(offsets[k])];
        ++held;
      }
      reads.push_back({buffers[i].data(), std::ssize(offsets), type, from_segments(own[i]), 11});
    }
    REQUIRE(file.read_all(reads) == held);
    REQUIRE(std::ranges::equal(buffers, expected));
  }
}

TEST_CASE("large transposed and ghosted buffers reach the file in order") {
  const bool interleaved = GENERATE(false, true);
  constexpr int64_t cells = 70001;
  constexpr int64_t variables = 5;
  const Layout real = Layout::of<double>();
  const Layout type = resized(vector(cells, 1, variables + 4, real), 0, 8);
  const int64_t ranks = world_size();
  const int64_t me = world_rank();
  const auto value_of = [](int64_t rank, int64_t variable, int64_t cell) {
    return static_cast<double>((((rank * 10) + variable) * cells) + cell);
  };
  std::vector<double> memory(cells * (variables + 4), -1);
  std::vector<double> model(at(ranks * variables * cells));
  for (int64_t i = 0; i < std::ssize(model); ++i) {
    const int64_t rank = i % ranks;
    const int64_t variable = i / ranks % variables;
    const int64_t cell = i / ranks / variables;
    model[at(interleaved ? (((variable * cells) + cell) * ranks) + rank
                         : (((variable * ranks) + rank) * cells) + cell)] = value_of(rank, variable, cell);
    if (rank == me) memory[at((cell * (variables + 4)) + variable)] = value_of(rank, variable, cell);
  }
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_RDWR);
  const int64_t run = interleaved ? 1 : cells;
  file.set_view(8 * run * me, real, resized(contiguous(run, real), 0, 8 * run * ranks));
  file.write_at_all(0, memory.data(), variables, type);
  REQUIRE(std::ranges::equal(scratch.contents(), std::as_bytes(std::span(model))));

  // The last rank loses its last value.
  file.set_size((8 * std::ssize(model)) - 8);
  std::vector<double> read(memory.size(), -1);
  if (me == ranks - 1) memory[((cells - 1) * (variables + 4)) + variables - 1] = -1;
  CHECK(file.read_at_all(0, read.data(), variables, type) ==
        8 * ((cells * variables) - (me == ranks - 1 ? 1 : 0)));
  CHECK(std::ranges::equal(read, memory));
}

}  // namespace
}  // namespace typeflat::test
