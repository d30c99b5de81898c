#include "typeflat/serialize.hpp"

#include <string_view>

#include "layout_data.hpp"
#include "wire.hpp"

namespace typeflat {
namespace {

using namespace detail;

constexpr std::string_view magic = "TFLT";
constexpr int64_t format_version = 1;

}  // namespace

std::vector<std::byte> serialize(const Layout& layout) {
  const LayoutData& data = layout.data();
  WireWriter out;
  out.put_bytes(std::as_bytes(std::span(magic)));
  out.put_count(format_version);
  out.put_count(data.name.size());
  out.put_bytes(std::as_bytes(std::span(data.name)));
  for (const auto& marker : {data.markers.lower, data.markers.upper}) {
    out.put_count(marker ? 1 : 0);
    if (marker) out.put_signed(*marker);
  }
  out.put_pattern(data.typed, Typing::Typed);
  return out.take();
}

Layout deserialize(std::span<const std::byte> bytes) {
  WireReader in(bytes);
  if (!std::ranges::equal(in.get_bytes(std::ssize(magic)), std::as_bytes(std::span(magic)))) {
    fail(ErrorClass::Arg, "invalid serialised Layout: it does not start with \"", magic, '"');
  }
  if (const int64_t version = in.get_count(INT64_MAX); version != format_version) {
    fail(ErrorClass::Arg, "the serialised Layout has format version ", version,
         ", and this typeflat reads version ", format_version);
  }
  const auto name = in.get_bytes(in.get_count(INT64_MAX));
  Markers markers;
  for (auto* marker : {&markers.lower, &markers.upper}) {
    if (in.get_count(1) == 1) *marker = in.get_signed();
  }
  Placed typed = in.get_pattern();
  if (in.left() != 0)
    fail(ErrorClass::Arg, "invalid serialised Layout: ", in.left(), " bytes follow its end");
  return make_layout(std::move(typed), markers, {reinterpret_cast<const char*>(name.data()), name.size()});
}

}  // namespace typeflat
