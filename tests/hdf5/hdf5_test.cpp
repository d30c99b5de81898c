#include "typeflat/hdf5.hpp"

#include <bit>

#include "catch.hpp"
#include "sample.hpp"
#include "selections.hpp"

namespace typeflat::test {
namespace {

using hdf5::Handle;
using Sizes = std::vector<hsize_t>;

Sizes sizes_of(const Coordinates& values) { return {values.begin(), values.end()}; }

/// Packs and unpacks through `layout`, and compares with what HDF5 does on `dataspace`.
void check_against_hdf5(Random& random, const Selection& selection, hid_t dataspace) {
  const Layout layout = selection.layout(hdf5::layout_of(H5T_NATIVE_INT));
  REQUIRE(H5Sget_select_npoints(dataspace) == selection.element_count());
  if (layout.size() == 0) return;
  Bytes ours = random.bytes(layout.extent());
  Bytes packed(at(layout.size()));
  Bytes gathered(packed.size());
  pack(layout, ours.data(), 1, packed);
  REQUIRE(H5Dgather(dataspace, ours.data(), H5T_NATIVE_INT, gathered.size(), gathered.data(), nullptr,
                    nullptr) >= 0);
  REQUIRE(same(packed, gathered));
  random.fill(packed);
  REQUIRE(hdf5::gather(dataspace, ours.data(), H5T_NATIVE_INT, packed) == layout.size());
  REQUIRE(same(packed, gathered));

  Bytes theirs = ours;
  Bytes once = ours;
  random.fill(packed);
  REQUIRE(hdf5::scatter(dataspace, packed, once.data(), H5T_NATIVE_INT) == layout.size());
  unpack(layout, packed, ours.data(), 1);
  const auto supply = [](const void** data, std::size_t* size, void* bytes) -> herr_t {
    *data = static_cast<Bytes*>(bytes)->data();
    *size = static_cast<Bytes*>(bytes)->size();
    return 0;
  };
  REQUIRE(H5Dscatter(supply, &packed, H5T_NATIVE_INT, dataspace, theirs.data()) >= 0);
  REQUIRE(same(ours, theirs));
  REQUIRE(same(once, theirs));
}

TEST_CASE("selections become dataspaces and come back") {
  for (const int64_t seed : seeds(600)) {
    Random random(seed);
    INFO("seed " << seed);
    const Shape shape = random_shape(random, random.pick({Order::C, Order::Fortran}));
    const auto [selection, offsets] = random_selection(random, shape);
    const Handle dataspace = hdf5::dataspace_of(selection);
    check_against_hdf5(random, selection, dataspace.get());
    REQUIRE(element_offsets(hdf5::selection_of(dataspace.get()).layout(Layout::of<int>()), 4) == offsets);
  }
}

TEST_CASE("HDF5's own set operations and offsets are followed") {
  int corrupted = 0;
  for (const int64_t seed : seeds(600)) {
    Random random(seed);
    INFO("seed " << seed);
    const Shape shape = random_shape(random, Order::C);
    if (shape.rank() == 0) continue;
    Sizes sizes = sizes_of(shape.sizes());
    for (hsize_t& size : sizes) size += 2;
    const Handle dataspace(H5Screate_simple(static_cast<int>(shape.rank()), sizes.data(), nullptr),
                           "H5Screate_simple");
    for (int64_t i = 0, slabs = random.between(1, 3); i < slabs; ++i) {
      const Hyperslab slab = random_hyperslab(random, shape);
      const H5S_seloper_t operation =
          i == 0 ? H5S_SELECT_SET
                 : random.pick({H5S_SELECT_OR, H5S_SELECT_AND, H5S_SELECT_XOR, H5S_SELECT_NOTB});
      H5Sselect_hyperslab(dataspace.get(), operation, sizes_of(slab.start).data(),
                          sizes_of(slab.stride).data(), sizes_of(slab.count).data(),
                          sizes_of(slab.block).data());
    }
    if (random.one_in(6))
      H5Sselect_elements(dataspace.get(), H5S_SELECT_SET, 1,
                         sizes_of(random_hyperslab(random, shape).start).data());
    if (random.one_in(2)) H5Soffset_simple(dataspace.get(), std::vector<hssize_t>(shape.rank(), 2).data());
    if (mismatch([&] { hdf5::selection_of(dataspace.get()); }, ErrorClass::Arg, "HDF5 contradicts itself")
            .empty()) {
      ++corrupted;
    } else {
      check_against_hdf5(random, hdf5::selection_of(dataspace.get()), dataspace.get());
    }
  }
  CHECK(corrupted < std::ssize(seeds(12)));
}

TEST_CASE("large selections are gathered") {
  Random random(1);
  const Shape shape{6, 3, 4000};
  const Selection comb = Selection::hyperslab(shape, {{0, 0, 1}, {2, 1, 3}, {3, 3, 1300}, {}});
  for (const Selection& selection : {comb, comb | Selection::box(shape, {{1, 0, 5}, {1, 2, 70}})})
    check_against_hdf5(random, selection, hdf5::dataspace_of(selection).get());
  CHECK_ERROR(hdf5::gather(hdf5::dataspace_of(comb).get(), &shape, H5T_NATIVE_INT, {}), Truncate,
              "too short");
}

TEST_CASE("special dataspaces") {
  CHECK(hdf5::selection_of(Handle(H5Screate(H5S_NULL), "H5Screate").get()).element_count() == 0);
  CHECK(hdf5::selection_of(Handle(H5Screate(H5S_SCALAR), "H5Screate").get()).element_count() == 1);
  constexpr int64_t n = 1000000;
  const Handle huge = hdf5::dataspace_of(Selection::hyperslab({3 * n, 3 * n}, {{0, 0}, {3, 3}, {n, n}, {}}));
  CHECK(hdf5::selection_of(huge.get()).element_count() == n * n);
  const Handle small = hdf5::dataspace_of(Selection::all({4, 4}));
  H5Sselect_hyperslab(small.get(), H5S_SELECT_SET, Sizes{0, 3}.data(), nullptr, Sizes{1, 2}.data(), nullptr);
  CHECK_ERROR(hdf5::selection_of(small.get()), Arg, "dimension 1");
  H5Soffset_simple(small.get(), std::array<hssize_t, 2>{0, -4}.data());
  CHECK_ERROR(hdf5::selection_of(small.get()), Arg, "dimension 1");
  CHECK_ERROR(hdf5::dataspace_of(Selection::hyperslab({3 * n * n}, {{4}, {3}, {n * n / 2}, {}}) |
                                 Selection::box({3 * n * n}, {{0}, {2}})),
              Count, "the limit");
  const Handle unlimited = hdf5::dataspace_of(Selection::all({4}));
  H5Sselect_hyperslab(unlimited.get(), H5S_SELECT_SET, Sizes{0}.data(), Sizes{2}.data(),
                      Sizes{H5S_UNLIMITED}.data(), nullptr);
  CHECK_ERROR(hdf5::selection_of(unlimited.get()), Arg, "unlimited");
  CHECK_ERROR(hdf5::selection_of(H5T_NATIVE_INT), Arg, "not an HDF5 dataspace");
}

TEST_CASE("datatypes become Layouts and elements") {
  const Handle vector3(H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, Sizes{3}.data()), "H5Tarray_create2");
  const Handle colour(H5Tenum_create(H5T_NATIVE_INT64), "H5Tenum_create");
  const Handle name(H5Tcopy(H5T_C_S1), "H5Tcopy");
  H5Tenum_insert(colour.get(), "red", std::array<int64_t, 1>{1}.data());
  H5Tset_size(name.get(), 5);
  const Handle record(H5Tcreate(H5T_COMPOUND, 64), "H5Tcreate");
  H5Tinsert(record.get(), "position", 0, vector3.get());
  H5Tinsert(record.get(), "colour", 32, colour.get());
  H5Tinsert(record.get(), "name", 40, name.get());
  H5Tinsert(record.get(), "foreign", 48, H5T_STD_I32BE);
  const Layout layout = hdf5::layout_of(record.get());
  CHECK(layout.segment_list() == List{{0, 24}, {32, 13}, {48, 4}});
  CHECK(layout.extent() == 64);
  CHECK(layout.element_types() ==
        std::vector<ElementCount>{{Basic::Double, 3}, {Basic::Int64, 1}, {Basic::Char, 5}, {Basic::Byte, 4}});

