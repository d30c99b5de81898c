#include <atomic>
#include <climits>
#include <cstring>
#include <thread>

#include "catch.hpp"
#include "host_faults.hpp"
#include "host_types.hpp"
#include "memory.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

using Addresses = HostTypes::Addresses;
using Types = std::vector<MPI_Datatype>;

Bytes host_pack(MPI_Datatype type, const void* source, int64_t count, int64_t size) {
  Bytes packed(at(size) + 1);
  int position = 0;
  MPI_Pack(source, static_cast<int>(count), type, packed.data(), static_cast<int>(size), &position,
           MPI_COMM_SELF);
  packed.resize(at(position));
  return packed;
}

/// Checks the list, packing by typeflat, and packing by the host after the way back.
void check_type(MPI_Datatype type, int64_t count, const List& expected) {
  const Layout layout = flatten(type);
  CHECK(layout.segment_list(count) == expected);
  Numbers offsets;
  for (const auto [offset, length] : expected) {
    for (int64_t i = 0; i < length; ++i) offsets.push_back(offset + i);
  }
  Random random(1);
  const Guarded memory(random, offsets);
  Bytes packed(offsets.size());
  pack(layout, memory.base(), count, packed);
  CHECK(same(packed, gather(memory.base(), offsets)));
  CHECK(same(host_pack(to_datatype(layout).get(), memory.base(), count, std::ssize(packed)), packed));
}

TEST_CASE("types that some MPI gets wrong") {
  HostTypes host;
  MPI_Datatype box =
      host.make(MPI_Type_create_subarray, 2, Ints{4, 4}, Ints{2, 2}, Ints{1, 1}, MPI_ORDER_C, MPI_INT);
  check_type(host.make(MPI_Type_create_hindexed, 2, Ints{1, 1}, Addresses{0, 128}, box), 1,
             {{20, 8}, {36, 8}, {148, 8}, {164, 8}});
  MPI_Datatype pair = host.make(MPI_Type_vector, 2, 1, 2, MPI_INT);
  check_type(host.make(MPI_Type_indexed, 4, Ints{0, 1, 0, 1}, Ints{0, 1, 2, 3}, pair), 1,
             {{12, 4}, {20, 4}, {36, 4}, {44, 4}});
  check_type(host.make(MPI_Type_create_resized, MPI_INT, 4, 12), 3, {{0, 4}, {12, 4}, {24, 4}});
  MPI_Datatype wide = host.make(MPI_Type_create_resized, MPI_INT, 4, 8);
  check_type(host.make(MPI_Type_create_subarray, 1, Ints{4}, Ints{2}, Ints{1}, MPI_ORDER_C, wide), 1,
             {{8, 4}, {16, 4}});
  check_type(MPI_SHORT_INT, 1, {{0, 2}, {4, 4}});
  CHECK(flatten(MPI_SHORT_INT).extent() == 8);
  check_type(host.make(MPI_Type_vector, 3, 1, -1, MPI_CHAR), 1, {{0, 1}, {-1, 1}, {-2, 1}});
  check_type(host.make(MPI_Type_create_struct, 2, Ints{1, 1}, Addresses{0, 8},
                       Types{MPI_INT, host.make(MPI_Type_vector, 2, 0, 3, pair)}),
             1, {{0, 4}});
  MPI_Datatype backwards = host.make(
      MPI_Type_create_resized, host.make(MPI_Type_create_hindexed, 1, Ints{1}, Addresses{8}, MPI_INT), 0, -4);
  check_type(host.make(MPI_Type_contiguous, 2, backwards), 2, {{8, 4}, {4, 8}, {4, 4}});

  const auto dealt = [&](int ranks, int rank, int size, int distribution) {
    return flatten(host.make(MPI_Type_create_darray, ranks, rank, 1, Ints{size}, Ints{distribution},
                             Ints{MPI_DISTRIBUTE_DFLT_DARG}, Ints{ranks}, MPI_ORDER_C, MPI_BYTE));
  };
  CHECK(dealt(4, 3, 3, MPI_DISTRIBUTE_CYCLIC).segment_count() == 0);
  CHECK(dealt(4, 3, 3, MPI_DISTRIBUTE_CYCLIC).true_lower_bound() == 0);
  CHECK(dealt(2, 1, INT_MAX, MPI_DISTRIBUTE_BLOCK).segment_list() == List{{1073741824, 1073741823}});

  MPI_Datatype huge =
      host.make(MPI_Type_contiguous, 1 << 30, host.make(MPI_Type_contiguous, 1 << 30, MPI_DOUBLE));
  CHECK_ERROR(flatten(host.make(MPI_Type_contiguous, 4, huge)), ValueTooLarge, "overflow");
  CHECK_ERROR(flatten(MPI_DATATYPE_NULL), Type, "MPI_DATATYPE_NULL");

  Bytes buffer(16);
  const Layout sixteen = flatten(host.make(MPI_Type_contiguous, 4, MPI_INT));
  CHECK_ERROR(pack(sixteen, Bytes(16, std::byte{1}).data(), 1, std::span(buffer).first(10)), Truncate,
              "10 bytes");
  CHECK_ERROR(unpack(sixteen, Bytes(8, std::byte{1}), buffer.data(), 1), Truncate, "8 bytes");
  CHECK(same(buffer, Bytes(16)));
}

