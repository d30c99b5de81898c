#include "typeflat/adios2.hpp"

#include <unistd.h>

#include <filesystem>
#include <numeric>

#include "catch.hpp"
#include "selections.hpp"
#include "typeflat/hdf5.hpp"

namespace typeflat::test {
namespace {

/// A dataset that is written, reopened for reading, and then removed.
struct Dataset {
  ::adios2::ADIOS adios;
  std::string path =
      std::filesystem::temp_directory_path() / ("typeflat-" + std::to_string(getpid()) + ".bp");
  ::adios2::IO io;
  ::adios2::Engine engine;

  explicit Dataset(Order order = Order::C, const char* format = "BPFile") : io(declare("write", order)) {
    io.SetEngine(format);
    engine = io.Open(path, ::adios2::Mode::Write);
  }
  ::adios2::IO declare(const char* name, Order order) {
    using enum ::adios2::ArrayOrdering;
    return adios.DeclareIO(name, order == Order::C ? RowMajor : ColumnMajor);
  }
  void reopen(Order order = Order::C) {
    engine.Close();
    io = declare("read", order);
    engine = io.Open(path, ::adios2::Mode::ReadRandomAccess);
  }
  ~Dataset() {
    engine.Close();
    std::filesystem::remove_all(path);
  }
};

TEST_CASE("a strided, multi-block HDF5 selection is read back by ADIOS2") {
  using Sizes = std::array<hsize_t, 2>;
  const hdf5::Handle dataspace(H5Screate_simple(2, Sizes{8, 10}.data(), nullptr), "H5Screate_simple");
  H5Sselect_hyperslab(dataspace.get(), H5S_SELECT_SET, Sizes{1, 0}.data(), Sizes{4, 4}.data(),
                      Sizes{2, 3}.data(), Sizes{2, 2}.data());
  H5Sselect_hyperslab(dataspace.get(), H5S_SELECT_OR, Sizes{0, 1}.data(), nullptr, Sizes{2, 2}.data(),
                      nullptr);
  std::vector<long double> array(80);
  for (std::size_t i = 0; i < array.size(); ++i) array[i] = static_cast<long double>(i + 1) / 3;
  std::vector<long double> selected(at(H5Sget_select_npoints(dataspace.get())));
  H5Dgather(dataspace.get(), array.data(), H5T_NATIVE_LDOUBLE, selected.size() * sizeof(long double),
            selected.data(), nullptr, nullptr);

  Dataset dataset;
  const Selection selection = hdf5::selection_of(dataspace.get());
  adios2::put(dataset.engine, dataset.io.DefineVariable<long double>("a", {8, 10}, {0, 0}, {8, 10}),
              selection, selected.data());
  dataset.reopen();
  auto variable = dataset.io.InquireVariable<long double>("a");
  CHECK(variable.Type() == adios2::type_name_of(hdf5::element_of(H5T_NATIVE_LDOUBLE)));
  std::vector<long double> found(80);
  variable.SetSelection({{0, 0}, {8, 10}});
  dataset.engine.Get(variable, found.data(), ::adios2::Mode::Sync);
  const Numbers offsets = element_offsets(selection.layout(Layout::of<char>()), 1);
  for (std::size_t i = 0; i < array.size(); ++i)
    CHECK(found[i] == (std::ranges::count(offsets, i) == 1 ? array[i] : 0));
  CHECK(offsets.size() == 27);
}

TEST_CASE("random selections of either order are put and got through IOs of either order") {
  for (const int64_t seed : seeds(120)) {
    Random random(seed);
    INFO("seed " << seed);
    const Shape shape = random_shape(random, random.pick({Order::C, Order::Fortran}));
    const auto [selection, offsets] = random_selection(random, shape);
    const Order written = random.pick({Order::C, Order::Fortran});
    ::adios2::Dims sizes(shape.sizes().begin(), shape.sizes().end());
    if (written != shape.order()) std::ranges::reverse(sizes);
    Numbers everything(at(shape.element_count()));
    std::iota(everything.begin(), everything.end(), 0);
    Dataset dataset(written, random.pick({"BP4", "BP5"}));
    const auto define = [&](const char* name) {
      return dataset.io.DefineVariable<int64_t>(name, sizes, ::adios2::Dims(sizes.size()), sizes);
    };
    dataset.engine.Put(define("all"), everything.data(), ::adios2::Mode::Sync);
    adios2::put(dataset.engine, define("some"), selection, offsets.data());
    dataset.reopen(random.pick({Order::C, Order::Fortran}));
    for (const char* name : {"all", "some"}) {
      Numbers found(offsets.size(), -1);
      if (!offsets.empty())
        adios2::get(dataset.engine, dataset.io.InquireVariable<int64_t>(name), selection, found.data());
      REQUIRE(found == offsets);
    }
  }
}

TEST_CASE("a column of a square Fortran array is the same through IOs of either order") {
  const Order order = GENERATE(Order::C, Order::Fortran);
  Dataset dataset(order);
  dataset.engine.Put(dataset.io.DefineVariable<int>("a", {4, 4}, {0, 0}, {4, 4}), counting(16).data(),
                     ::adios2::Mode::Sync);
  dataset.reopen(order);
  Ints found(4);
  adios2::get(dataset.engine, dataset.io.InquireVariable<int>("a"),
              Selection::box(Shape({4, 4}, Order::Fortran), {{0, 1}, {4, 1}}), found.data());
  CHECK(found == Ints{4, 5, 6, 7});
}

TEST_CASE("an IO is ColumnMajor by default where the host language is Fortran") {
  ::adios2::ADIOS adios("", "Fortran");
  ::adios2::IO io = adios.DeclareIO("write");
  io.SetEngine("Null");
  ::adios2::Engine engine = io.Open("unused", ::adios2::Mode::Write);
  const auto variable = io.DefineVariable<int>("a", {2, 3}, {0, 0}, {2, 3});
  adios2::put(engine, variable, Selection::box(Shape({2, 3}, Order::Fortran), {{0, 1}, {2, 1}}),
              counting(2).data());
  CHECK(variable.Start() == ::adios2::Dims{0, 1});
  engine.Close();
}

TEST_CASE("a shape in the wrong order is refused with the orders") {
  Dataset dataset(Order::Fortran);
  CHECK_ERROR(adios2::put(dataset.engine, dataset.io.DefineVariable<int>("a", {2, 3}, {0, 0}, {2, 3}),
                          Selection::all({2, 3}), counting(6).data()),
              Arg, "reversed, since the IO is ColumnMajor");
}

TEST_CASE("the caller's memory, block and box selections do not change what is moved") {
  Dataset dataset(Order::C, GENERATE("BP4", "BP5"));
  auto variable = dataset.io.DefineVariable<int>("a", {8}, {0}, {4});
  const Ints values = counting(12, 1);
  variable.SetMemorySelection({{2}, {8}});
  adios2::put(dataset.engine, variable, Selection::box({8}, {{0}, {4}}), values.data());
  adios2::put(dataset.engine, variable, Selection::box({8}, {{4}, {4}}), &values[4]);
  CHECK(variable.Start() == ::adios2::Dims{4});
  dataset.reopen();
  variable = dataset.io.InquireVariable<int>("a");
  Ints found;
  dataset.engine.Get(variable, found, ::adios2::Mode::Sync);
  CHECK(found == counting(8, 1));

  variable.SetSelection({{0}, {4}});
  variable.SetMemorySelection({{2}, {8}});
  variable.SetBlockSelection(1);
  found.assign(8, -1);
  adios2::get(dataset.engine, variable, Selection::box({8}, {{0}, {4}}), found.data());
  CHECK(found == Ints{1, 2, 3, 4, -1, -1, -1, -1});
}

TEST_CASE("a variable with constant dimensions takes its own box, and no part of any other selection") {
  Dataset dataset;
  const auto define = [&](const char* name, std::size_t rows) {
    return dataset.io.DefineVariable<int>(name, {3, 2}, {0, 0}, {rows, 2}, ::adios2::ConstantDims);
  };
  const Ints values = counting(6, 1);
  adios2::put(dataset.engine, define("all", 3), Selection::all({3, 2}), values.data());
  adios2::put(dataset.engine, define("points", 1), Selection::points({3, 2}, {0, 0, 0, 1}), values.data());
  const auto row = define("row", 1);
  CHECK_ERROR(adios2::put(dataset.engine, row, Selection::hyperslab({3, 2}, {{0, 0}, {2, 1}, {2, 2}, {}}),
                          values.data()),
              Arg, "constant dimensions");
  CHECK_ERROR(adios2::put(dataset.engine, row, Selection::box({3, 2}, {{1, 0}, {1, 2}}), values.data()), Arg,
              "constant dimensions");
  CHECK_ERROR(adios2::put(dataset.engine, row, Selection::points({3, 2}, {0, 1, 0, 0}), values.data()), Arg,
              "constant dimensions");
  dataset.reopen();
  CHECK(!dataset.io.InquireVariable<int>("row"));
  Ints found(6);
  adios2::get(dataset.engine, dataset.io.InquireVariable<int>("all"), Selection::all({3, 2}), found.data());
  CHECK(found == values);
  adios2::get(dataset.engine, dataset.io.InquireVariable<int>("points"), Selection::all({3, 2}),
              found.data());
  CHECK(found == Ints{1, 2, 0, 0, 0, 0});
}

TEST_CASE("what has no global coordinates is refused with the cause, and read once it has them") {
  Dataset dataset;
  const Ints values = counting(2, 1);
  const auto put = [&](const ::adios2::Variable<int>& variable) {
    adios2::put(dataset.engine, variable, Selection::all({2}), values.data());
  };
  const auto joined = dataset.io.DefineVariable<int>("joined", {::adios2::JoinedDim}, {}, {2});
  const auto single = dataset.io.DefineVariable<int>("single", {::adios2::LocalValueDim});
  CHECK_ERROR(put(dataset.io.DefineVariable<int>("local", {}, {}, {2})), Arg, "local array");
  CHECK_ERROR(put(joined), Arg, "joined array");
  CHECK_ERROR(put(single), Arg, "local value");
  CHECK_ERROR(put(dataset.io.InquireVariable<int>("missing")), Arg, "the variable is null");
  ::adios2::Engine unopened;
  CHECK_ERROR(adios2::put(unopened, dataset.io.DefineVariable<int>("a", {2}, {0}, {2}), Selection::all({2}),
                          values.data()),
              Arg, "the engine is not open");
  for (int block = 0; block < 2; ++block) dataset.engine.Put(joined, values.data(), ::adios2::Mode::Sync);
  dataset.engine.Put(single, 7);
  dataset.reopen();
  Ints found(2);
  adios2::get(dataset.engine, dataset.io.InquireVariable<int>("joined"), Selection::box({4}, {{1}, {2}}),
              found.data());
  CHECK(found == Ints{2, 1});
  adios2::get(dataset.engine, dataset.io.InquireVariable<int>("single"), Selection::all({1}), found.data());
  CHECK(found[0] == 7);
}

TEST_CASE("the selected step is read, in the shape that it has") {
  Dataset dataset(Order::C, GENERATE("BP4", "BP5"));
  auto variable = dataset.io.DefineVariable<int>("a", {1}, {0}, {1});
  for (const int size : {2, 3}) {
    dataset.engine.BeginStep();
    variable.SetShape({at(size)});
    adios2::put(dataset.engine, variable, Selection::all({size}), counting(size, 10 * size).data());
    dataset.engine.EndStep();
  }
  dataset.reopen();
  variable = dataset.io.InquireVariable<int>("a");
  variable.SetStepSelection({1, 1});
  Ints found(3);
  adios2::get(dataset.engine, variable, Selection::all({3}), found.data());
  CHECK(found == Ints{30, 31, 32});
}

TEST_CASE("elements that were never written are zero") {
  Dataset dataset;
  const Ints values = counting(10, 1);
  adios2::put(dataset.engine, dataset.io.DefineVariable<int>("a", {2, 6}, {0, 0}, {2, 6}),
              Selection::boxes({2, 6}, std::array{Box{{0, 0}, {1, 6}}, Box{{1, 0}, {1, 4}}}), values.data());
  dataset.reopen();
  const auto variable = dataset.io.InquireVariable<int>("a");
  Ints found(8, -1);
  adios2::get(dataset.engine, variable, Selection::hyperslab({2, 6}, {{0, 0}, {1, 3}, {2, 2}, {1, 2}}),
              found.data());
  CHECK(found == Ints{1, 2, 4, 5, 7, 8, 10, 0});
  adios2::get(dataset.engine, variable, Selection::boxes({2, 6}, std::array{Box{{0, 2}, {2, 4}}}),
              found.data());
  CHECK(found == Ints{3, 4, 5, 6, 9, 10, 0, 0});
}

TEST_CASE("many stripes are read in batches") {
  const Selection stripes = Selection::hyperslab({300, 2000}, {{0, 1}, {1, 10}, {300, 200}, {1, 7}});
  const Ints values = counting(300 * 200 * 7);
  Dataset dataset;
  adios2::put(dataset.engine, dataset.io.DefineVariable<int>("a", {300, 2000}, {0, 0}, {300, 2000}), stripes,
              values.data());
  dataset.reopen();
  const auto variable = dataset.io.InquireVariable<int>("a");
  Ints found(values.size());
  adios2::get(dataset.engine, variable, stripes, found.data());
  CHECK((found == values));
  CHECK_ERROR(adios2::get<int>(dataset.engine, variable, stripes, nullptr), Buffer, "data is null");
}

TEST_CASE("several steps at once are refused") {
  Dataset dataset;
  const auto written = dataset.io.DefineVariable<int>("a", {1}, {0}, {1});
  int value = 0;
  for (; value < 2; ++value) {
    dataset.engine.BeginStep();
    adios2::put(dataset.engine, written, Selection::all({1}), &value);
    dataset.engine.EndStep();
  }
  dataset.reopen();
  auto variable = dataset.io.InquireVariable<int>("a");
  variable.SetStepSelection({0, 2});
  CHECK_ERROR(adios2::get(dataset.engine, variable, Selection::all({1}), &value), Arg, "one step at a time");
}

TEST_CASE("types and strings keep their whole value") {
  Dataset dataset;
  const std::string text(300, 'x');
  adios2::put(dataset.engine, dataset.io.DefineVariable<std::string>("text"), Selection::all({}), &text);
  CHECK_ERROR(adios2::put(dataset.engine, dataset.io.DefineVariable<char>("c", {3}, {0}, {3}),
                          Selection::all({4}), text.data()),
              Arg, "dimension 0");
  CHECK_ERROR(adios2::put(dataset.engine, dataset.io.DefineVariable<char>("local", {}, {}, {3}),
                          Selection::all({}), text.data()),
              Arg, "local array");
  dataset.reopen();
  std::string found;
  adios2::get(dataset.engine, dataset.io.InquireVariable<std::string>("text"), Selection::all({}), &found);
  CHECK(found == text);

  const hdf5::Handle colour(H5Tenum_create(H5T_NATIVE_UINT64), "H5Tenum_create");
  CHECK(adios2::type_name_of(hdf5::element_of(colour.get())) == ::adios2::GetType<std::uint64_t>());
  CHECK(adios2::type_name_of(Basic::CxxFloatComplex) == ::adios2::GetType<std::complex<float>>());
  CHECK(adios2::element_of(::adios2::GetType<long double>()) == Basic::LongDouble);
  CHECK(adios2::element_of(::adios2::GetType<std::string>()) == Basic::Char);
  CHECK(adios2::type_name_of(contiguous(300, Layout::of<char>())) == ::adios2::GetType<std::string>());
  CHECK_ERROR(adios2::type_name_of(Basic::LongDoubleComplex), Type, "c_long_double_complex");
  CHECK_ERROR(adios2::element_of("struct"), Type, "struct");
}

}  // namespace
}  // namespace typeflat::test
