#include <climits>

#include "catch.hpp"
#include "testing.hpp"

// Random subarrays and darrays are among the types of the Layout tests.
namespace typeflat::test {
namespace {

TEST_CASE("subarrays follow their order") {
  const Layout type = Layout::of<int>();
  CHECK(subarray({3, 4}, {2, 2}, {1, 0}, type).segment_list() == List{{16, 8}, {32, 8}});
  CHECK(subarray({3, 4}, {2, 2}, {1, 0}, type, Order::Fortran).segment_list() == List{{4, 8}, {16, 8}});
  CHECK(subarray({3, 4}, {0, 2}, {3, 0}, type).size() == 0);
  CHECK(subarray({3, 4}, {0, 2}, {3, 0}, type).extent() == 48);
}

TEST_CASE("darrays deal out uneven remainders") {
  const Layout byte(Basic::Byte);
  CHECK(darray(1, {{11, Distribution::Cyclic, 2, 3}}, byte).segment_list() == List{{3, 3}, {9, 2}});
  CHECK(darray(3, {{3, Distribution::Cyclic, 4}}, byte).size() == 0);
  CHECK(darray(1, {{INT_MAX, Distribution::Block, 2}}, byte).size() == 1073741823);
  CHECK(darray(0, {{10, Distribution::Cyclic, 2, INT64_MAX}}, byte).size() == 10);
}

TEST_CASE("bad geometry is named") {
  const Layout type = Layout::of<int>();
  CHECK_ERROR(subarray({4, 4}, {2, 3}, {0, 2}, type), Arg, "dimension 1: start 2, subsize 3, size 4");
  CHECK_ERROR(subarray({4}, {2}, {-1}, type), Arg, "dimension 0: start -1");
  CHECK_ERROR(subarray({4, 4}, {2}, {0, 0}, type), Arg, "1 subsizes");
  CHECK_ERROR(subarray({INT64_MAX / 2, 4}, {1, 1}, {0, 0}, type), ValueTooLarge, "overflow");
  CHECK_ERROR(darray(2, {{8, Distribution::Block, 2}}, type), Arg, "rank 2");
  CHECK_ERROR(darray(0, {{8, Distribution::Block, 2, 3}}, type), Arg, "2 blocks of 3 cannot cover 8");
  CHECK_ERROR(darray(0, {{8, Distribution::Block, 0}}, type), Arg, "0 processes");
}

}  // namespace
}  // namespace typeflat::test