TEST_CASE("external32 of the host's types") {
  const auto external = [](const auto& value, MPI_Datatype type) {
    Bytes bytes(at(external32_size(flatten(type))));
    pack_external32(flatten(type), &value, 1, bytes);
    return bytes;
  };
  CHECK(same(external(7L, MPI_LONG), from_hex("00000007")));
  CHECK(same(external(1.5L, MPI_LONG_DOUBLE), from_hex("3fff8000000000000000000000000000")));
  CHECK(same(external(std::pair<short, int>(1, 2), MPI_SHORT_INT), from_hex("000100000002")));
}

TEST_CASE("absolute addresses pack from MPI_BOTTOM") {
  static const int global = 7;
  const short local = 9;
  Addresses addresses(2);
  MPI_Get_address(&global, addresses.data());
  MPI_Get_address(&local, &addresses[1]);
  HostTypes host;
  Bytes packed(6);
  pack(flatten(host.make(MPI_Type_create_struct, 2, Ints{1, 1}, addresses, Types{MPI_INT, MPI_SHORT})),
       MPI_BOTTOM, 1, packed);
  CHECK(same(packed, from_hex("070000000900")));
}

TEST_CASE("10,000 nested types fit a small stack") {
  const bool with_fields = GENERATE(false, true);
  HostTypes host;
  MPI_Datatype type = MPI_INT;
  for (int i = 1; i <= 10000; ++i) {
    type = with_fields && i % 10 == 0 ? host.make(MPI_Type_create_struct, 2, Ints{1, 1}, Addresses{0, i},
                                                  Types{type, i % 70 == 0 ? MPI_SHORT : MPI_INT})
                                      : host.make(MPI_Type_contiguous, 1, type);
  }
  Layout layout;
  std::pair<MPI_Datatype, Layout*> job(type, &layout);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{256} << 10);
  pthread_t thread{};
  const auto work = [](void* argument) -> void* {
    const auto [nested, result] = *static_cast<decltype(job)*>(argument);
    *result = flatten(nested);
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, work, &job) == 0);
  pthread_join(thread, nullptr);
  CHECK(layout.segment_count() == (with_fields ? 1001 : 1));
  CHECK(layout.true_upper_bound() == (with_fields ? 10004 : 4));
}

