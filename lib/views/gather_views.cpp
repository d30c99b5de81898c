#include "group.hpp"
#include "layout_data.hpp"
#include "typeflat/serialize.hpp"
#include "typeflat/view_check.hpp"

namespace typeflat {
namespace {

using namespace detail;

/// What rank 0 must know before it can receive a view.
struct Header {
  int64_t displacement = 0;
  int64_t tiles = 0;
  int64_t name_size = 0;
  int64_t size = 0;
};

int narrowed(int64_t size) {
  if (size > INT32_MAX) fail(ErrorClass::Count, "the views take more than 2 GiB to describe");
  return static_cast<int>(size);
}

}  // namespace

ViewReport check_views(MPI_Comm comm, int64_t displacement, const AnyType& filetype, int64_t tiles,
                       const std::string& name) {
  const Group group(comm);
  const bool is_root = group.rank() == 0;
  std::vector<std::byte> own;
  std::vector<Header> headers;
  group.together([&] {
    own = serialize(filetype.layout());
    std::ranges::copy(std::as_bytes(std::span(name)), std::back_inserter(own));
    headers.resize(is_root ? as_size(group.size()) : 0);
  });
  const Header header{displacement, tiles, std::ssize(name), std::ssize(own)};
  check(MPI_Gather(&header, sizeof(Header), MPI_BYTE, headers.data(), sizeof(Header), MPI_BYTE, 0,
                   group.comm()),
        "MPI_Gather");
  std::vector<int> sizes;
  std::vector<int> starts{0};
  std::vector<std::byte> all;
  group.together([&] {
    for (const Header& other : headers) {
      sizes.push_back(narrowed(other.size));
      starts.push_back(narrowed(starts.back() + other.size));
    }
    all.resize(as_size(starts.back()));
  });
  check(MPI_Gatherv(own.data(), static_cast<int>(own.size()), MPI_BYTE, all.data(), sizes.data(),
                    starts.data(), MPI_BYTE, 0, group.comm()),
        "MPI_Gatherv");

  ViewReport report;
  group.together([&] {
    std::vector<RankView> views;
    for (const std::byte* next = all.data(); const Header& other : headers) {
      const std::span layout(std::exchange(next, next + other.size), as_size(other.size - other.name_size));
      views.push_back({other.displacement,
                       deserialize(layout),
                       other.tiles,
                       {reinterpret_cast<const char*>(next - other.name_size), as_size(other.name_size)}});
    }
    report = check_views(views);
  });
  const auto spread = [&](void* data, std::size_t size) {
    check(MPI_Bcast(data, static_cast<int>(size), MPI_BYTE, 0, group.comm()), "MPI_Bcast");
  };
  static_assert(std::is_trivially_copyable_v<ViewReport::Figures>);
  spread(&report.figures, sizeof(report.figures));
  for (std::string* text : {&report.summary, &report.svg}) {
    std::size_t size = text->size();
    spread(&size, sizeof(size));
    text->resize(size);
    spread(text->data(), size);
  }
  return report;
}

}  // namespace typeflat
