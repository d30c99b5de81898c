#include "signature.hpp"

#include "normalise.hpp"
#include "walk.hpp"

namespace typeflat::detail {

NodePtr packed_signature(const NodePtr& node, Element (*convert)(Element)) {
  if (!node) return nullptr;
  return fold<NodePtr>(*node, [convert](const Node& part, const auto& signature_of) {
    if (!part.is_mixed()) {
      const Element element = convert != nullptr ? convert(part.element) : part.element;
      return make_run(multiply(part.elements, element.size), element);
    }
    if (part.child) {
      const NodePtr& child = signature_of(*part.child);
      return make_repeat(part.count, child->size, child);
    }
    std::vector<Placed> entries;
    int64_t size = 0;
    for (const NodePtr& child : part.children) {
      entries.push_back({size, signature_of(*child)});
      size = add(size, entries.back().size());
    }
    return make_sequence(std::move(entries), Typing::Typed).node;
  });
}

Element only_element_of(const Layout& value) {
  const NodePtr& node = value.data().typed.node;
  const bool is_text =
      node && node->is_run() && (node->element == Basic::Char || node->element == Basic::Character);
  if (value.element_count() != 1 && !is_text)
    fail(ErrorClass::Type, "a Layout of ", value.element_count(),
         " elements is neither one number nor a string");
  return node->element;
}

}  // namespace typeflat::detail