TEST_CASE("every named type flattens and comes back") {
  Types types{MPI_BYTE,
              MPI_PACKED,
              MPI_CHAR,
              MPI_SIGNED_CHAR,
              MPI_UNSIGNED_CHAR,
              MPI_WCHAR,
              MPI_SHORT,
              MPI_UNSIGNED_SHORT,
              MPI_INT,
              MPI_UNSIGNED,
              MPI_LONG,
              MPI_UNSIGNED_LONG,
              MPI_LONG_LONG_INT,
              MPI_UNSIGNED_LONG_LONG,
              MPI_INT8_T,
              MPI_INT16_T,
              MPI_INT32_T,
              MPI_INT64_T,
              MPI_UINT8_T,
              MPI_UINT16_T,
              MPI_UINT32_T,
              MPI_UINT64_T,
              MPI_AINT,
              MPI_OFFSET,
              MPI_COUNT,
              MPI_FLOAT,
              MPI_DOUBLE,
              MPI_LONG_DOUBLE,
              MPI_C_BOOL,
              MPI_C_COMPLEX,
              MPI_C_DOUBLE_COMPLEX,
              MPI_C_LONG_DOUBLE_COMPLEX,
              MPI_CXX_BOOL,
              MPI_CXX_FLOAT_COMPLEX,
              MPI_CXX_DOUBLE_COMPLEX,
              MPI_CXX_LONG_DOUBLE_COMPLEX,
              MPI_CHARACTER,
              MPI_LOGICAL,
              MPI_INTEGER,
              MPI_REAL,
              MPI_DOUBLE_PRECISION,
              MPI_COMPLEX,
              MPI_DOUBLE_COMPLEX,
              MPI_INTEGER1,
              MPI_INTEGER2,
              MPI_INTEGER4,
              MPI_INTEGER8,
              MPI_REAL4,
              MPI_REAL8,
              MPI_COMPLEX8,
              MPI_COMPLEX16,
              MPI_FLOAT_INT,
              MPI_DOUBLE_INT,
              MPI_LONG_INT,
              MPI_2INT,
              MPI_SHORT_INT,
              MPI_LONG_DOUBLE_INT,
              MPI_2REAL,
              MPI_2DOUBLE_PRECISION,
              MPI_2INTEGER};
  MPI_Type_create_f90_integer(12, &types.emplace_back());
  MPI_Type_create_f90_real(10, MPI_UNDEFINED, &types.emplace_back());
  MPI_Type_create_f90_complex(5, 30, &types.emplace_back());
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
  MPI_Type_get_value_index(MPI_FLOAT, MPI_INT64_T, &types.emplace_back());
#endif
  std::erase(types, MPI_DATATYPE_NULL);
  for (MPI_Datatype type : types) {
    const Layout layout = flatten(type);
    INFO(layout.describe());
    int size = 0;
    std::array<MPI_Aint, 2> bounds{};
    MPI_Type_size(type, &size);
    MPI_Type_get_true_extent(type, bounds.data(), &bounds[1]);
    CHECK(layout.size() == size);
    CHECK(layout.true_extent() == bounds[1]);
    CHECK(layout.element_types().at(0).element.type != Basic::Opaque);
    HostTypes host;
    const Layout spread = flatten(host.make(MPI_Type_vector, 2, 1, 2, host.make(MPI_Type_dup, type)));
    CHECK(flatten(to_datatype(spread).get()).describe() == spread.describe());
  }
  CHECK(flatten(MPI_DOUBLE_INT).element_types() ==
        std::vector<ElementCount>{{Basic::Double, 1}, {Basic::Int, 1}});
  CHECK(flatten(MPI_INT).name() == "MPI_INT");
}

TEST_CASE("strided long doubles agree with the host in their significant bytes") {
  HostTypes host;
  MPI_Datatype type = HostTypes::committed(host.make(MPI_Type_vector, 2, 1, 2, MPI_LONG_DOUBLE));
  const std::array values{1.5L, 2.5L, 3.5L};
  std::array<long double, 2> ours{};
  std::array<long double, 2> theirs{};
  pack(flatten(type), values.data(), 1, std::as_writable_bytes(std::span(ours)));
  std::memcpy(theirs.data(), host_pack(type, values.data(), 1, sizeof(theirs)).data(), sizeof(theirs));
  CHECK(ours == theirs);
}

#if defined(MPICH_VERSION) && MPI_VERSION < 5
TEST_CASE("MPI_LB and MPI_UB set bounds") {
  HostTypes host;
  MPI_Datatype type = host.make(MPI_Type_create_struct, 3, Ints{1, 1, 1}, Addresses{-4, 0, 12},
                                Types{MPI_LB, MPI_INT, MPI_UB});
  CHECK(flatten(type).lower_bound() == -4);
  check_type(type, 2, {{0, 4}, {16, 4}});
}
#endif

