#include <unistd.h>

#include <set>

#include "data_call.hpp"
#include "host_faults.hpp"
#include "info.hpp"
#include "observe.hpp"
#include "programs.hpp"
#include "ranks.hpp"
#include "shape.hpp"

namespace typeflat::test {
namespace {

struct PlayedView {
  int64_t displacement;
  Shape filetype;

  [[nodiscard]] int64_t place_of(int64_t byte) const { return displacement + filetype.place_of(byte); }
};

/// One rank's share of a data call.
struct Part {
  Shape memory;
  int64_t count;
  /// In etypes.
  int64_t offset;
  Bytes buffer{};
  /// Where each byte goes in the file.
  Numbers places{};
  bool overlaps = false;
};

/// Random calls on a file, between its opening and its closing.
class Session {
 public:
  Session(Transcript& transcript, Random& random, MPI_File file, int mode)
      : log_(transcript),
        random_(random),
        file_(file),
        mode_(mode),
        views_(at(world_size()), {0, Shape(types_, unit_)}) {
    if (has(MPI_MODE_APPEND)) shared_ = stored_size();
    meet();
  }

  void play() {
    observe_opening(log_, file_);
    observe_view(log_, file_);
    observe_state(log_, file_);
    if (!random_.one_in(4)) set_view();
    for (int64_t steps = random_.between(4, 16); steps > 0; --steps) {
      switch (random_.between(0, 15)) {
        case 0: set_view(); break;
        case 1: seek(); break;
        case 2: seek_shared(); break;
        case 3: resize(); break;
        case 4: control(); break;
        default: move_data();
      }
      observe_state(log_, file_);
    }
  }

 private:
  using Place = DataCall::Place;
  using Form = DataCall::Form;

  [[nodiscard]] bool has(int flag) const { return (mode_ & flag) != 0; }
  [[nodiscard]] const PlayedView& own_view() const { return views_[at(world_rank())]; }
  /// The drop-in leaves an external32 view of bytes to the host, with its faults.
  [[nodiscard]] bool is_served_by_host() const {
    return log_.is_bare_host() ||
           (is_external32_ && layout_of(unit_).element_types()[0].element.type == Basic::Byte);
  }
  int64_t any_rank() { return random_.between(0, world_size() - 1); }
  MPI_Offset ask(int (*query)(MPI_File, MPI_Offset*)) const {
    MPI_Offset value = 0;
    query(file_, &value);
    return value;
  }

  [[nodiscard]] ViewFacts facts_of(const PlayedView& view) const {
    return {view.displacement, etype_size_, !view.filetype.is_plain(),
            view.filetype.recipe.children.empty() && view.filetype.size() == etype_size_ && !has_byte_etype_};
  }

  void draw_views() {
    using enum Basic;
    unit_ = {.basic = random_.pick({Byte, Char, Short, Int, Int, Long, Float, Double})};
    if (random_.one_in(6))
      unit_ = {.constructor = Constructor::Contiguous, .numbers = {2}, .children = {unit_}};
    const int64_t unit = layout_of(unit_).size();
    const int64_t displacement = random_.between(0, 24);
    are_alike_ = world_size() == 1 || has(MPI_MODE_SEQUENTIAL) || random_.one_in(2);
    views_.clear();
    if (random_.one_in(3)) {
      for (Shape& shape : random_partition(random_, types_, unit_))
        views_.push_back({displacement, std::move(shape)});
    }
    while (std::ssize(views_) < world_size()) {
      views_.push_back(
          {displacement + (unit * random_.between(0, 9)), random_shape(random_, types_, unit_, true)});
    }
    if (are_alike_) views_.assign(views_.size(), PlayedView(views_[0]));
  }

  void set_view() {
    if (has(MPI_MODE_SEQUENTIAL) && host_misses_current_displacement(facts_of(own_view()))) return;
    const int64_t current = own_view().place_of(shared_ * etype_size_);
    draw_views();
    std::string representation =
        random_.pick({"native", "native", "native", "internal", "external32", "external32"});
    if (representation == "internal" && host_io() == HostIo::Ompio) representation = "native";
    if (representation == "external32" && host_may_hang_in_external32()) representation = "native";
    is_external32_ = representation == "external32";
    has_byte_etype_ = !is_external32_ && random_.one_in(5);
    const Shape etype(types_, has_byte_etype_ ? Recipe{} : unit_);
    etype_size_ = etype.size();
    if (has(MPI_MODE_SEQUENTIAL)) {
      for (PlayedView& view : views_) view.displacement = current;
    }
    log_.step("set_view ", representation, ", etype ", etype.recipe);
    for (const PlayedView& view : views_) log_.step("  at ", view.displacement, ": ", view.filetype.recipe);
    log_.outcome("set_view",
                 MPI_File_set_view(
                     file_, has(MPI_MODE_SEQUENTIAL) ? MPI_DISPLACEMENT_CURRENT : own_view().displacement,
                     etype.type, own_view().filetype.type, representation.c_str(), MPI_INFO_NULL));
    shared_ = 0;
    observe_view(log_, file_);
    observe_offsets();
  }

