#include "harness.hpp"

// Each builder beside MPI's constructor, commit and free, on drawn arguments of `count` entries.
namespace typeflat::bench {
namespace {

void race_builders(Figures& figures, int count) {
  Random random(drawn_seed());
  const auto draw = [&] { return static_cast<int>(random.between(1, 12)); };
  const Layout real = Layout::of<double>();
  const Layout integer = Layout::of<int>();
  Ints lengths;
  Ints starts;
  HostTypes::Addresses offsets;
  std::vector<Layout> layouts;
  std::vector<MPI_Datatype> types;
  for (int end = 0; std::ssize(lengths) < count; end = starts.back() + lengths.back()) {
    lengths.push_back(draw());
    starts.push_back(end + draw());
    offsets.push_back(MPI_Aint{8} * starts.back());
    const bool is_real = random.one_in(2);
    layouts.push_back(is_real ? real : integer);
    types.push_back(is_real ? MPI_DOUBLE : MPI_INT);
  }
  const int run = draw();
  const Ints sizes{count + 2, 14, 15};
  const Ints part{count, run, draw()};
  const Ints corner{1, 2, 3};
  const Ints cyclic(2, MPI_DISTRIBUTE_CYCLIC);
  const Ints square{count, count};
  const Ints blocks{run, run};
  const Ints grid{2, 2};
  const DistributedDimension dealt{count, Distribution::Cyclic, 2, run};

  const auto compare = [&](const std::string& name, const auto& ours, auto constructor,
                           const auto&... arguments) {
    const auto theirs = [&] {
      Datatype type = HostTypes::owned(constructor, arguments...);
      HostTypes::committed(type.get());
      return type;
    };
    MPI_Count size = 0;
    MPI_Type_size_x(theirs().get(), &size);
    require(ours().size() == size && ours().segment_count() == flatten(theirs().get()).segment_count(), name);
    race(figures, {{name, ours}, {name + "_peer", theirs}});
  };
  compare("contiguous", [&] { return contiguous(count, real); }, MPI_Type_contiguous, count, MPI_DOUBLE);
  compare(
      "vector", [&] { return vector(count, run, 13, real); }, MPI_Type_vector, count, run, 13, MPI_DOUBLE);
  compare("resized", [&] { return resized(real, 0, count); }, MPI_Type_create_resized, MPI_DOUBLE, 0, count);
  compare(
      "indexed", [&] { return indexed(lengths, starts, real); }, MPI_Type_indexed, count, lengths, starts,
      MPI_DOUBLE);
  compare(
      "indexed_block", [&] { return indexed_block(1, starts, real); }, MPI_Type_create_indexed_block, count,
      1, starts, MPI_DOUBLE);
  compare(
      "structure", [&] { return structure(lengths, offsets, layouts); }, MPI_Type_create_struct, count,
      lengths, offsets, types);
  compare(
      "subarray", [&] { return subarray(sizes, part, corner, real); }, MPI_Type_create_subarray, 3, sizes,
      part, corner, MPI_ORDER_C, MPI_DOUBLE);
  compare(
      "darray", [&] { return darray(0, {dealt, dealt}, real); }, MPI_Type_create_darray, 4, 0, 2, square,
      cyclic, blocks, grid, MPI_ORDER_C, MPI_DOUBLE);
}

}  // namespace

void add_builder_cases() {
  for (const int count : {10, 1000, 10000})
    add_case("build/" + std::to_string(count), [=](Figures& figures) { race_builders(figures, count); });
}

}  // namespace typeflat::bench
