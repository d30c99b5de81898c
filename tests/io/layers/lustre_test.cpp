#include <cstring>

#include "catch.hpp"
#include "setting.hpp"

// These structs have the fields of lustre_user.h's, in the same order.
namespace typeflat::test {
namespace {

struct PlainLayout {
  std::uint32_t magic = 0x0bd10bd0;
  std::uint32_t pattern = 1;
  std::array<std::uint64_t, 2> object{};
  std::uint32_t stripe_size = 0;
  std::uint16_t stripe_count = 0;
  std::uint16_t generation = 9;
};

struct CompositeLayout {
  std::uint32_t magic = 0x0bd60bd0;
  std::uint32_t size = 0;
  std::uint32_t generation = 9;
  std::uint16_t flags = 0;
  std::uint16_t entry_count = 0;
  std::array<std::uint64_t, 2> rest{};
};

struct ComponentEntry {
  std::uint32_t id = 1;
  std::uint32_t flags = 0;
  std::array<std::uint64_t, 2> extent{};
  std::uint32_t offset = 0;
  std::uint32_t size = sizeof(PlainLayout);
  std::array<std::uint64_t, 2> rest{};
};

template <class Struct>
Bytes followed_by(Bytes bytes, const Struct& next) {
  bytes.resize(bytes.size() + sizeof(next));
  std::memcpy(&bytes[bytes.size() - sizeof(next)], &next, sizeof(next));
  return bytes;
}

/// From each component's flags and layout.
Bytes composite_of(const std::vector<std::pair<std::uint32_t, PlainLayout>>& components) {
  Bytes bytes =
      followed_by({}, CompositeLayout{.entry_count = static_cast<std::uint16_t>(components.size())});
  std::size_t offset = bytes.size() + (components.size() * sizeof(ComponentEntry));
  for (const auto& [flags, layout] : components) {
    bytes = followed_by(bytes, ComponentEntry{.flags = flags, .offset = static_cast<std::uint32_t>(offset)});
    offset += sizeof(layout);
  }
  for (const auto& [flags, layout] : components) bytes = followed_by(bytes, layout);
  return bytes;
}

Numbers striping_of(const Bytes& layout) {
  FileSystem system{.stripe = 7};
  take_lustre_layout(system, layout);
  return {system.stripe, system.targets};
}

TEST_CASE("a Lustre layout gives the stripe size and count", "[schedule]") {
  constexpr std::uint32_t instantiated = 0x10;
  constexpr std::uint32_t extension = 0x40;
  const PlainLayout narrow{.stripe_size = mebi, .stripe_count = 1};
  const PlainLayout in_pool{.magic = 0x0bd30bd0, .stripe_size = 4 * mebi, .stripe_count = 48};
  CHECK(striping_of(followed_by({}, narrow)) == Numbers{mebi, 1});
  CHECK(striping_of(followed_by({}, in_pool)) == Numbers{4 * mebi, 48});
  const Bytes progressive = composite_of({{instantiated, narrow}, {0, in_pool}});
  CHECK(striping_of(progressive) == Numbers{4 * mebi, 48});
  CHECK(striping_of(composite_of({{instantiated, in_pool}, {extension, narrow}})) == Numbers{4 * mebi, 48});
  const PlainLayout on_all{.stripe_size = mebi, .stripe_count = UINT16_MAX};
  CHECK(striping_of(composite_of({{instantiated, narrow}, {0, on_all}})) == Numbers{mebi, 0});

  const Numbers unchanged{7, 0};
  CHECK(striping_of(composite_of({})) == unchanged);
  CHECK(striping_of(followed_by({}, PlainLayout{.magic = 0x0bd70bd0, .stripe_size = mebi})) == unchanged);
  for (auto end = progressive.begin(); end < progressive.end() - sizeof(PlainLayout); ++end)
    REQUIRE(striping_of({progressive.begin(), end}) == unchanged);
}

}  // namespace
}  // namespace typeflat::test
