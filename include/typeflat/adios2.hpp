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
/// The way back. A string is a sequence of `Basic::Char`.
Element element_of(const std::string& type_name);

namespace detail {
/// Calls `move` with each box of `selection`, and the Layout of its elements in the packed data.
void for_each_box(const Selection& selection, const ::adios2::Dims& shape, std::size_t element_size,
                  const std::function<void(const ::adios2::Box<::adios2::Dims>&, const Layout&)>& move);
}  // namespace detail

/// Writes the selected elements of a global array or value, box by box. `data` holds just those, in the
/// selection's order, and may be reused on return.
template <class T>
void put(::adios2::Engine& engine, ::adios2::Variable<T> variable, const Selection& selection,
         const T* data) {
  std::vector<T> box_data;
  detail::for_each_box(selection, variable.Shape(), sizeof(T), [&](const auto& box, const Layout& places) {
    if (!box.first.empty()) variable.SetSelection(box);
    box_data.resize(static_cast<std::size_t>(places.size()) / sizeof(T));
    if constexpr (std::is_trivially_copyable_v<T>) {
      pack(places, data, 1, std::as_writable_bytes(std::span(box_data)));
    } else {
      box_data[0] = *data;  // A string is always a single value.
    }
    engine.Put(variable, box_data.data(), ::adios2::Mode::Sync);
  });
}

/// The mirror image of `put`.
template <class T>
void get(::adios2::Engine& engine, ::adios2::Variable<T> variable, const Selection& selection, T* data) {
  std::vector<std::pair<Layout, std::vector<T>>> boxes;
  detail::for_each_box(selection, variable.Shape(), sizeof(T), [&](const auto& box, const Layout& places) {
    if (!box.first.empty()) variable.SetSelection(box);
    engine.Get(variable,
               boxes.emplace_back(places, static_cast<std::size_t>(places.size()) / sizeof(T)).second.data());
  });
  engine.PerformGets();
  for (const auto& [places, box_data] : boxes) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      unpack(places, std::as_bytes(std::span(box_data)), data, 1);
    } else {
      *data = box_data[0];
    }
  }
}

}  // namespace typeflat::adios2