  void observe_offsets() {
    for (const int64_t offset : {int64_t{0}, random_.between(1, 50)}) {
      if (has(MPI_MODE_SEQUENTIAL) && host_overlooks_sequential_offset()) continue;
      MPI_Offset place = -1;
      log_.outcome("get_byte_offset", MPI_File_get_byte_offset(file_, offset, &place));
      log_.saw(text_of("byte offset of ", offset), place);
    }
    for (MPI_Datatype type : {own_view().filetype.type, MPI_LONG}) {
      MPI_Aint extent = -1;
      log_.outcome("get_type_extent", MPI_File_get_type_extent(file_, type, &extent));
      log_.saw("type extent", extent);
    }
  }

  /// The arguments of a seek from `position` that ends within the view.
  std::pair<int64_t, int> draw_seek(int64_t position, const PlayedView& view, bool is_shared) {
    int64_t end = 0;
    for (const int64_t size = stored_size(); view.place_of(end * etype_size_) < size;) ++end;
    const std::array<std::pair<int64_t, int>, 3> origins{
        {{0, MPI_SEEK_SET}, {position, MPI_SEEK_CUR}, {end, MPI_SEEK_END}}};
    const bool avoids_end = host_misses_end(facts_of(view), stored_size(), is_shared);
    const auto [base, whence] = origins[at(random_.between(0, avoids_end ? 1 : 2))];
    const int64_t offset = whole_units(random_.between(0, 20)) - base;
    log_.step("  by ", offset, " from ",
              whence == MPI_SEEK_SET   ? "the start"
              : whence == MPI_SEEK_CUR ? "here"
                                       : "the end");
    return {offset, whence};
  }

  /// So many units, in etypes.
  [[nodiscard]] int64_t whole_units(int64_t units) const {
    return units * layout_of(unit_).size() / etype_size_;
  }

  void seek() {
    if (has(MPI_MODE_SEQUENTIAL)) return;
    const int64_t rank = any_rank();
    log_.step("seek on rank ", rank);
    const auto [offset, whence] =
        draw_seek(from_all(ask(MPI_File_get_position))[at(rank)], views_[at(rank)], false);
    if (rank == world_rank()) log_.outcome("seek", MPI_File_seek(file_, offset, whence));
  }

  void seek_shared() {
    if (has(MPI_MODE_SEQUENTIAL) || !are_alike_) return;
    log_.step("seek_shared");
    const auto [offset, whence] = draw_seek(shared_, own_view(), true);
    meet();
    log_.outcome("seek_shared", MPI_File_seek_shared(file_, offset, whence));
    meet();
    shared_ = ask(MPI_File_get_position_shared);
  }

  void resize() {
    if (has(MPI_MODE_SEQUENTIAL | MPI_MODE_RDONLY)) return;
    const int64_t size = random_.between(0, 400);
    const bool only_grows = random_.one_in(2) && !host_breaks_on_preallocation(stored_size(), size);
    meet();
    log_.step(only_grows ? "preallocate " : "set_size ", size);
    log_.outcome("resizing", only_grows ? MPI_File_preallocate(file_, size) : MPI_File_set_size(file_, size));
    observe_contents(log_);
  }

  void control() {
    if (random_.one_in(4) && !has(MPI_MODE_RDONLY) && !host_may_refuse_sync(world_size())) {
      log_.step("sync");
      log_.outcome("sync", MPI_File_sync(file_));
    } else if (random_.one_in(4)) {
      log_.step("set_info");
      log_.outcome("set_info", MPI_File_set_info(file_, Info{{"access_style", "random"}}.get()));
    } else {
      is_atomic_ = !random_.one_in(3);
      log_.step("set_atomicity ", is_atomic_);
      log_.outcome("set_atomicity", MPI_File_set_atomicity(file_, is_atomic_ ? 1 : 0));
    }
  }

