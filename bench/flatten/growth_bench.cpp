#include <cstring>

#include "harness.hpp"

// The operations without a benchmark of their own, on drawn lists: beside a peer if there is one, and as
// sizes grow.
namespace typeflat::bench {
namespace {

List drawn_list(Random& random, int64_t count) {
  List list(at(count));
  for (int64_t end = 0; Segment & run : list) {
    run = {end + (4 * random.between(1, 12)), 4 * random.between(1, 12)};
    end = run.offset + run.length;
  }
  return list;
}

void race_list_copy(Figures& figures, const List& from, const List& to) {
  const auto source = shared_buffer(0, from.back().offset + from.back().length);
  std::array results{Bytes(at(to.back().offset + to.back().length)),
                     Bytes(at(to.back().offset + to.back().length))};
  const auto ours = [&] {
    std::array<ListPosition, 2> places;
    copy(from, source.data(), places[0], to, results[0].data(), places[1]);
  };
  const auto loop = [&] {
    Segment read = from[0];
    Segment written = to[0];
    for (std::size_t i = 0, j = 0;;) {
      const int64_t length = std::min(read.length, written.length);
      std::memcpy(&results[1][at(written.offset)], &source[at(read.offset)], at(length));
      read = {read.offset + length, read.length - length};
      written = {written.offset + length, written.length - length};
      if ((read.length == 0 && ++i == from.size()) || (written.length == 0 && ++j == to.size())) return;
      if (read.length == 0) read = from[i];
      if (written.length == 0) written = to[j];
    }
  };
  race(figures, {{"list_copy", ours}, {"list_copy_peer", loop}});
  require(results[0] == results[1], "list copy");
}

void race_lists(Figures& figures, int64_t count) {
  Random random(drawn_seed());
  List list = drawn_list(random, count);
  const Layout layout = from_segments(list);
  const Layout other = from_segments(drawn_list(random, count));
  race_list_copy(figures, list, other.segment_list());
  const Bytes stored = serialize(layout);
  require(
      deserialize(stored).segment_list() == list && flatten(to_datatype(layout).get()).segment_list() == list,
      "round trips");
  const auto by_hand = [&] {
    Ints lengths;
    HostTypes::Addresses offsets;
    for (const auto [offset, length] : list) {
      offsets.push_back(offset);
      lengths.push_back(static_cast<int>(length));
    }
    HostTypes host;
    HostTypes::committed(
        host.make(MPI_Type_create_hindexed, static_cast<int>(count), lengths, offsets, MPI_BYTE));
  };
  List shuffled = list;
  random.shuffle(shuffled);
  const Layout unordered = from_segments(shuffled);
  const std::array views{RankView{0, layout}, RankView{0, other}};
  const Shape shape{count, 64};
  Numbers coordinates(2 * at(count));
  for (std::size_t i = 0; i < coordinates.size(); ++i)
    coordinates[i] = random.between(0, shape.sizes()[i % 2] - 1);
  const Selection points = Selection::points(shape, coordinates);
  const Selection set = points & Selection::all(shape);
  race(figures,
       {
           {"from_segments", [&] { from_segments(list); }},
           {"serialize", [&] { serialize(layout); }},
           {"deserialize", [&] { deserialize(stored); }},
           {"to_datatype", [&] { to_datatype(layout); }},
           {"to_datatype_peer", by_hand},
           {"slice", [&] { require(layout.slice(1, layout.size()).size() == layout.size() - 1, "slice"); }},
           {"is_overlapping", [&] { require(!unordered.is_overlapping(), "overlap"); }},
       });
  // Apart, since the allocator makes the next call pay for their many small blocks.
  race(figures, {{"check_views", [&] { check_views(views); }},
                 {"set_operation", [&] { require((set ^ points).element_count() == 0, "set operation"); }},
                 {"chunks", [&] {
                    int64_t total = 0;
                    Chunking(shape, {16, 16}).for_each(set, Layout::of<int>(), [&](const ChunkPart& part) {
                      total += part.in_packed.size();
                    });
                    require(total == 4 * set.element_count(), "chunks");
                  }}});
}

}  // namespace

void add_growth_cases() {
  for (const int64_t count : {10, 10000, 100000})
    add_case("growth/" + std::to_string(count), [=](Figures& figures) { race_lists(figures, count); });
}

}  // namespace typeflat::bench
