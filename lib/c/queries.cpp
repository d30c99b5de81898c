#include "boundary.hpp"

using namespace typeflat;
using namespace typeflat::c;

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

int typeflat_layout_alignment(typeflat_layout layout, int64_t* alignment) {
  return guarded([&] { required("alignment", alignment) = layout_of(layout).alignment(); });
}

int typeflat_layout_element_count(typeflat_layout layout, int64_t* elements) {
  return guarded([&] { required("elements", elements) = layout_of(layout).element_count(); });
}

int typeflat_layout_is_contiguous(typeflat_layout layout, int64_t count, int* flag) {
  return guarded([&] { required("flag", flag) = static_cast<int>(layout_of(layout).is_contiguous(count)); });
}

int typeflat_layout_is_monotonic(typeflat_layout layout, int64_t count, int* flag) {
  return guarded([&] { required("flag", flag) = static_cast<int>(layout_of(layout).is_monotonic(count)); });
}

int typeflat_layout_is_overlapping(typeflat_layout layout, int64_t count, int* flag) {
  return guarded([&] { required("flag", flag) = static_cast<int>(layout_of(layout).is_overlapping(count)); });
}

int typeflat_layout_offset_at(typeflat_layout layout, int64_t position, int64_t* offset) {
  return guarded([&] { required("offset", offset) = layout_of(layout).offset_at(position); });
}

int typeflat_layout_position_at(typeflat_layout layout, int64_t offset, int64_t* position) {
  return guarded([&] { required("position", position) = layout_of(layout).position_at(offset); });
}

int typeflat_layout_describe(typeflat_layout layout, const char** text) {
  return guarded([&] {
    static thread_local std::string kept;
    kept = layout_of(layout).describe();
    required("text", text) = kept.c_str();
  });
}
