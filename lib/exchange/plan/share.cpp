#include "share.hpp"

#include <unordered_map>

// As words, a Share is `fastest` and then each distinct level after those below it: the number of its spans,
// and for each its start, block, stride and count and the number of the level below. The one element is
// number 0.
namespace typeflat::detail::exchanging {
namespace {

int64_t write_level(const Level& level, Words& words, std::unordered_map<const Level*, int64_t>& numbers) {
  if (level.spans.empty()) return 0;
  if (const auto known = numbers.find(&level); known != numbers.end()) return known->second;
  Words own{std::ssize(level.spans)};
  for (const Span& span : level.spans)
    own.insert(own.end(),
               {span.start, span.block, span.stride, span.count, write_level(*span.below, words, numbers)});
  words.insert(words.end(), own.begin(), own.end());
  return numbers.emplace(&level, std::ssize(numbers) + 1).first->second;
}

}  // namespace

Words Share::to_words() const {
  Words words{fastest};
  std::unordered_map<const Level*, int64_t> numbers;
  write_level(*set, words, numbers);
  return words;
}

Share Share::from_words(const Words& words) {
  std::vector<LevelPtr> levels{one_element()};
  for (auto word = words.begin() + 1; word != words.end();) {
    LevelBuilder out;
    for (int64_t spans = *word++; spans > 0; --spans, word += 5)
      out.add({word[0], word[1], word[2], word[3], levels[as_size(word[4])]});
    levels.push_back(out.finish());
  }
  return {levels.back(), words.front()};
}

bool is_product(const LevelPtr& set) {
  if (set->spans.empty()) return true;
  const LevelPtr& below = set->spans.front().below;
  return std::ranges::all_of(set->spans, [&](const Span& span) { return same_set(span.below, below); }) &&
         is_product(below);
}

LevelPtr reordered(const LevelPtr& product, const Coordinates& order) {
  std::vector<const Level*> levels;
  for (const Level* level = product.get(); !level->spans.empty(); level = level->spans.front().below.get())
    levels.push_back(level);
  LevelPtr set = one_element();
  for (std::size_t i = order.size(); i-- > 0;) {
    LevelBuilder out;
    for (const Span& span : levels[as_size(order[i])]->spans)
      out.add({span.start, span.block, span.stride, span.count, set});
    set = out.finish();
  }
  return set;
}

}  // namespace typeflat::detail::exchanging
