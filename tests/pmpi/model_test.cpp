#include <cstring>

#include "cluster.hpp"
#include "data_call.hpp"
#include "host_file.hpp"

// Every rank plays all ranks' calls on a model of the file, and makes its own for real.
namespace typeflat::test {
namespace {

using Place = DataCall::Place;
using Form = DataCall::Form;

/// A view of ints, counted in ints.
struct ModelView {
  int displacement = 0;
  std::vector<int> places{0};
  int extent = 1;
  int64_t pointer = 0;

  [[nodiscard]] int64_t place_of(int64_t offset) const {
    return displacement + (offset / std::ssize(places) * extent) + places[at(offset % std::ssize(places))];
  }
};

class Play {
 public:
  Play(int64_t seed, const ScratchFile& scratch, MPI_Info info)
      : random_(seed),
        scratch_(scratch),
        file_(scratch.path(), MPI_MODE_RDWR, MPI_COMM_WORLD, info),
        views_(at(world_size())) {
    set_view();
  }

  void step() {
    switch (random_.between(0, 13)) {
      case 0: set_view(); break;
      case 1: seek(); break;
      case 2: seek_shared(); break;
      case 3: change_file(); break;
      default: move_data();
    }
    share_between_nodes([&] { REQUIRE(MPI_File_sync(file_) == MPI_SUCCESS); });
    only_on(any_rank(), [&] { check_state(); });
    MPI_Barrier(MPI_COMM_WORLD);
  }

  void check_contents() const { REQUIRE(same(scratch_.contents(), bytes_of(ints_))); }

 private:
  int between(int low, int high) { return static_cast<int>(random_.between(low, high)); }
  int any_rank() { return between(0, world_size() - 1); }
  ModelView& own() { return views_[at(world_rank())]; }
  [[nodiscard]] int as_stored(int value) const {
    return is_external_ ? static_cast<int>(__builtin_bswap32(static_cast<unsigned>(value))) : value;
  }

  void set_view() {
    are_alike_ = random_.one_in(2);
    is_external_ = random_.one_in(4);
    const bool are_dense = random_.one_in(3);
    for (ModelView& view : views_) {
      view = {between(0, 9), {}, 0, 0};
      for (int i = between(1, 5); i > 0; --i) view.places.push_back((view.extent += between(1, 3)) - 1);
      view.extent += between(0, 2);
      if (are_dense && !random_.one_in(8)) view = {view.displacement};
    }
    if (are_alike_) views_.assign(views_.size(), ModelView(views_[0]));
    shared_ = 0;
    HostTypes host;
    MPI_Datatype list = host.make(MPI_Type_create_indexed_block, static_cast<int>(own().places.size()), 1,
                                  own().places, MPI_INT);
    MPI_Datatype filetype =
        HostTypes::committed(host.make(MPI_Type_create_resized, list, 0, 4 * own().extent));
    REQUIRE(file_.view(MPI_Offset{4} * own().displacement, filetype,
                       is_external_ ? "external32" : "native") == MPI_SUCCESS);
    if (!random_.one_in(2)) return;
    // What get_view returns must serve as the same view.
    MPI_Offset displacement = -1;
    MPI_Datatype etype = MPI_DATATYPE_NULL;
    std::array<char, MPI_MAX_DATAREP_STRING> representation{};
    MPI_File_get_view(file_, &displacement, &etype, &filetype, representation.data());
    REQUIRE(etype == MPI_INT);
    REQUIRE(file_.view(displacement, Datatype(filetype).get(), representation.data()) == MPI_SUCCESS);
  }

  /// Moves `pointer` to a random place, and returns the arguments that do so.
  std::pair<int64_t, int> aim(const ModelView& view, int64_t& pointer) {
    int64_t end = 0;
    while (view.place_of(end) < std::ssize(ints_)) ++end;
    const auto [base, whence] = random_.pick<std::pair<int64_t, int>>(
        {{0, MPI_SEEK_SET}, {pointer, MPI_SEEK_CUR}, {end, MPI_SEEK_END}});
    pointer = between(0, 60);
    return {pointer - base, whence};
  }

  void seek() {
    const int rank = any_rank();
    const auto sought = aim(views_[at(rank)], views_[at(rank)].pointer);
    only_on(rank, [&] { REQUIRE(MPI_File_seek(file_, sought.first, sought.second) == MPI_SUCCESS); });
  }

  void seek_shared() {
    if (!are_alike_) return;
    const auto [offset, whence] = aim(own(), shared_);
    REQUIRE(MPI_File_seek_shared(file_, offset, whence) == MPI_SUCCESS);
  }