  DataCall draw_call() {
    DataCall call{random_.one_in(2), static_cast<Place>(random_.between(0, are_alike_ ? 2 : 1)),
                  static_cast<Form>(random_.between(0, 4))};
    if (!has(MPI_MODE_RDWR)) call.writes = has(MPI_MODE_WRONLY);
    if (has(MPI_MODE_SEQUENTIAL)) call.place = Place::Shared;
    if (call.place == Place::Shared && call.form == Form::NonblockingCollective) call.form = Form::Collective;
    return call;
  }

  /// A write stops short of the bytes that an earlier rank has `taken`.
  Part draw_part(const DataCall& call, const PlayedView& view, int64_t offset, std::set<int64_t>& taken) {
    Part part{random_shape(random_, types_, unit_, false), 0, offset};
    const int64_t size = part.memory.size();
    const int64_t most =
        random_.one_in(8) ? 0 : random_.between(1, 1 + (12 * layout_of(unit_).size() / size));
    for (; part.count < most; ++part.count) {
      Numbers places;
      for (int64_t byte = 0; byte < size; ++byte)
        places.push_back(view.place_of((offset * etype_size_) + (part.count * size) + byte));
      const bool overlaps = std::ranges::any_of(places, [&](int64_t place) { return taken.contains(place); });
      if (overlaps && call.writes) break;
      part.overlaps = part.overlaps || overlaps;
      taken.insert(places.begin(), places.end());
      part.places.insert(part.places.end(), places.begin(), places.end());
    }
    part.buffer =
        random_.bytes(std::ranges::max(part.memory.offsets) + 8 + (part.count * part.memory.map.extent));
    return part;
  }

  [[nodiscard]] FileAccess circumstances(const DataCall& call, const Part& part,
                                         const PlayedView& view) const {
    FileAccess access{call};
    access.is_external32 = is_external32_;
    access.ranks = world_size();
    access.is_sequential = has(MPI_MODE_SEQUENTIAL);
    access.overlaps_other_rank = part.overlaps;
    access.is_atomic = is_atomic_;
    access.has_longs = part.memory.map.entries[0].element.type == Basic::Long;
    access.memory_has_gaps = !part.memory.is_plain();
    access.memory_is_displaced = part.memory.is_dense() && !part.memory.is_plain();
    access.view_has_gaps = !view.filetype.is_plain();
    access.is_empty = part.count == 0;
    access.passes_end = !part.places.empty() && part.places.back() >= stored_size();
    return access;
  }

  void move_data() {
    const DataCall call = draw_call();
    const int64_t actor = call.is_collective() ? -1 : any_rank();
    const Numbers positions = from_all(call.place == Place::Individual ? ask(MPI_File_get_position) : 0);
    std::set<int64_t> taken;
    std::optional<std::pair<Part, FileAccess>> own;
    std::vector<std::string> lines;
    int64_t shared = shared_;
    bool is_avoided = false;
    bool soils_holes = false;
    for (int64_t rank = 0; rank < world_size(); ++rank) {
      if (actor >= 0 && rank != actor) continue;
      const int64_t offset = call.place == Place::Offset   ? whole_units(random_.between(0, 20))
                             : call.place == Place::Shared ? shared
                                                           : positions[at(rank)];
      const Part part = draw_part(call, views_[at(rank)], offset, taken);
      if (call.place == Place::Shared) shared += std::ssize(part.places) / etype_size_;
      const FileAccess access = circumstances(call, part, views_[at(rank)]);
      is_avoided = is_avoided || host_breaks_on(access);
      soils_holes = soils_holes || host_soils_new_holes(access);
      lines.push_back(text_of("  rank ", rank, " at ", offset, ": ", part.count, " of ", part.memory.recipe,
                              access.passes_end ? ", past the end" : ""));
      if (rank == world_rank()) own = {part, access};
    }
    if (is_avoided) return;
    log_.step(name_of(call));
    for (const std::string& line : lines) log_.step(line);
    shared_ = shared;
    meet();
    if (soils_holes) grow_for_host(*taken.rbegin() + 1);
    if (own) act(own->first, own->second);
    if (call.writes) observe_contents(log_);
  }

  void grow_for_host(int64_t size) {
    if (is_served_by_host() && world_rank() == 0 && truncate(played_path, size) != 0)
      log_.saw("growing", "failed");
    meet();
  }

