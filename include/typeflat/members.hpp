#pragma once

#include <array>
#include <cstddef>
#include <tuple>

#include "typeflat/builders.hpp"

namespace typeflat {

/// The Layout of a member's type: a number, or an array of any dimensions.
template <class T>
struct MemberType {
  static Layout layout() { return Layout::of<T>(); }
};
template <class T, std::size_t Size>
struct MemberType<std::array<T, Size>> {
  static Layout layout() { return contiguous(Size, MemberType<T>::layout()); }
};
template <class T, std::size_t Size>
struct MemberType<T[Size]> : MemberType<std::array<T, Size>> {};  // NOLINT(*-avoid-c-arrays)

/// Some members of a struct, in the order given, with the struct's size as the extent:
/// `members(&Particle::id, &Particle::position)`. C++ takes an inherited member to be its base's, so name a
/// derived struct: `members<Derived>(...)`.
template <class Named = void, class... Member, class... Owner>
Layout members(Member Owner::*... pointers) {
  using First = std::tuple_element_t<0, std::tuple<Owner...>>;
  static_assert(!std::is_void_v<Named> || (std::is_same_v<Owner, First> && ...),
                "name the struct: members<T>(...)");
  using Struct = std::conditional_t<std::is_void_v<Named>, First, Named>;
  alignas(Struct) static constexpr std::array<std::byte, sizeof(Struct)> room{};
  const auto* const example = reinterpret_cast<const Struct*>(room.data());
  const std::array offsets{(reinterpret_cast<const std::byte*>(&(example->*pointers)) - room.data())...};
  const std::array lengths{(static_cast<void>(pointers), 1)...};
  return resized(structure(lengths, offsets, {MemberType<Member>::layout()...}), 0, sizeof(Struct));
}

}  // namespace typeflat
