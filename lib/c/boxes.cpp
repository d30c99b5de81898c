#include "boundary.hpp"
#include "typeflat/box_copy.hpp"
#include "typeflat/grid.hpp"

using namespace typeflat;
using namespace typeflat::c;

int typeflat_box_copy(int ndims, const int64_t* counts, int order, int64_t element_size, const void* source,
                      const int64_t* source_sizes, const int64_t* source_starts, void* destination,
                      const int64_t* destination_sizes, const int64_t* destination_starts) {
  return guarded([&] {
    copy_box(Shape(given("source_sizes", source_sizes, ndims), order_of(order)), source,
             {given("source_starts", source_starts, ndims), given("counts", counts, ndims)},
             Shape(given("destination_sizes", destination_sizes, ndims), order_of(order)), destination,
             given("destination_starts", destination_starts, ndims), element_size);
  });
}

int typeflat_box_fill(int ndims, const int64_t* counts, int order, int64_t element_size, const void* value,
                      void* destination, const int64_t* sizes, const int64_t* starts) {
  return guarded([&] {
    fill_box(Shape(given("sizes", sizes, ndims), order_of(order)), destination,
             {given("starts", starts, ndims), given("counts", counts, ndims)},
             bytes_at("value", value, element_size));
  });
}

int typeflat_copy_strided(int ndims, const int64_t* counts, int64_t element_size, const void* source,
                          const int64_t* source_strides, void* destination,
                          const int64_t* destination_strides) {
  return guarded([&] {
    copy_strided(given("counts", counts, ndims), source, given("source_strides", source_strides, ndims),
                 destination, given("destination_strides", destination_strides, ndims), element_size);
  });
}

int typeflat_layout_hyperslab(int ndims, const int64_t* sizes, const int64_t* starts, const int64_t* strides,
                              const int64_t* counts, const int64_t* blocks, int order, typeflat_layout type,
                              typeflat_layout* layout) {
  return give_layout(layout, [&] {
    const Hyperslab slab{given("starts", starts, ndims), optional(strides, ndims),
                         given("counts", counts, ndims), optional(blocks, ndims)};
    return Selection::hyperslab(Shape(given("sizes", sizes, ndims), order_of(order)), slab)
        .layout(layout_of(type, "type"));
  });
}

int typeflat_layout_points(int ndims, const int64_t* sizes, int64_t count, const int64_t* coordinates,
                           int order, typeflat_layout type, typeflat_layout* layout) {
  return give_layout(layout, [&] {
    const Shape shape(given("sizes", sizes, ndims), order_of(order));
    if (count < 0 || count > Layout::max_list_size)
      fail(ErrorClass::Count, "count is ", count, ", not from 0 to ", Layout::max_list_size);
    return Selection::points(shape, array_of("coordinates", coordinates, count * ndims))
        .layout(layout_of(type, "type"));
  });
}

int typeflat_decompose(MPI_Comm comm, int ndims, const int64_t* sizes, const int64_t* grid,
                       const int64_t* ghosts, int order, MPI_Datatype element, int64_t* starts,
                       int64_t* counts, MPI_Datatype* filetype, MPI_Datatype* memory_type) {
  return guarded([&] {
    const Decomposition part = decompose(comm, Shape(given("sizes", sizes, ndims), order_of(order)),
                                         optional(ghosts, ndims), optional(grid, ndims));
    Datatype in_file = filetype != nullptr ? to_datatype(part.owned().layout(flatten(element))) : Datatype();
    if (memory_type != nullptr)
      *memory_type = to_datatype(part.interior().layout(flatten(element))).release();
    if (filetype != nullptr) *filetype = in_file.release();
    if (starts != nullptr) std::ranges::copy(part.block().start, starts);
    if (counts != nullptr) std::ranges::copy(part.block().count, counts);
  });
}

int typeflat_halo_steps(MPI_Comm comm, int ndims, const int64_t* sizes, const int64_t* grid,
                        const int64_t* ghosts, int order, MPI_Datatype element, int periodic,
                        typeflat_halo_step* steps, int* filled) {
  return guarded([&] {
    required("filled", filled) = 0;
    const Decomposition part = decompose(comm, Shape(given("sizes", sizes, ndims), order_of(order)),
                                         given("ghosts", ghosts, ndims), optional(grid, ndims));
    const std::span room = array_of("steps", steps, int64_t{2} * ndims);
    for (const HaloStep& step : halo_steps(part, flatten(element), periodic != 0)) {
      auto edge = std::make_unique<TypeflatLayout>(TypeflatLayout{step.edge});
      auto halo = std::make_unique<TypeflatLayout>(TypeflatLayout{step.halo});
      room[as_size((*filled)++)] = {edge.release(), halo.release(), step.to, step.from, step.bytes};
    }
  });
}