  void act(Part& part, const FileAccess& access) {
    const Bytes before = part.buffer;
    const int64_t stored = std::ranges::lower_bound(part.places, stored_size()) - part.places.begin();
    MPI_Status status{};
    const DataArguments arguments{part.offset, part.buffer.data(), static_cast<int>(part.count),
                                  part.memory.type};
    if (!log_.outcome(name_of(access), perform(access, file_, arguments, &status))) return;
    const auto restore = [&](int64_t from, int64_t to) {
      for (int64_t byte = from; byte < to; ++byte)
        part.buffer[at(part.memory.place_of(byte))] = before[at(part.memory.place_of(byte))];
    };
    if (is_served_by_host() && (host_invents_data(access) || host_repeats_status(access))) {
      MPI_Status_set_elements_x(&status, MPI_BYTE, stored);
    }
    if (is_served_by_host() && host_soils_unread_memory(access)) restore(stored, std::ssize(part.places));
    // Part of an element has no converted value.
    if (is_external32_ && !access.writes)
      restore(stored - (stored % part.memory.map.entries[0].element.size), stored);
    int count = -1;
    int elements = -1;
    MPI_Get_count(&status, part.memory.type, &count);
    MPI_Get_elements(&status, part.memory.type, &elements);
    log_.saw("status", "count ", count, ", elements ", elements);
    log_.saw_bytes("buffer", part.buffer);
    if (access.place == Place::Individual && !access.writes && access.passes_end)
      settle_pointer(access, part.offset + (stored / etype_size_));
  }

  /// A short read can leave the pointer within an etype, where no later access is defined.
  void settle_pointer(const FileAccess& access, int64_t end) {
    const bool is_wrong = is_served_by_host() && host_overshoots_end(access);
    MPI_File_seek(file_, is_wrong ? end : ask(MPI_File_get_position), MPI_SEEK_SET);
  }

  Transcript& log_;
  Random& random_;
  MPI_File file_;
  int mode_;
  HostTypes types_;
  /// What the filetypes and the buffers are made of.
  Recipe unit_;
  std::vector<PlayedView> views_;
  int64_t etype_size_ = 1;
  int64_t shared_ = 0;
  bool are_alike_ = true;
  bool is_external32_ = false;
  bool has_byte_etype_ = false;
  bool is_atomic_ = false;
};

int draw_mode(Random& random, bool exists) {
  int mode = random.pick({MPI_MODE_RDWR, MPI_MODE_RDWR, MPI_MODE_RDWR, MPI_MODE_WRONLY,
                          exists ? MPI_MODE_RDONLY : MPI_MODE_WRONLY});
  if (mode != MPI_MODE_RDWR && random.one_in(3)) mode |= MPI_MODE_SEQUENTIAL;
  if ((mode & MPI_MODE_RDONLY) == 0 && (!exists || random.one_in(2))) mode |= MPI_MODE_CREATE;
  if (!exists && random.one_in(2)) mode |= MPI_MODE_EXCL;
  for (const int flag : {MPI_MODE_APPEND, MPI_MODE_DELETE_ON_CLOSE, MPI_MODE_UNIQUE_OPEN}) {
    if (random.one_in(5)) mode |= flag;
  }
  return mode;
}

}  // namespace

void play_file_program(Transcript& transcript, int64_t seed) {
  Random random(seed);
  prepare_file(random.one_in(4) ? std::nullopt : std::optional(random.bytes(random.between(0, 600))));
  for (int session = 0; session < 2; ++session) {
    observe_contents(transcript);
    const int mode = draw_mode(random, stored_size() >= 0);
    Info hints;
    if (random.one_in(3)) hints.set("cb_buffer_size", "64");
    if (random.one_in(2)) hints.set("typeflat_exchange", "enable");
    transcript.step("open ", name_of_mode(mode), ' ', hints.text());
    meet();
    MPI_File file = MPI_FILE_NULL;
    if (!transcript.outcome("open", MPI_File_open(MPI_COMM_WORLD, played_path, mode, hints.get(), &file)))
      return;
    Session(transcript, random, file, mode).play();
    transcript.step("close");
    transcript.outcome("close", MPI_File_close(&file));
    transcript.saw("handle is null", file == MPI_FILE_NULL);
  }
  observe_contents(transcript);
}

}  // namespace typeflat::test
