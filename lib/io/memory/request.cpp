#include "request.hpp"

#include "normalise.hpp"

namespace typeflat::detail {

void Mapping::stop_at_end(int64_t size) {
  const int64_t held = size_before(file, size);
  if (held == file.size()) return;
  file = slice(file, 0, held, Typing::Bytes);
  request.reset();
}

SortedRequest::SortedRequest(Flow flow, std::vector<Mapping> mappings, Form form) {
  std::vector<Pair> pairs;
  for (Mapping& mapping : mappings) {
    if (!mapping.file.node) continue;
    auto memory =
        form == Form::Native ? std::make_unique<HostMemory>(mapping.data) : converting(flow, mapping.data);
    pairs.push_back({mapping.file, std::move(memory),
                     mapping.request ? &requests_.emplace_back(*mapping.request).data() : nullptr});
  }
  if (pairs.empty()) return;
  std::ranges::stable_sort(pairs, {}, [](const Pair& pair) { return pair.file.lower(); });
  const auto interleave = [](const Pair& a, const Pair& b) { return a.file.upper() > b.file.lower(); };
  if (std::ranges::adjacent_find(pairs, interleave) != pairs.end())
    pairs.push_back(join(std::exchange(pairs, {})));
  for (Pair& pair : pairs) {
    if (!pair.file.node->monotonic) put_in_order(flow, pair);
  }
  Pair all = join(std::move(pairs));
  built_ = std::move(all.memory);
  pattern_ = std::make_unique<Pattern>(all.file.node);
  file_ = {pattern_.get(), all.file.offset, 0, all.file.size()};
}

SortedRequest::Pair SortedRequest::join(std::vector<Pair> pairs) {
  if (pairs.size() == 1) return std::move(pairs[0]);
  std::vector<Placed> files;
  std::vector<MemoryPart> parts;
  for (Pair& pair : pairs) {
    files.push_back(pair.file);
    parts.push_back({std::move(pair.memory), pair.file.size()});
  }
  return {make_sequence(std::move(files), Typing::Bytes), joined(std::move(parts))};
}

void SortedRequest::put_in_order(Flow flow, Pair& pair) {
  const auto sort = [&] { return sort_request(*pair.file.node); };
  const Sorted& sorted = pair.request != nullptr ? pair.request->derived.get<Sorted>(Slot::Sorted, sort)
                                                 : *sorted_.emplace_back(sort());
  if (sorted.overlap && flow == Write) {
    fail(ErrorClass::Type, "the write overlaps itself: it selects byte ", pair.file.offset + *sorted.overlap,
         " of the file twice");
  }
  pair.file = {pair.file.lower(), sorted.file};
  pair.memory = reordered(std::move(pair.memory), sorted);
}

}  // namespace typeflat::detail
