#pragma once

#include <adios2.h>

#include <functional>
#include <string>
#include <vector>

#include "typeflat/pack.hpp"
#include "typeflat/selection.hpp"

// The component typeflat::adios2.
namespace typeflat::adios2 {

/// ADIOS2's name for an element, as `Variable::Type` gives it. Throws if it has no counterpart.
std::string type_name_of(Element element);
/// The same for one element, or "string" for several characters.
std::string type_name_of(const Layout& value);
/// The way back. A string is a sequence of `Basic::Char`.
Element element_of(const std::string& type_name);

// What the templates below call.
namespace bridge {
/// Calls `move` with each box of `selection`, and the Layout of its elements in the packed data.
void for_each_box(const Selection& selection, const ::adios2::Dims& shape, std::size_t element_size,
                  const std::function<void(const ::adios2::Box<::adios2::Dims>&, const Layout&)>& move);
void require_one_global_step(::adios2::ShapeID kind, std::size_t selected, std::size_t expected);

/// Selects `box`, and returns room for its elements.
template <class T>
std::vector<T> select(::adios2::Variable<T>& variable, const ::adios2::Box<::adios2::Dims>& box,
                      const Layout& places) {
  if (!box.first.empty()) variable.SetSelection(box);
  const std::size_t count = static_cast<std::size_t>(places.size()) / sizeof(T);
  require_one_global_step(variable.ShapeID(), variable.SelectionSize(), count);
  return std::vector<T>(count);
}

/// Calls `visit` with the index of each `T` in `places`.
template <class T, class Visit>
void for_each_index(const Layout& places, Visit visit) {
  for (const auto [offset, length] : places.segments()) {
    for (std::int64_t done = 0; done < length; done += std::int64_t{sizeof(T)})
      visit(static_cast<std::size_t>(offset + done) / sizeof(T));
  }
}
}  // namespace bridge

/// Writes the selected elements of a global array or value, box by box. `data` holds just those, in the
/// selection's order, and may be reused on return. The variable is left with the last box selected.
template <class T>
void put(::adios2::Engine& engine, ::adios2::Variable<T> variable, const Selection& selection,
         const T* data) {
  bridge::for_each_box(selection, variable.Shape(), sizeof(T), [&](const auto& box, const Layout& places) {
    std::vector<T> box_data = bridge::select(variable, box, places);
    if constexpr (std::is_trivially_copyable_v<T>) {
      pack(places, data, 1, std::as_writable_bytes(std::span(box_data)));
    } else {
      bridge::for_each_index<T>(places,
                                [&, next = box_data.begin()](std::size_t i) mutable { *next++ = data[i]; });
    }
    engine.Put(variable, box_data.data(), ::adios2::Mode::Sync);
  });
}

/// The mirror image of `put`.
template <class T>
void get(::adios2::Engine& engine, ::adios2::Variable<T> variable, const Selection& selection, T* data) {
  std::vector<std::pair<Layout, std::vector<T>>> boxes;
  bridge::for_each_box(selection, variable.Shape(), sizeof(T), [&](const auto& box, const Layout& places) {
    engine.Get(variable, boxes.emplace_back(places, bridge::select(variable, box, places)).second.data());
  });
  engine.PerformGets();
  for (const auto& [places, box_data] : boxes) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      unpack(places, std::as_bytes(std::span(box_data)), data, 1);
    } else {
      bridge::for_each_index<T>(places,
                                [&, next = box_data.begin()](std::size_t i) mutable { data[i] = *next++; });
    }
  }
}

}  // namespace typeflat::adios2
