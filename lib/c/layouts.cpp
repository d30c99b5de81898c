#include "boundary.hpp"
#include "buffer.hpp"
#include "typeflat/builders.hpp"
#include "typeflat/serialize.hpp"
#include "typeflat/subarray.hpp"

using namespace typeflat;
using namespace typeflat::c;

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

int typeflat_layout_from_segments(int64_t count, const typeflat_segment* segments, typeflat_layout* layout) {
  return give_layout(layout, [&] { return from_segments(segments_at("segments", segments, count)); });
}

int typeflat_layout_slice(typeflat_layout whole, int64_t begin, int64_t end, typeflat_layout* layout) {
  return give_layout(layout, [&] { return layout_of(whole, "whole").slice(begin, end); });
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

int typeflat_layout_size(typeflat_layout layout, int64_t* size) {
  return guarded([&] { required("size", size) = layout_of(layout).size(); });
}

int typeflat_layout_get_extent(typeflat_layout layout, int64_t* lower_bound, int64_t* extent) {
  return guarded([&] {
    required("lower_bound", lower_bound) = layout_of(layout).lower_bound();
    required("extent", extent) = layout_of(layout).extent();
  });
}

int typeflat_layout_get_true_extent(typeflat_layout layout, int64_t* lower_bound, int64_t* extent) {
  return guarded([&] {
    required("lower_bound", lower_bound) = layout_of(layout).true_lower_bound();
    required("extent", extent) = layout_of(layout).true_extent();
  });
}

int typeflat_layout_segment_count(typeflat_layout layout, int64_t count, int64_t* segments) {
  return guarded([&] { required("segments", segments) = layout_of(layout).segment_count(count); });
}

int typeflat_layout_next_segments(typeflat_layout layout, int64_t count, int64_t* position, int64_t capacity,
                                  typeflat_segment* segments, int64_t* filled) {
  return guarded([&] {
    required("filled", filled) = 0;
    *filled = static_cast<int64_t>(layout_of(layout).next_segments(
        required("position", position), segments_at("segments", segments, capacity), count));
  });
}