  void change_file() {
    const int size = between(0, 200);
    switch (between(0, 3)) {
      case 0:
        ints_.resize(at(size));
        REQUIRE(MPI_File_set_size(file_, MPI_Offset{4} * size) == MPI_SUCCESS);
        break;
      case 1:
        ints_.resize(std::max(ints_.size(), at(size)));
        REQUIRE(MPI_File_preallocate(file_, MPI_Offset{4} * size) == MPI_SUCCESS);
        break;
      case 2: REQUIRE(MPI_File_set_atomicity(file_, atomicity_ = between(0, 1)) == MPI_SUCCESS); break;
      default: REQUIRE(MPI_File_sync(file_) == MPI_SUCCESS);
    }
  }

  /// What one rank passes, and what it must get.
  struct Part {
    int64_t offset = 0;
    int count = 0;
    int spacing = 1;
    int moved = 0;
    std::vector<int> before;
    std::vector<int> after;
  };

  /// The value written depends on the place alone, so that overlapping ranks agree.
  Part model(const DataCall& call, ModelView& view, int stamp) {
    Part part{between(0, 60), random_.one_in(6) ? 0 : between(1, 40), between(1, 3), 0, {}, {}};
    if (call.place != Place::Offset) {
      int64_t& pointer = call.place == Place::Shared ? shared_ : view.pointer;
      part.offset = std::exchange(pointer, pointer + part.count);
    }
    part.before = part.after = std::vector<int>(at(1 + (part.count * part.spacing)), -1);
    for (; part.moved < part.count; ++part.moved) {
      const std::size_t place = at(view.place_of(part.offset + part.moved));
      const std::size_t index = at(int64_t{part.moved} * part.spacing);
      if (call.writes) {
        ints_.resize(std::max(ints_.size(), place + 1));
        ints_[place] = as_stored(part.before[index] = stamp + static_cast<int>(place));
      }
      if (place >= ints_.size()) break;
      part.after[index] = as_stored(ints_[place]);
    }
    return part;
  }

  void move_data() {
    DataCall call{random_.one_in(2), static_cast<Place>(between(0, are_alike_ ? 2 : 1)),
                  static_cast<Form>(between(0, 4))};
    if (call.place == Place::Shared && call.form == Form::NonblockingCollective) call.form = Form::Collective;
    const int stamp = between(1, 1000) << 16;
    const int actor = call.form <= Form::Nonblocking ? any_rank() : -1;
    Part own_part;
    for (int rank = 0; rank < world_size(); ++rank) {
      if (actor >= 0 && rank != actor) continue;
      Part part = model(call, views_[at(rank)], stamp);
      if (rank == world_rank()) own_part = std::move(part);
    }
    const auto act = [&] {
      HostTypes host;
      MPI_Datatype type = spaced_ints(host, own_part.spacing);
      MPI_Status status;
      REQUIRE(perform(call, file_, {own_part.offset, own_part.before.data(), own_part.count, type},
                      &status) == MPI_SUCCESS);
      REQUIRE(count_in(status, type) == own_part.moved);
      REQUIRE(own_part.before == own_part.after);
      // Hosts differ in where a short read leaves the pointer, which the differential test compares.
      if (call.place == Place::Individual && own_part.moved < own_part.count)
        MPI_File_seek(file_, own().pointer, MPI_SEEK_SET);
    };
    if (actor >= 0) return only_on(actor, act);
    act();
    MPI_Barrier(MPI_COMM_WORLD);
  }

  void check_state() {
    REQUIRE(file_.ask(MPI_File_get_size) == 4 * std::ssize(ints_));
    REQUIRE(file_.ask(MPI_File_get_position) == own().pointer);
    REQUIRE(file_.ask(MPI_File_get_position_shared) == shared_);
    MPI_Offset offset = -1;
    MPI_File_get_byte_offset(file_, own().pointer, &offset);
    REQUIRE(offset == 4 * own().place_of(own().pointer));
    int flag = -1;
    MPI_File_get_atomicity(file_, &flag);
    REQUIRE(flag == atomicity_);
  }

  Random random_;
  const ScratchFile& scratch_;
  HostFile file_;
  std::vector<ModelView> views_;
  std::vector<int> ints_;
  int64_t shared_ = 0;
  int atomicity_ = 0;
  bool are_alike_ = false;
  bool is_external_ = false;
};

TEST_CASE("random sequences of calls agree with a model", "[cluster]") {
#ifdef MPICH_VERSION
  // MPICH spins while it waits, which is slow with more ranks than cores.
  const int64_t count = world_size() > 2 ? 1 : 60;
#else
  const int64_t count = is_on_cluster() ? 6 : 60;
#endif
  for (const int64_t seed : seeds(count)) {
    INFO("seed " << seed);
    const ScratchFile scratch;
    const Info info{{"typeflat_exchange", seed % 2 == 0 ? "enable" : "automatic"},
                    {"cb_buffer_size", "64"},
                    {"typeflat_ranks_per_node", seed % 3 == 0 ? "1" : "0"}};
    Play play(seed, scratch, info.get());
    for (int step = 0; step < 50; ++step) play.step();
    play.check_contents();
  }
}

}  // namespace
}  // namespace typeflat::test