#if MPI_VERSION >= 4
TEST_CASE("large-count constructors flatten, nested or not") {
  using Counts = std::vector<MPI_Count>;
  constexpr MPI_Count big = MPI_Count{5} << 30;
  HostTypes host;
  const auto list = [&](const auto&... arguments) {
    return flatten(host.make(MPI_Type_contiguous, 1, host.make(arguments...))).segment_list();
  };
  CHECK(list(MPI_Type_contiguous_c, big, MPI_BYTE) == List{{0, big}});
  CHECK(list(MPI_Type_vector_c, 2, 3, big, MPI_SHORT) == List{{0, 6}, {2 * big, 6}});
  CHECK(list(MPI_Type_create_hvector_c, 2, 3, big, MPI_SHORT) == List{{0, 6}, {big, 6}});
  CHECK(list(MPI_Type_indexed_c, 2, Counts{1, 2}, Counts{big, 3}, MPI_SHORT) == List{{2 * big, 2}, {6, 4}});
  CHECK(list(MPI_Type_create_hindexed_c, 2, Counts{1, 2}, Counts{big, 3}, MPI_SHORT) ==
        List{{big, 2}, {3, 4}});
  CHECK(list(MPI_Type_create_indexed_block_c, 2, 3, Counts{big, 3}, MPI_SHORT) == List{{2 * big, 6}, {6, 6}});
  CHECK(list(MPI_Type_create_hindexed_block_c, 2, 3, Counts{big, 3}, MPI_SHORT) == List{{big, 6}, {3, 6}});
  CHECK(list(MPI_Type_create_struct_c, 2, Counts{1, 2}, Counts{big, 4}, Types{MPI_CHAR, MPI_INT}) ==
        List{{big, 1}, {4, 8}});
  CHECK(list(MPI_Type_create_subarray_c, 2, Counts{big, 3}, Counts{2, 2}, Counts{1, 1}, MPI_ORDER_FORTRAN,
             MPI_BYTE) == List{{big + 1, 2}, {(2 * big) + 1, 2}});
  CHECK(list(MPI_Type_create_darray_c, 2, 1, 1, Counts{20}, Ints{MPI_DISTRIBUTE_CYCLIC}, Ints{6}, Ints{2},
             MPI_ORDER_C, MPI_BYTE) == List{{6, 6}, {18, 2}});
  CHECK(flatten(host.make(MPI_Type_create_resized_c, MPI_INT, -4, big)).segment_list(2) ==
        List{{0, 4}, {big, 4}});
}
#endif

TEST_CASE("random datatypes match the model, and survive the way back") {
  int second_opinions = 0;
  for (const int64_t seed : seeds(1500)) {
    Random random(seed);
    Recipe recipe = random.one_in(4) ? random_workload(random) : random_recipe(random, {}, 3);
    if (host_may_refuse(recipe)) continue;
    INFO("seed " << seed << ": " << recipe);
    HostTypes host;
    MPI_Datatype type = host.make(recipe);
    const Layout layout = flatten(type);
    const Typemap one = typemap_of(recipe);
    REQUIRE(layout.lower_bound() == one.lower);
    REQUIRE(layout.extent() == one.extent);
    const int64_t count = random.between(1, 3);
    const Numbers offsets = one.times(count).offsets();
    REQUIRE(layout.segment_list(count) == segments_of(offsets));

    const Guarded memory(random, offsets);
    Bytes packed = random.bytes(std::ssize(offsets));
    const Bytes expected = memory.snapshot_after(packed, offsets);
    unpack(layout, packed, memory.base(), count);
    REQUIRE(same(memory.snapshot(), expected));
    pack(layout, memory.base(), count, packed);
    REQUIRE(same(packed, gather(memory.base(), offsets)));

    const Datatype back = to_datatype(layout);
    const Layout again = flatten(back.get());
    REQUIRE(again.segment_list(count) == segments_of(offsets));
    REQUIRE(again.lower_bound() == one.lower);
    REQUIRE(again.extent() == one.extent);
    // The external32 stream differs if any element has another size or place in the signature.
    std::array streams{packed, packed};
    pack_external32(layout, memory.base(), count, streams[0]);
    pack_external32(again, memory.base(), count, streams[1]);
    REQUIRE(same(streams[0], streams[1]));
    REQUIRE(again.element_types() == layout.element_types());
    if (packed.empty() || host_may_round_strides(one.times(count))) continue;
    REQUIRE(same(host_pack(back.get(), memory.base(), count, std::ssize(packed)), packed));
    if (host_may_mispack(recipe)) continue;
    REQUIRE(same(host_pack(HostTypes::committed(type), memory.base(), count, std::ssize(packed)), packed));
    ++second_opinions;
  }
  CHECK(second_opinions > 500);
}

