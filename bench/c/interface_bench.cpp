#include "drop_in.hpp"
#include "fortran_calls.hpp"
#include "harness.hpp"
#include "shapes.hpp"

// The calls that need no file, through each way in.
namespace typeflat::bench {

void free_fortran_type(MPI_Fint type) {
  MPI_Datatype handle = MPI_Type_f2c(type);
  MPI_Type_free(&handle);
}

namespace {

/// A drawn shape and a box of about its size, with their buffers.
class Ways {
 public:
  Ways(const std::string& name, int64_t size)
      : shape_(make_shape(host_, name, size, drawn_seed())),
        layout_(flatten(shape_.type)),
        list_(layout_.segment_list(shape_.count)) {
    MPI_OF(true, Type_commit)(&shape_.type);
    const int64_t side = nearest_side(size, 8, 3);
    o_.sizes = {side + 3, side + 2, side + 4};
    o_.counts = {side, side, side};
    o_.starts = {2, 1, 3};
    room_ = std::max(shape_.extent, 8 * o_.sizes[0] * o_.sizes[1] * o_.sizes[2]);
    o_.memory = shared_buffer(0, room_).data();
    o_.packed = shared_buffer(1, shape_.size).data();
    o_.other = shared_buffer(3, room_).data();
    o_.segments = reinterpret_cast<typeflat_segment*>(list_.data());
    o_.count = shape_.count;
    o_.bytes = shape_.size;
    o_.segment_count = std::ssize(list_);
    o_.type = MPI_Type_c2f(shape_.type);
    o_.op = MPI_Op_c2f(MPI_MAX);
    succeed(typeflat_flatten(shape_.type, &o_.layout));
    succeed(typeflat_flatten(MPI_DOUBLE, &o_.element));
  }
  Ways(const Ways&) = delete;
  Ways& operator=(const Ways&) = delete;
  ~Ways() {
    typeflat_layout_free(&o_.layout);
    typeflat_layout_free(&o_.element);
  }

  void race_packing(Figures& figures) {
    const auto count = static_cast<int>(o_.count);
    const auto bytes = static_cast<int>(o_.bytes);
    race_all(
        figures, "pack", Operation::Pack, [&] { pack(layout_, o_.memory, o_.count, packed()); },
        [&] { typeflat_pack(o_.memory, o_.count, o_.layout, o_.packed, o_.bytes, zero<int64_t>()); },
        [&, call = MPI_OF(true, Pack)] {
          call(o_.memory, count, shape_.type, o_.packed, bytes, zero<int>(), MPI_COMM_SELF);
        });
    race_all(
        figures, "unpack", Operation::Unpack, [&] { unpack(layout_, packed(), o_.memory, o_.count); },
        [&] { typeflat_unpack(o_.packed, o_.bytes, zero<int64_t>(), o_.memory, o_.count, o_.layout); },
        [&, call = MPI_OF(true, Unpack)] {
          call(o_.packed, bytes, zero<int>(), o_.memory, count, shape_.type, MPI_COMM_SELF);
        });
    const auto expected = shared_buffer(2, o_.bytes);
    shape_.pack(o_.memory, expected.data());
    require(std::ranges::equal(packed(), expected), "unpack");
  }

