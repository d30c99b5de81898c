#include "boundary.hpp"
#include "buffer.hpp"
#include "typeflat/builders.hpp"
#include "typeflat/serialize.hpp"
#include "typeflat/subarray.hpp"

using namespace typeflat;
using namespace typeflat::c;

namespace {

Distribution distribution_of(int distribution) {
  if (distribution == MPI_DISTRIBUTE_BLOCK) return Distribution::Block;
  if (distribution == MPI_DISTRIBUTE_CYCLIC) return Distribution::Cyclic;
  if (distribution == MPI_DISTRIBUTE_NONE) return Distribution::None;
  fail(ErrorClass::Arg, "a distribution is ", distribution, ", not MPI_DISTRIBUTE_BLOCK, _CYCLIC or _NONE");
}

}  // namespace

int typeflat_flatten(MPI_Datatype type, typeflat_layout* layout) {
  return give_layout(layout, [&] { return flatten(type); });
}

int typeflat_layout_free(typeflat_layout* layout) {
  return guarded([&] { delete std::exchange(required("layout", layout), nullptr); });
}

int typeflat_layout_to_datatype(typeflat_layout layout, MPI_Datatype* type) {
  return guarded([&] {
    required("type", type) = MPI_DATATYPE_NULL;
    *type = to_datatype(layout_of(layout)).release();
  });
}

int typeflat_layout_contiguous(int64_t count, typeflat_layout type, typeflat_layout* layout) {
  return give_layout(layout, [&] { return contiguous(count, layout_of(type, "type")); });
}

int typeflat_layout_vector(int64_t count, int64_t block_length, int64_t stride, typeflat_layout type,
                           typeflat_layout* layout) {
  return give_layout(layout, [&] { return vector(count, block_length, stride, layout_of(type, "type")); });
}

int typeflat_layout_hvector(int64_t count, int64_t block_length, int64_t stride, typeflat_layout type,
                            typeflat_layout* layout) {
  return give_layout(layout, [&] { return hvector(count, block_length, stride, layout_of(type, "type")); });
}

int typeflat_layout_indexed(int64_t count, const int64_t* block_lengths, const int64_t* displacements,
                            typeflat_layout type, typeflat_layout* layout) {
  return give_layout(layout, [&] {
    return indexed(array_of("block_lengths", block_lengths, count),
                   array_of("displacements", displacements, count), layout_of(type, "type"));
  });
}

int typeflat_layout_hindexed(int64_t count, const int64_t* block_lengths, const int64_t* displacements,
                             typeflat_layout type, typeflat_layout* layout) {
  return give_layout(layout, [&] {
    return hindexed(array_of("block_lengths", block_lengths, count),
                    array_of("displacements", displacements, count), layout_of(type, "type"));
  });
}

int typeflat_layout_indexed_block(int64_t count, int64_t block_length, const int64_t* displacements,
                                  typeflat_layout type, typeflat_layout* layout) {
  return give_layout(layout, [&] {
    return indexed_block(block_length, array_of("displacements", displacements, count),
                         layout_of(type, "type"));
  });
}

int typeflat_layout_hindexed_block(int64_t count, int64_t block_length, const int64_t* displacements,
                                   typeflat_layout type, typeflat_layout* layout) {
  return give_layout(layout, [&] {
    return hindexed_block(block_length, array_of("displacements", displacements, count),
                          layout_of(type, "type"));
  });
}

int typeflat_layout_struct(int64_t count, const int64_t* block_lengths, const int64_t* displacements,
                           const typeflat_layout* types, typeflat_layout* layout) {
  return give_layout(layout, [&] {
    std::vector<Layout> fields;
    for (typeflat_layout type : array_of("types", types, count))
      fields.push_back(layout_of(type, "one of the types"));
    return structure(array_of("block_lengths", block_lengths, count),
                     array_of("displacements", displacements, count), fields);
  });
}

int typeflat_layout_resized(typeflat_layout type, int64_t lower_bound, int64_t extent,
                            typeflat_layout* layout) {
  return give_layout(layout, [&] { return resized(layout_of(type, "type"), lower_bound, extent); });
}

int typeflat_layout_subarray(int ndims, const int64_t* sizes, const int64_t* subsizes, const int64_t* starts,
                             int order, typeflat_layout type, typeflat_layout* layout) {
  return give_layout(layout, [&] {
    return subarray(array_of("sizes", sizes, ndims), array_of("subsizes", subsizes, ndims),
                    array_of("starts", starts, ndims), layout_of(type, "type"), order_of(order));
  });
}

int typeflat_layout_darray(int rank, int ndims, const int64_t* sizes, const int* distributions,
                           const int64_t* blocks, const int64_t* grid, int order, typeflat_layout type,
                           typeflat_layout* layout) {
  return give_layout(layout, [&] {
    std::vector<DistributedDimension> dimensions(array_of("sizes", sizes, ndims).size());
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
      const int64_t block = array_of("blocks", blocks, ndims)[i];
      dimensions[i] = {sizes[i], distribution_of(array_of("distributions", distributions, ndims)[i]),
                       array_of("grid", grid, ndims)[i],
                       block == MPI_DISTRIBUTE_DFLT_DARG ? DistributedDimension::default_block : block};
    }
    return darray(rank, dimensions, layout_of(type, "type"), order_of(order));
  });
}

int typeflat_layout_from_segments(int64_t count, const typeflat_segment* segments, typeflat_layout* layout) {
  return give_layout(layout, [&] { return from_segments(segments_at("segments", segments, count)); });
}

int typeflat_layout_slice(typeflat_layout whole, int64_t begin, int64_t end, typeflat_layout* layout) {
  return give_layout(layout, [&] { return layout_of(whole, "whole").slice(begin, end); });
}

int typeflat_layout_clip(typeflat_layout whole, int64_t lower, int64_t upper, typeflat_layout* layout) {
  return give_layout(layout, [&] { return layout_of(whole, "whole").clip(lower, upper); });
}

int typeflat_layout_serialize(typeflat_layout layout, void* buffer, int64_t capacity, int64_t* size) {
  return guarded([&] {
    const std::vector<std::byte> bytes = serialize(layout_of(layout));
    required("size", size) = std::ssize(bytes);
    if (buffer != nullptr)
      std::ranges::copy(bytes, checked_packed(bytes_at("buffer", buffer, capacity), *size));
  });
}

int typeflat_layout_deserialize(const void* buffer, int64_t size, typeflat_layout* layout) {
  return give_layout(layout, [&] { return deserialize(bytes_at("buffer", buffer, size)); });
}
