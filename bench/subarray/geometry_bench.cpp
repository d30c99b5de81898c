#include <numeric>

#include "harness.hpp"

#ifdef TYPEFLAT_BENCH_HDF5
#include "typeflat/hdf5.hpp"
#endif

// Seeks, strided copies, decompositions and selections, each beside what a program would do without them.
namespace typeflat::bench {
namespace {

void race_seeks(Figures& figures, Random& random, int64_t count) {
  List list(at(count));
  Numbers ends;
  for (int64_t end = 0, size = 0; Segment & run : list) {
    run = {end + random.between(1, 48), random.between(1, 48)};
    end = run.offset + run.length;
    ends.push_back(size += run.length);
  }
  const Layout layout = from_segments(list);
  Numbers positions(1024);
  for (int64_t& position : positions) position = random.between(0, layout.size() - 1);
  const auto by_search = [&](int64_t position) {
    const std::size_t i = at(std::ranges::upper_bound(ends, position) - ends.begin());
    return list[i].offset + list[i].length - (ends[i] - position);
  };
  const auto back_by_search = [&](int64_t offset) {
    const std::size_t i = at(std::ranges::upper_bound(list, offset, {}, &Segment::offset) - list.begin() - 1);
    return ends[i] - (list[i].offset + list[i].length - offset);
  };
  Numbers offsets(positions.size());
  std::ranges::transform(positions, offsets.begin(), by_search);
  std::size_t next = 0;
  const auto in_turn = [&](const Numbers& from, const Numbers& to, auto seek) {
    return [&from, &to, &next, seek] {
      next = (next + 1) % 1024;
      require(seek(from[next]) == to[next], "a seek");
    };
  };
  race(figures, {{"offset_at",
                  in_turn(positions, offsets, [&](int64_t position) { return layout.offset_at(position); })},
                 {"offset_at_peer", in_turn(positions, offsets, by_search)},
                 {"position_at",
                  in_turn(offsets, positions, [&](int64_t offset) { return layout.position_at(offset); })},
                 {"position_at_peer", in_turn(offsets, positions, back_by_search)}});
}

/// Transposes `count` rows of doubles.
void race_strided(Figures& figures, Random& random, int64_t count) {
  const int64_t width = random.between(5, 24);
  std::vector<double> source(at(count * width));
  std::iota(source.begin(), source.end(), 0);
  std::array results{source, source};
  const auto loop = [&](double* to) {
    for (int64_t x = 0; x < width; ++x) {
      for (int64_t y = 0; y < count; ++y) to[(x * count) + y] = source[at((y * width) + x)];
    }
  };
  const auto ours = [&] {
    copy_strided({count, width}, source.data(), {8 * width, 8}, results[0].data(), {8, 8 * count}, 8);
  };
  ours();
  loop(results[1].data());
  require(results[0] == results[1], "a strided copy");
  race(figures, {{"copy_strided", ours}, {"copy_strided_peer", [&] { loop(results[0].data()); }}});
}

/// The peer makes the twelve faces of a periodic block as subarrays.
void race_halos(Figures& figures, int count) {
  const Layout real = Layout::of<double>();
  const auto ours = [&] {
    return halo_steps(decompose(MPI_COMM_SELF, {count, 20, 30}, {1, 1, 1}), real, true);
  };
  require(ours().size() == 6, "the halo steps");
  const auto by_hand = [&] {
    Ints grid(3);
    MPI_Dims_create(1, 3, grid.data());
    const std::array sizes{count + 2, 22, 32};
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      for (const int place : {0, 1, sizes[i] - 2, sizes[i] - 1}) {
        std::array part = sizes;
        std::array<int, 3> starts{};
        part[i] = 1;
        starts[i] = place;
        HostTypes::committed(
            HostTypes::owned(MPI_Type_create_subarray, 3, sizes, part, starts, MPI_ORDER_C, MPI_DOUBLE)
                .get());
      }
    }
  };
  race(figures, {{"halo_steps", ours}, {"halo_steps_peer", by_hand}});
}

#ifdef TYPEFLAT_BENCH_HDF5
void race_selections(Figures& figures, Random& random, int64_t count) {
  const int64_t side = nearest_side(400 * count, 1, 2);
  const Shape shape{side, side};
  const std::array sizes{at(side), at(side)};
  const auto as_sizes = [](const auto& values) { return reinterpret_cast<const hsize_t*>(&*values.begin()); };
  const auto drawn_boxes = [&] {
    std::vector<Box> boxes(at(count));
    for (Box& box : boxes)
      box = {{random.between(0, side - 8), random.between(0, side - 8)},
             {random.between(1, 8), random.between(1, 8)}};
    return Selection::boxes(shape, boxes);
  };
  const std::array sets{drawn_boxes(), drawn_boxes()};
  const std::array spaces{hdf5::dataspace_of(sets[0]), hdf5::dataspace_of(sets[1])};
  const auto united = [&] {
    return hdf5::Handle(H5Scombine_select(spaces[0].get(), H5S_SELECT_OR, spaces[1].get()),
                        "H5Scombine_select");
  };
  require(H5Sget_select_npoints(united().get()) == (sets[0] | sets[1]).element_count(), "a union");

  Numbers points(2 * at(count));
  for (int64_t& index : points) index = random.between(0, side - 1);
  const Hyperslab slab{{1, 2}, {5, 7}, {side / 8, side / 8}, {2, 3}};
  const hdf5::Handle space(H5Screate_simple(2, as_sizes(sizes), nullptr), "H5Screate_simple");
  race(figures, {{"points", [&] { Selection::points(shape, points); }},
                 {"points_peer",
                  [&] { H5Sselect_elements(space.get(), H5S_SELECT_SET, at(count), as_sizes(points)); }},
                 {"hyperslab", [&] { Selection::hyperslab(shape, slab); }},
                 {"hyperslab_peer", [&] {
                    H5Sselect_hyperslab(space.get(), H5S_SELECT_SET, as_sizes(slab.start),
                                        as_sizes(slab.stride), as_sizes(slab.count), as_sizes(slab.block));
                  }}});
  // Apart and last, since the many blocks that a union frees slow down the next allocations.
  race(figures, {{"union", [&] { return sets[0] | sets[1]; }}, {"union_peer", united}});
}
#endif

}  // namespace

void add_geometry_cases() {
  for (const int count : {10, 1000, 10000}) {
    add_case("geometry/" + std::to_string(count), [=](Figures& figures) {
      Random random(drawn_seed());
      race_seeks(figures, random, count);
      race_strided(figures, random, count);
      race_halos(figures, count);
#ifdef TYPEFLAT_BENCH_HDF5
      race_selections(figures, random, count);
#endif
    });
  }
}

}  // namespace typeflat::bench
