#include "access.hpp"

#include "failure.hpp"
#include "spare_buffers.hpp"

namespace typeflat::detail {

Access Access::copy(int64_t begin, int64_t end) {
  if (begin == end) return {};
  const std::shared_ptr<std::byte> buffer = take_buffer(end - begin);
  request.memory().copy(Write, buffer.get(), begin, end);
  Stretch part = request.file();
  part.end = part.begin + end;
  part.begin += begin;
  const std::vector<Mapping> own{{{Layout(Basic::Byte), buffer.get(), end - begin}, part.placed()}};
  return {SortedRequest(Write, own, Form::Native), own, callers_bytes, buffer};
}

std::optional<Access> merge(Flow flow, std::span<Access* const> parts) {
  std::optional<Access> merged;
  Failure().attempt([&] {
    std::vector<Mapping> mappings;
    for (const Access* const part : parts) {
      if (part->mappings.empty() && !part->request.file().empty()) return;
      mappings.insert(mappings.end(), part->mappings.begin(), part->mappings.end());
    }
    merged = Access{SortedRequest(flow, std::move(mappings), Form::Native), {}, 0, nullptr};
  });
  return merged;
}

}  // namespace typeflat::detail
