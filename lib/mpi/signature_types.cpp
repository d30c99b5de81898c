#include "signature_types.hpp"

#include <climits>
#include <deque>
#include <mutex>

#include "normalise.hpp"
#include "signature.hpp"

namespace typeflat::detail {
namespace {

/// A Layout's elements side by side, as `repeats` of the shortest `unit`.
struct Signature : Derived {
  NodePtr unit;
  int64_t repeats = 1;
};

const Signature& signature_of(const LayoutData& layout) {
  return layout.derived.get<Signature>(Slot::Signature, [&] {
    auto signature = std::make_unique<Signature>();
    const NodePtr all = packed_signature(layout.typed.node);
    signature->unit = all->is_run()               ? make_run(all->element.size, all->element)
                      : all->kind == Kind::Repeat ? all->child
                                                  : all;
    signature->repeats = all->size / signature->unit->size;
    return signature;
  });
}

class RecentTypes {
 public:
  static RecentTypes& all() {
    static RecentTypes& types = *new RecentTypes();
    return types;
  }

  std::shared_ptr<const Datatype> get(const NodePtr& unit, int64_t repeats) {
    constexpr std::size_t most_kept = 16;
    constexpr int64_t most_entries_kept = 1024;
    const auto make = [&] {
      const NodePtr node = make_repeat(repeats, unit->size, unit);
      return std::make_shared<const Datatype>(to_datatype(make_layout({0, node}, {0, node->size})));
    };
    if (unit->elements > most_entries_kept) return make();
    const std::lock_guard guard(mutex_);
    for (const Entry& entry : entries_) {
      if (entry.repeats == repeats && same_shape(*entry.unit, *unit, Typing::Typed)) return entry.type;
    }
    if (!is_open_) return make();
    entries_.push_front({unit, repeats, make()});
    if (entries_.size() > most_kept) entries_.pop_back();
    return entries_.front().type;
  }

 private:
  struct Entry {
    NodePtr unit;
    int64_t repeats;
    std::shared_ptr<const Datatype> type;
  };

  RecentTypes() {
    at_finalize([] {
      const std::lock_guard guard(all().mutex_);
      all().entries_.clear();
      all().is_open_ = false;
    });
  }

  std::mutex mutex_;
  std::deque<Entry> entries_;
  bool is_open_ = true;
};

}  // namespace

SignatureType signature_type(const LayoutData& layout, int64_t count) {
  const Signature& signature = signature_of(layout);
  const NodePtr& unit = signature.unit;
  const int64_t repeats = count * signature.repeats;
  const bool is_one_type = repeats > INT_MAX || is_worth_grouping(*unit, repeats);
  if (!is_one_type && unit->is_run())
    return {static_cast<int>(repeats), predefined_type(unit->element), nullptr};
  auto owner = RecentTypes::all().get(unit, is_one_type ? repeats : 1);
  return {is_one_type ? 1 : static_cast<int>(repeats), owner->get(), std::move(owner)};
}

}  // namespace typeflat::detail