TEST_CASE("the way back needs no large-count calls") {
  constexpr int64_t big = (int64_t{5} << 30) + 3;
  const Layout byte(Basic::Byte);
  for (const Layout& layout : {contiguous(big, byte), vector(big, 1, 2, byte), vector(big, 1, -1, byte),
                               hindexed({big, 1}, {8, 0}, byte)}) {
    const Datatype type = to_datatype(layout);
    MPI_Count size = 0;
    MPI_Type_size_x(type.get(), &size);
    CHECK(size == layout.size());
    CHECK(flatten(type.get()).segment_count() == layout.segment_count());
    CHECK(flatten(type.get()).offset_at(big - 1) == layout.offset_at(big - 1));
  }
}

TEST_CASE("the cache follows the type, not its handle") {
  Layout kept;
  for (int stride = 2; stride < 2000; ++stride) {
    HostTypes host;
    MPI_Datatype type = host.make(MPI_Type_vector, 2, 1, stride, MPI_BYTE);
    kept = flatten(type);
    REQUIRE(&flatten(type).data() == &kept.data());
    REQUIRE(kept.true_extent() == stride + 1);
  }
  CHECK(kept.segment_list() == List{{0, 1}, {1999, 1}});
}

TEST_CASE("flattening frees the children that it is handed") {
  int key = 0;
  int deleted = 0;
  const auto count_deletion = [](MPI_Datatype, int, void*, void* counter) {
    return ++*static_cast<int*>(counter), MPI_SUCCESS;
  };
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, count_deletion, &key, &deleted);
  {
    HostTypes host;
    MPI_Datatype child = host.make(MPI_Type_vector, 2, 1, 2, MPI_INT);
    MPI_Type_set_attr(child, key, nullptr);
    CHECK(flatten(host.make(MPI_Type_create_struct, 2, Ints{1, 1}, Addresses{0, 64}, Types{child, child}))
              .size() == 16);
  }
  CHECK(deleted == 1);
  MPI_Type_free_keyval(&key);
}

TEST_CASE("a wide struct holds one copy of a child that it repeats") {
  constexpr int count = 50000;
  HostTypes host;
  const Types children(count, host.make(MPI_Type_vector, 2, 1, 2, MPI_INT));
  Addresses starts;
  for (int64_t i = 0; i < count; ++i) starts.push_back((64 * i) + (i * i % 7 * 4));
  MPI_Datatype type = host.make(MPI_Type_create_struct, count, Ints(count, 1), starts, children);
  Layout layout;
  CHECK(added_memory([&] { layout = flatten(type); }) < 200.0 * count);
  CHECK(layout.true_upper_bound() == starts.back() + 12);
}

TEST_CASE("neighbouring children of one shape keep their own elements and bounds") {
  HostTypes host;
  const auto pair = [&](MPI_Datatype element) { return host.make(MPI_Type_vector, 2, 1, 2, element); };
  const Types children{pair(MPI_FLOAT), pair(MPI_INT), pair(MPI_INT),
                       host.make(MPI_Type_create_resized, pair(MPI_INT), 0, 20)};
  const Layout layout =
      flatten(host.make(MPI_Type_create_struct, 4, Ints{1, 1, 1, 2}, Addresses{0, 16, 32, 48}, children));
  CHECK(layout.element_types().size() == 2);
  CHECK(layout.segment_list().back() == Segment{76, 4});
}

TEST_CASE("threads that flatten one type get one Layout", "[threads]") {
  for (int round = 0; round < 200; ++round) {
    HostTypes host;
    MPI_Datatype type =
        host.make(MPI_Type_vector, 5, 1, 2, host.make(MPI_Type_vector, 2, 1, round + 2, MPI_INT));
    std::array<Layout, 4> results;
    std::atomic<bool> go = false;
    {
      std::vector<std::jthread> threads;
      threads.reserve(results.size());
      for (Layout& result : results) {
        threads.emplace_back([&, out = &result] {
          while (!go) std::this_thread::yield();
          *out = flatten(type);
        });
      }
      go = true;
    }
    for (const Layout& result : results) REQUIRE(&result.data() == &flatten(type).data());
  }
}

}  // namespace
}  // namespace typeflat::test