  void race_copies(Figures& figures) {
    const auto count = static_cast<int>(o_.count);
    race_all(
        figures, "pack_external32", Operation::PackExternal,
        [&] { pack_external32(layout_, o_.memory, o_.count, packed()); },
        [&] {
          typeflat_pack_external32(o_.memory, o_.count, o_.layout, o_.packed, o_.bytes, zero<int64_t>());
        },
        [&, call = MPI_OF(true, Pack_external)] {
          call("external32", o_.memory, count, shape_.type, o_.packed, o_.bytes, zero<MPI_Aint>());
        });
    race_all(
        figures, "unpack_external32", Operation::UnpackExternal,
        [&] { unpack_external32(layout_, packed(), o_.memory, o_.count); },
        [&] {
          typeflat_unpack_external32(o_.packed, o_.bytes, zero<int64_t>(), o_.memory, o_.count, o_.layout);
        },
        [&, call = MPI_OF(true, Unpack_external)] {
          call("external32", o_.packed, o_.bytes, zero<MPI_Aint>(), o_.memory, count, shape_.type);
        });
    race_all(
        figures, "combine", Operation::Combine,
        [&] { unpack_combine(layout_, packed(), o_.memory, o_.count, Op::Max); },
        [&] {
          typeflat_unpack_combine(o_.packed, o_.bytes, zero<int64_t>(), o_.memory, o_.count, o_.layout,
                                  MPI_MAX);
        });
    race_all(
        figures, "copy", Operation::Copy,
        [&] { copy(layout_, o_.memory, o_.count, layout_, o_.other, o_.count); },
        [&] { typeflat_copy(o_.memory, o_.count, o_.layout, o_.other, o_.count, o_.layout); });
    race_all(
        figures, "fill", Operation::Fill, [&] { fill(layout_, o_.memory, o_.count, *o_.packed); },
        [&] { typeflat_fill(o_.memory, o_.count, o_.layout, o_.packed, 1); });
    race_all(
        figures, "stage", Operation::Stage,
        [&] { o_.result = stage(shape_.type, o_.memory, o_.count).count(); },
        [&] {
          typeflat_staged staged = nullptr;
          void* data = nullptr;
          int staged_count = 0;
          MPI_Datatype type = MPI_DATATYPE_NULL;
          typeflat_stage(o_.memory, o_.count, shape_.type, &staged);
          typeflat_staged_get(staged, &data, &staged_count, &type);
          o_.result = staged_count;
          typeflat_staged_free(&staged);
        });
  }

  void race_boxes(Figures& figures) {
    const Shape array(Coordinates(o_.sizes), Order::Fortran);
    const Box box{Coordinates(o_.starts), Coordinates(o_.counts)};
    const Coordinates corner{1, 1, 1};
    const int64_t* const sizes = o_.sizes.data();
    const int64_t* const counts = o_.counts.data();
    const int64_t* const starts = o_.starts.data();
    constexpr std::array<int64_t, 3> ones{1, 1, 1};
    const Layout real = Layout::of<double>();
    race_all(
        figures, "box_copy", Operation::BoxCopy,
        [&] { copy_box(array, o_.memory, box, array, o_.other, corner, 8); },
        [&] {
          typeflat_box_copy(3, counts, MPI_ORDER_FORTRAN, 8, o_.memory, sizes, starts, o_.other, sizes,
                            ones.data());
        });
    race_all(
        figures, "box_fill", Operation::BoxFill, [&] { fill_box(array, o_.memory, box, packed().first(8)); },
        [&] { typeflat_box_fill(3, counts, MPI_ORDER_FORTRAN, 8, o_.packed, o_.memory, sizes, starts); });
    race_all(
        figures, "subarray", Operation::Subarray,
        [&] { o_.result = subarray(o_.sizes, o_.counts, o_.starts, real, Order::Fortran).size(); },
        [&] {
          measure_and_free(typeflat_layout_subarray, 3, sizes, counts, starts, MPI_ORDER_FORTRAN, o_.element);
        });
    race_all(
        figures, "hyperslab", Operation::Hyperslab,
        [&] {
          o_.result = Selection::hyperslab(array, {box.start, corner, box.count, corner}).layout(real).size();
        },
        [&] {
          measure_and_free(typeflat_layout_hyperslab, 3, sizes, starts, ones.data(), counts, ones.data(),
                           MPI_ORDER_FORTRAN, o_.element);
        });
  }

  void race_layouts(Figures& figures) {
    race_all(
        figures, "list", Operation::List,
        [&] { o_.result = static_cast<int64_t>(layout_.next_segments(*zero<int64_t>(), list_, o_.count)); },
        [&] {
          typeflat_layout_next_segments(o_.layout, o_.count, zero<int64_t>(), o_.segment_count, o_.segments,
                                        &o_.result);
        });
    race_all(
        figures, "flatten", Operation::Flatten, [&] { o_.result = flatten(shape_.type).size(); },
        [&] { measure_and_free(typeflat_flatten, shape_.type); });
    race_all(
        figures, "from_segments", Operation::FromSegments, [&] { o_.result = from_segments(list_).size(); },
        [&] { measure_and_free(typeflat_layout_from_segments, o_.segment_count, o_.segments); });
    race_all(
        figures, "to_datatype", Operation::ToDatatype, [&] { to_datatype(layout_); },
        [&] {
          MPI_Datatype type = MPI_DATATYPE_NULL;
          typeflat_layout_to_datatype(o_.layout, &type);
          MPI_Type_free(&type);
        });
  }

 private:
  [[nodiscard]] std::span<std::byte> packed() const { return {o_.packed, at(o_.bytes)}; }

