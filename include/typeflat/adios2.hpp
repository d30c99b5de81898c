#pragma once

#include <adios2.h>

#include <algorithm>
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
using Region = ::adios2::Box<::adios2::Dims>;

/// A variable, without its type.
struct AnyVariable {
  ::adios2::ShapeID kind;
  ::adios2::ArrayOrdering layout;  ///< Only builds for GPUs or Kokkos have one.
  ::adios2::Dims shape;
  std::size_t element_size;
  std::function<void(const Region&)> select;
  std::function<Region()> selected;
  std::function<std::size_t()> selected_count;
  std::function<void()> clear_memory_selection;
};

[[noreturn]] void refuse(const char* cause);

template <class T>
AnyVariable any_variable(::adios2::Variable<T>& variable) {
  if (!variable) refuse("the variable is null: it was not found, or has another type");
#ifdef ADIOS2_HAVE_GPU_SUPPORT
  if (variable.GetMemorySpace() == ::adios2::MemorySpace::GPU) refuse("the variable is set to GPU memory");
#endif
  auto layout = ::adios2::ArrayOrdering::Auto;
  if constexpr (requires { variable.GetArrayLayout(); }) layout = variable.GetArrayLayout();
  return {variable.ShapeID(),
          layout,
          variable.Shape(),
          sizeof(T),
          [&](const Region& box) { variable.SetSelection(box); },
          [&] { return Region(variable.Start(), variable.Count()); },
          [&] { return variable.SelectionSize(); },
          [&] { variable.SetMemorySelection({}); }};
}

/// Selects each box of `selection` in turn, and calls `move` with the Layout of its elements in the packed
/// data, and their number.
void for_each_box(const ::adios2::Engine& engine, const AnyVariable& variable, const Selection& selection,
                  const void* data, const std::function<void(const Layout&, std::size_t)>& move);

template <class T>
T* element_at(T* data, std::int64_t offset) {
  return data + (offset / std::int64_t{sizeof(T)});
}

/// Copies between the `places` of `data` and the elements of one box, towards whichever is not const.
template <class Data, class Element>
void copy(const Layout& places, Data* data, std::span<Element> box) {
  if constexpr (!std::is_trivially_copyable_v<Element>) {
    for (auto next = box.begin(); const auto [offset, length] : places.segments()) {
      for (Data& value : std::span(element_at(data, offset), element_at(data, offset + length))) {
        if constexpr (std::is_const_v<Data>) {
          *next++ = value;
        } else {
          value = *next++;
        }
      }
    }
  } else if constexpr (std::is_const_v<Data>) {
    pack(places, data, 1, std::as_writable_bytes(box));
  } else {
    unpack(places, std::as_bytes(box), data, 1);
  }
}
}  // namespace bridge

/// Writes the selected elements of a global array or value, box by box. `data` holds just those, in the
/// selection's order, and may be reused on return. The variable's dimensions are the selection's, reversed if
/// the IO has the other order. It is left with the last box selected, and without a memory selection.
template <class T>
void put(::adios2::Engine& engine, ::adios2::Variable<T> variable, const Selection& selection,
         const T* data) {
  std::vector<T> room;
  bridge::for_each_box(engine, bridge::any_variable(variable), selection, data,
                       [&](const Layout& places, std::size_t count) {
                         if (places.is_contiguous())
                           return engine.Put(variable, bridge::element_at(data, places.true_lower_bound()),
                                             ::adios2::Mode::Sync);
                         room.resize(std::max(room.size(), count));
                         bridge::copy(places, data, std::span(room).first(count));
                         engine.Put(variable, room.data(), ::adios2::Mode::Sync);
                       });
}

/// The mirror image of `put`. Elements that were never written are read as zero.
template <class T>
void get(::adios2::Engine& engine, ::adios2::Variable<T> variable, const Selection& selection, T* data) {
  // A batch costs ADIOS2 as much to start as this many single reads.
  constexpr int first_alone = 16;
  constexpr std::size_t batch_size = (std::size_t{1} << 20) / sizeof(T);
  std::vector<T> room;
  std::vector<std::pair<Layout, std::span<T>>> pending;
  std::size_t used = 0;
  const auto finish_batch = [&] {
    engine.PerformGets();
    for (const auto& [places, values] : pending) bridge::copy(places, data, values);
    pending.clear();
    used = 0;
  };
  std::int64_t boxes = 0;
  bridge::for_each_box(
      engine, bridge::any_variable(variable), selection, data, [&](const Layout& places, std::size_t count) {
        const bool is_alone = ++boxes <= first_alone;
        T* values = bridge::element_at(data, places.true_lower_bound());
        if (!places.is_contiguous()) {
          if (used + count > room.size()) {
            finish_batch();
            room.resize(std::max({room.size(), count, is_alone ? 0 : std::min(4 * room.size(), batch_size)}));
          }
          values = pending.emplace_back(places, std::span(room).subspan(used, count)).second.data();
          used += count;
        }
        std::fill_n(values, count, T{});  // ADIOS2 skips the elements that nobody wrote.
        engine.Get(variable, values);
        if (is_alone) finish_batch();
      });
  finish_batch();
}

}  // namespace typeflat::adios2
