#include "memory/request.hpp"

#include "catch.hpp"
#include "testing.hpp"

namespace typeflat::test {
namespace {

/// Distinct cells of an array, in no order. Some lists have a late run that is no whole cell.
List draw_cells(Random& random, int64_t size) {
  const int64_t count = random.pick<int64_t>({3, 40, 300, 1500});
  const int64_t spacing = random.pick<int64_t>({1, 2, 5, 100, int64_t{1} << 45});
  List cells;
  for (int64_t i = 0, place = random.between(0, 70); i < count; ++i, place += random.between(1, spacing))
    cells.push_back({5 + (place * size), size});
  const Segment odd{cells.back().offset + (2 * size) + random.between(0, 1), random.between(1, size)};
  const bool keeps_neighbours = random.one_in(3);
  for (int64_t i = count - 1; i > 0; --i) {
    if (!keeps_neighbours || random.one_in(3)) std::swap(cells[at(i)], cells[at(random.between(0, i))]);
  }
  if (random.one_in(4)) cells.push_back(odd);
  return cells;
}

/// The offset of each byte of `runs` in turn.
Numbers bytes_in(const List& runs) {
  Numbers offsets;
  for (const auto [offset, length] : runs) {
    for (int64_t i = 0; i < length; ++i) offsets.push_back(offset + i);
  }
  return offsets;
}

TEST_CASE("a list of cells is sorted, and its memory follows in ranges that cut cells", "[requests]") {
  for (const int64_t seed : seeds(200)) {
    INFO("seed " << seed);
    Random random(seed);
    const int64_t size = random.pick<int64_t>({1, 4, 8, 12, 16, 20, 24, 64, 65});
    const List cells = draw_cells(random, size);
    const Layout where = from_segments(cells);
    // Side by side, one field of an array of structs, or in runs of another length.
    const int64_t run = random.pick<int64_t>({size, size, 3});
    const int64_t stride = run + random.pick<int64_t>({0, 8});
    const int64_t count = detail::divide_up(where.size(), run);
    const Layout type = resized(contiguous(run, Layout(Basic::Byte)), 0, stride);

    std::vector<std::pair<int64_t, int64_t>> model;
    for (int64_t position = 0; const int64_t offset : bytes_in(cells)) {
      model.emplace_back(offset, (position / run * stride) + (position % run));
      ++position;
    }
    std::ranges::sort(model);

    for (const detail::Flow flow : {detail::Write, detail::Read}) {
      Bytes memory = random.bytes(count * stride);
      Bytes packed = random.bytes(where.size());
      Bytes expected_memory = memory;
      Bytes expected_packed = packed;
      Numbers expected_offsets;
      for (std::size_t i = 0; i < model.size(); ++i) {
        expected_offsets.push_back(model[i].first);
        if (flow == detail::Write) expected_packed[i] = memory[at(model[i].second)];
        if (flow == detail::Read) expected_memory[at(model[i].second)] = packed[i];
      }
      detail::SortedRequest request(flow, {{{type, memory.data(), count}, where.data().bytes, where}},
                                    detail::Form::Native);
      REQUIRE((bytes_in(detail::make_layout(request.file().placed()).segment_list()) == expected_offsets));
      for (int64_t end = where.size(), begin = 0; end > 0; end = begin) {
        begin = std::max<int64_t>(end - random.between(1, random.pick<int64_t>({size, 600 * size})), 0);
        request.memory().copy(flow, packed.data() + begin, begin, end);
      }
      REQUIRE((memory == expected_memory && packed == expected_packed));
    }
  }
}

TEST_CASE("a cell that is picked twice is read twice, and never written", "[requests]") {
  for (const int64_t spacing : {1, 1000}) {
    List cells;
    for (const int64_t id : counting(500)) cells.push_back({4 * id * spacing, 4});
    Random(spacing).shuffle(cells);
    cells.push_back({spacing * 4 * 77, 4});
    const Layout where = from_segments(cells);
    Ints found(cells.size());
    const std::vector<detail::Mapping> mappings{{{Layout::of<int>(), found.data(), 501}, where.data().bytes}};
    CHECK_ERROR(detail::SortedRequest(detail::Write, mappings, detail::Form::Native), Type,
                "byte " + std::to_string(spacing * 4 * 77) + " of the file twice");
    Ints ids = counting(500);
    detail::SortedRequest(detail::Read, mappings, detail::Form::Native)
        .memory()
        .copy(detail::Read, reinterpret_cast<std::byte*>(ids.data()), 0, 2000);
    CHECK(
        std::ranges::equal(found, cells, {}, {}, [&](Segment cell) { return cell.offset / (4 * spacing); }));
  }
}

TEST_CASE("seeks and the test for overlap are right in a long, uneven list", "[requests]") {
  Random random(1);
  List runs;
  for (int64_t i = 0, end = 0; i < 20000; ++i) {
    const int64_t scale = random.one_in(5000) ? 1000000 : 1 + (i / 4000 % 2 * 50);
    runs.push_back({end + random.between(1, 9 * scale), random.between(1, 9 * scale)});
    end = runs.back().offset + runs.back().length;
  }
  const Layout list = from_segments(runs);
  int64_t wrong = 0;
  for (int64_t position = 0; const auto [offset, length] : runs) {
    wrong += list.position_at(offset - 1) != position || list.offset_at(position) != offset ? 1 : 0;
    position += length;
    wrong += list.position_at(offset + length - 1) != position - 1 ? 1 : 0;
  }
  CHECK(wrong == 0);
  random.shuffle(runs);
  CHECK(!from_segments(runs).is_overlapping());
  runs.push_back({runs[7].offset + runs[7].length - 1, 1});
  CHECK(from_segments(runs).is_overlapping());
}

}  // namespace
}  // namespace typeflat::test
