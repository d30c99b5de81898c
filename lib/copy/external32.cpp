#include "typeflat/external32.hpp"

#include "buffer.hpp"
#include "external_values.hpp"
#include "normalise.hpp"
#include "signature.hpp"
#include "walk.hpp"

namespace typeflat {
namespace {

using namespace detail;

struct ExternalForm : Derived {
  int64_t size = 0;
  /// Set where reversing bytes is not enough: the elements as `pack` lays them out.
  NodePtr signature;
};

const ExternalForm& external_form(const Layout& layout) {
  return layout.data().derived.get<ExternalForm>(Slot::External, [&] {
    auto form = std::make_unique<ExternalForm>();
    for (const auto& [element, count] : layout.element_types()) {
      form->size = add(form->size, multiply(count, traits_of(element).external_size));
      if (!form->signature && needs_conversion(element))
        form->signature = packed_signature(layout.data().typed.node);
    }
    return form;
  });
}

/// One pass over the elements, through a scratch buffer that the copy engine fills or empties.
void convert_all(Direction direction, const TypedBuffer& buffer, const Node& signature, std::byte* external,
                 bool check_only) {
  alignas(64) std::array<std::byte, 8192> scratch;
  int64_t begin = 0;  // The position of the scratch buffer's first byte.
  int64_t used = 0;
  const auto start = [&] {
    if (direction == Pack)
      buffer.run(Pack, scratch.data(), begin, std::min(begin + std::ssize(scratch), buffer.size()));
  };
  const auto finish = [&] {
    if (direction == Unpack && !check_only) buffer.run(Unpack, scratch.data(), begin, begin + used);
    begin += std::exchange(used, 0);
  };
  start();
  for_each_run(signature, [&](int64_t, int64_t length, Element element) {
    for (int64_t left = length / element.size; left > 0;) {
      if (used + element.size > std::ssize(scratch)) {
        finish();
        start();
      }
      const int64_t count = std::min(left, (std::ssize(scratch) - used) / element.size);
      convert_values(direction, element, scratch.data() + used, external, count, check_only);
      used += count * element.size;
      external += count * traits_of(element).external_size;
      left -= count;
    }
  });
  finish();
}

int64_t run_external(Direction direction, const Layout& layout, const void* memory, int64_t count,
                     std::span<const std::byte> packed) {
  if (layout.data().checked_size(count) == 0) return 0;
  const ExternalForm& form = external_form(layout);
  const TypedBuffer buffer(direction == Pack ? "source" : "destination", layout, memory, count,
                           form.signature ? Swap::No : Swap::Yes);
  const int64_t size = multiply(form.size, count);
  std::byte* const external = checked_packed(packed, size);
  if (form.signature) {
    const NodePtr signature = make_repeat(count, layout.size(), form.signature);
    for (const bool check_only : {true, false})
      convert_all(direction, buffer, *signature, external, check_only);
  } else {
    buffer.run(direction, external);
  }
  return size;
}

}  // namespace

int64_t external32_size(const Layout& layout, int64_t count) {
  return multiply(external_form(layout).size, require_count("count", count));
}

int64_t pack_external32(const Layout& layout, const void* source, int64_t count,
                        std::span<std::byte> packed) {
  return run_external(Pack, layout, source, count, packed);
}

int64_t unpack_external32(const Layout& layout, std::span<const std::byte> packed, void* destination,
                          int64_t count) {
  return run_external(Unpack, layout, destination, count, packed);
}

}  // namespace typeflat