  /// A position for one call.
  template <class Position>
  static Position* zero(Position&& position = 0) {
    return &position;
  }  // NOLINT(cppcoreguidelines-missing-std-forward)

  template <class Make, class... Arguments>
  void measure_and_free(Make make, Arguments... arguments) {
    typeflat_layout made = nullptr;
    make(arguments..., &made);
    typeflat_layout_size(made, &o_.result);
    typeflat_layout_free(&made);
  }

  /// What one call leaves behind, from a fixed start. Small bytes make no NaN.
  std::array<std::size_t, 4> outcome_of(const Contender& contender) {
    const std::array buffers{std::span(o_.memory, at(room_)), std::span(o_.other, at(room_)), packed()};
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      for (std::size_t j = 0; j < buffers[i].size(); ++j)
        buffers[i][j] = static_cast<std::byte>(1 + (((i + j) * 2654435761U >> 16) % 64));
    }
    o_.result = 0;
    contender.repeat(1);
    std::array<std::size_t, 4> outcome{0, 0, 0, at(o_.result)};
    for (std::size_t i = 0; i < buffers.size(); ++i)
      outcome[i] = std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(buffers[i].data()), buffers[i].size()});
    return outcome;
  }

  /// Times the ways beside each other, and checks that they do what C++ does.
  template <class Cpp, class C, class... DropIn>
  void race_all(Figures& figures, const std::string& name, Operation operation, Cpp cpp, C c,
                DropIn... drop_in) {
    std::vector<Contender> contenders{{name, cpp}, {name + "_c", c}, {name + "_drop_in", drop_in}...};
    contenders.emplace_back(name + "_fortran", [] {}).repeat = [this, operation](int64_t calls) {
      succeed(fortran_repeat(operation, calls, &o_));
    };
    const auto expected = outcome_of(contenders.front());
    for (const Contender& other : std::span(contenders).subspan(1))
      require(outcome_of(other) == expected, other.name);
    race(figures, contenders);
  }

  HostTypes host_;
  Specimen shape_;
  Layout layout_;
  List list_;
  int64_t room_ = 0;
  Operands o_{};
};

/// Only the pack is timed, of a type that is made anew for each.
void race_once(Figures& figures, const std::string& name, int64_t size, bool is_external) {
  std::array<std::vector<double>, 2> samples;
  for (int round = 0; round < (size < mib ? 202 : 22); ++round) {
    const bool ours = round % 2 == 0;
    HostTypes host;
    Specimen shape = make_shape(host, name, size, drawn_seed());
    MPI_OF(true, Type_commit)(&shape.type);
    const auto memory = shared_buffer(0, shape.extent);
    const auto packed = shared_buffer(1, shape.size);
    const auto native = MPI_OF(ours, Pack);
    const auto external = MPI_OF(ours, Pack_external);
    int position = 0;
    MPI_Aint external_position = 0;
    const double start = MPI_Wtime();
    is_external ? external("external32", memory.data(), shape.count, shape.type, packed.data(), shape.size,
                           &external_position)
                : native(memory.data(), shape.count, shape.type, packed.data(), static_cast<int>(shape.size),
                         &position, MPI_COMM_SELF);
    samples[ours ? 1 : 0].push_back(MPI_Wtime() - start);
    require(position + external_position == shape.size, "a first pack");
  }
  figures["host"] = median(samples[0]);
  figures["drop_in"] = median(samples[1]);
}

}  // namespace

void add_interface_cases() {
  for (const int64_t size : {kib, 32 * kib, 3 * mib}) {
    for (const std::string& name : shape_names()) {
      const std::string suffix = name + '/' + std::to_string(size);
      add_case("ways/" + suffix, [=](Figures& figures) { Ways(name, size).race_packing(figures); });
      add_case("once/" + suffix, [=](Figures& figures) { race_once(figures, name, size, false); });
    }
    // One regular and one listed shape, each of one element type, which every host converts.
    for (const std::string name : {"ghost_interior", "specfem_cm"}) {
      const std::string suffix = name + '/' + std::to_string(size);
      add_case("once_external/" + suffix, [=](Figures& figures) { race_once(figures, name, size, true); });
      add_case("other_ways/" + suffix, [=](Figures& figures) {
        Ways ways(name, size);
        for (const auto part : {&Ways::race_copies, &Ways::race_boxes, &Ways::race_layouts})
          (ways.*part)(figures);
      });
    }
  }
}

}  // namespace typeflat::bench
