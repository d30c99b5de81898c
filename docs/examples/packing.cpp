// Layouts without MPI: describe, list, pack in pieces, and accumulate.
#include <array>
#include <iostream>
#include <vector>

#include <typeflat/core.hpp>

int main() {
  using typeflat::Layout;
  std::vector<double> matrix(64, 1.0);
  const Layout corner = typeflat::subarray({8, 8}, {3, 2}, {0, 6}, Layout::of<double>());
  std::cout << corner.describe();
  for (const typeflat::Segment segment : corner.segments())
    std::cout << segment.length << " bytes at " << segment.offset << '\n';

  // Any piece size works, even one that splits an element.
  std::array<std::byte, 48> packed{};
  for (std::int64_t position = 0; position < corner.size();) {
    position += typeflat::pack_from(position, corner, matrix.data(), 1,
                                    std::span(packed).subspan(static_cast<std::size_t>(position), 12));
  }

  // Repeated indices accumulate, as at the shared nodes of a mesh.
  std::array<double, 3> nodes{};
  const Layout shared = typeflat::indexed_block(1, {0, 2, 2, 1, 2, 0}, Layout::of<double>());
  typeflat::unpack_combine(shared, packed, nodes.data(), 1, typeflat::Op::Sum);
  return nodes == std::array{2.0, 1.0, 3.0} ? 0 : 1;
}
