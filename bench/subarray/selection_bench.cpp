

#include "harness.hpp"

#ifdef TYPEFLAT_BENCH_HDF5
#include "typeflat/hdf5.hpp"
#endif

namespace typeflat::bench {
namespace {

std::vector<Box> random_boxes(int64_t count, int64_t side) {
  Random random(count);
  std::vector<Box> boxes(at(count));
  for (Box& box : boxes)
    box = {{random.between(0, side - 8), random.between(0, side - 8)},
           {random.between(1, 8), random.between(1, 8)}};
  return boxes;
}

void race_boxes(Figures& figures, int64_t n) {
  const Shape from{n + 4, n + 4, n + 4};
  const Shape to{n + 1, n + 2, n + 3};
  const Box box{{2, 2, 2}, {n, n, n}};
  const Box place{{1, 1, 1}, box.count};
  std::vector<double> source(at(from.element_count()));
  std::array results{std::vector<double>(at(to.element_count())),
                     std::vector<double>(at(to.element_count()))};
  for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<double>(i);
  const auto loop = [n](double* out, auto value_at) {
    for (int64_t z = 0; z < n; ++z) {
      for (int64_t y = 0; y < n; ++y) {
        for (int64_t x = 0; x < n; ++x)
          out[((((z + 1) * (n + 2)) + y + 1) * (n + 3)) + x + 1] =
              value_at(((((z + 2) * (n + 4)) + y + 2) * (n + 4)) + x + 2);
      }
    }
  };
  const double value = 1.5;
  // Both write to one array while they are timed, since arrays differ in their pages.
  const auto compare = [&](const std::string& name, const auto& ours, const auto& value_at) {
    ours();
    loop(results[1].data(), value_at);
    require(results[0] == results[1], "box " + name);
    race(figures, {{name, ours}, {name + "_loop", [&] { loop(results[0].data(), value_at); }}});
  };
  compare(
      "copy", [&] { copy_box(from, source.data(), box, to, results[0].data(), place.start, 8); },
      [in = source.data()](int64_t i) { return in[i]; });
  compare(
      "fill", [&] { fill_box(to, results[0].data(), place, std::as_bytes(std::span(&value, 1))); },
      [value](int64_t) { return value; });
}

void unite(Figures& figures, int64_t count) {
  const int64_t side = nearest_side(100 * count, 1, 2);
  const std::vector<Box> boxes = random_boxes(count, side);
  int64_t elements = 0;
  race(figures, {{"seconds", [&] { elements = Selection::boxes({side, side}, boxes).element_count(); }}});
  Bytes bitmap(at(side * side));
  for (const Box& box : boxes) fill_box({side, side}, bitmap.data(), box, std::array{std::byte{1}});
  require(elements == std::ranges::count(bitmap, std::byte{1}), "union");
}

#ifdef TYPEFLAT_BENCH_HDF5
Selection selection_named(const std::string& kind, int64_t side) {
  const Shape shape{side, side};
  Selection strided = Selection::hyperslab(shape, {{0, 1}, {2, 3}, {side / 2, side / 3}, {1, 1}});
  Selection blocks = Selection::hyperslab(shape, {{1, 1}, {8, 8}, {side / 8, side / 8}, {5, 5}});
  if (kind == "strided") return strided;
  if (kind == "blocks") return blocks;
  if (kind == "two_slabs")
    return Selection::hyperslab(shape, {{0, 0}, {2, 4}, {side / 4, side / 4}, {1, 1}}) |
           (blocks - Selection::box(shape, {{0, 0}, {side / 2, side}}));
  if (kind == "boxes") return Selection::boxes(shape, random_boxes(side * side / 100, side));
  Random random(side);
  Numbers points(at(side * side / 8 * 2));
  for (int64_t& index : points) index = random.between(0, side - 1);
  return Selection::points(shape, points);
}

/// "once" starts from the dataspace; the other figures keep its Layout.
void race_hdf5(Figures& figures, const std::string& kind, int64_t side) {
  const hdf5::Handle dataspace = hdf5::dataspace_of(selection_named(kind, side));
  const Layout real = hdf5::layout_of(H5T_NATIVE_DOUBLE);
  const Layout layout = hdf5::selection_of(dataspace.get()).layout(real);
  const auto array = shared_buffer(0, layout.extent());
  auto packed = shared_buffer(1, layout.size());
  const auto gathered = shared_buffer(2, layout.size());
  const auto once = shared_buffer(3, layout.size());
  std::vector<hsize_t> list(at(layout.size() / 2));
  // The least that any converter must ask of HDF5.
  const auto ask = [&, id = dataspace.get()] {
    if (H5Sget_select_type(id) == H5S_SEL_POINTS) {
      H5Sget_select_elem_pointlist(id, 0, at(H5Sget_select_npoints(id)), list.data());
    } else if (H5Sis_regular_hyperslab(id) > 0) {
      H5Sget_regular_hyperslab(id, list.data(), list.data(), list.data(), list.data());
    } else {
      H5Sget_select_hyper_blocklist(id, 0, at(H5Sget_select_hyper_nblocks(id)), list.data());
    }
  };
  const auto supply = [](const void** data, std::size_t* size, void* bytes) -> herr_t {
    *data = static_cast<std::span<std::byte>*>(bytes)->data();
    *size = static_cast<std::span<std::byte>*>(bytes)->size();
    return 0;
  };
  race(figures,
       {{"pack_once", [&] { hdf5::gather(dataspace.get(), array.data(), H5T_NATIVE_DOUBLE, once); }},
        {"pack_limit",
         [&] {
           ask();
           pack(layout, array.data(), 1, packed);
         }},
        {"unpack_limit",
         [&] {
           ask();
           unpack(layout, packed, array.data(), 1);
         }},
        {"pack", [&] { pack(layout, array.data(), 1, packed); }},
        {"pack_hdf5",
         [&] {
           H5Dgather(dataspace.get(), array.data(), H5T_NATIVE_DOUBLE, gathered.size(), gathered.data(),
                     nullptr, nullptr);
         }},
        {"unpack_once", [&] { hdf5::scatter(dataspace.get(), packed, array.data(), H5T_NATIVE_DOUBLE); }},
        {"unpack", [&] { unpack(layout, packed, array.data(), 1); }},
        {"unpack_hdf5",
         [&] { H5Dscatter(supply, &packed, H5T_NATIVE_DOUBLE, dataspace.get(), array.data()); }}});
  require(std::ranges::equal(packed, gathered) && std::ranges::equal(once, gathered), "gather");
}

void convert_trillion(Figures& figures) {
  constexpr int64_t n = 1000000;
  const hdf5::Handle dataspace =
      hdf5::dataspace_of(Selection::hyperslab({3 * n, 3 * n}, {{0, 0}, {3, 3}, {n, n}, {}}));
  race(figures,
       {{"seconds", [&] {
           require(hdf5::selection_of(dataspace.get()).layout(Layout::of<float>()).segment_count() == n * n,
                   "conversion");
         }}});
}
#endif

}  // namespace

void add_selection_cases() {
  for (const int64_t n : {4, 6, 10, 37, 140, 300})
    add_case("box/" + std::to_string(n), [=](Figures& figures) { race_boxes(figures, n); });
  for (const int64_t count : {10000, 100000})
    add_case("union/" + std::to_string(count), [=](Figures& figures) { unite(figures, count); });
#ifdef TYPEFLAT_BENCH_HDF5
  add_case("hyperslab/trillion", convert_trillion);
  for (const std::string kind : {"strided", "blocks", "two_slabs", "boxes", "points"}) {
    for (const int64_t side : {48, 1500})
      add_case("hdf5/" + kind + '/' + std::to_string(side),
               [=](Figures& figures) { race_hdf5(figures, kind, side); });
  }
#endif
}

}  // namespace typeflat::bench