  using enum Basic;
  for (const Basic basic : {Byte, Char, Int8, Uint8, Short, UnsignedShort, Int, Unsigned, Int64, Uint64,
                            Float, Double, LongDouble, DoubleComplex}) {
    CHECK(hdf5::element_of(hdf5::datatype_of(basic).get()) == basic);
  }
  CHECK(H5Tequal(hdf5::datatype_of(DoublePrecision).get(), H5T_NATIVE_DOUBLE) > 0);
  CHECK_ERROR(hdf5::datatype_of(Integer16), Type, "integer16");
  CHECK_ERROR(hdf5::element_of(H5T_STD_I32BE), Type, "no native number");
  CHECK(H5Tequal(hdf5::datatype_of(hdf5::layout_of(name.get())).get(), name.get()) > 0);
  H5Tset_size(name.get(), H5T_VARIABLE);
  CHECK_ERROR(hdf5::layout_of(name.get()), Type, "variable-length");
}

TEST_CASE("half precision is an element") {
  const Handle half = hdf5::datatype_of(Basic::Real2);
  std::array<float, 1> value{-1.5F};
  REQUIRE(H5Tconvert(H5T_NATIVE_FLOAT, half.get(), 1, value.data(), nullptr, H5P_DEFAULT) >= 0);
  CHECK(std::bit_cast<std::array<std::uint16_t, 2>>(value)[0] == 0xBE00);
  CHECK(hdf5::element_of(half.get()) == Basic::Real2);
  CHECK(hdf5::element_of(hdf5::datatype_of(Basic::Complex4).get()) == Basic::Complex4);
#ifdef H5T_IEEE_F16LE
  CHECK(hdf5::element_of(H5T_IEEE_F16LE) == Basic::Real2);
  CHECK_ERROR(hdf5::element_of(H5T_IEEE_F16BE), Type, "no native number");
#endif
#ifdef H5T_FLOAT_BFLOAT16LE
  CHECK_ERROR(hdf5::element_of(H5T_FLOAT_BFLOAT16LE), Type, "no native number");
#endif
}

#if H5_VERSION_GE(2, 0, 0)
TEST_CASE("HDF5 2's complex types are complex elements") {
  using enum Basic;
  CHECK(hdf5::element_of(H5T_NATIVE_FLOAT_COMPLEX) == FloatComplex);
  CHECK(hdf5::element_of(H5T_NATIVE_DOUBLE_COMPLEX) == DoubleComplex);
  CHECK(hdf5::element_of(H5T_NATIVE_LDOUBLE_COMPLEX) == LongDoubleComplex);
  CHECK(hdf5::element_of(H5T_COMPLEX_IEEE_F16LE) == Complex4);
  CHECK_ERROR(hdf5::element_of(H5T_COMPLEX_IEEE_F64BE), Type, "no native number");
  const Handle pair(H5Tarray_create2(H5T_COMPLEX_IEEE_F64LE, 1, Sizes{2}.data()), "H5Tarray_create2");
  const Handle record(H5Tcreate(H5T_COMPOUND, 48), "H5Tcreate");
  H5Tinsert(record.get(), "pair", 0, pair.get());
  H5Tinsert(record.get(), "foreign", 32, H5T_COMPLEX_IEEE_F32BE);
  CHECK(hdf5::layout_of(record.get()).element_types() ==
        std::vector<ElementCount>{{DoubleComplex, 2}, {Byte, 8}});
}
#endif

}  // namespace
}  // namespace typeflat::test
