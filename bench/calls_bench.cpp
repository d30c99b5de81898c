#include <bit>
#include <map>
#include <random>

#include "drop_in.hpp"
#include "fortran_calls.hpp"
#include "info.hpp"
#include "method.hpp"

// Each kind of file call, on the host and through every way in, with drawn run lengths.
namespace typeflat::bench {
namespace {

const std::vector<std::string>& ways_in(bool only_mpi_has_it) {
  static const std::vector<std::string> mpi{"default", "drop_in"};
  static const std::vector<std::string> all{"default", "drop_in", "file", "c", "fortran"};
  return only_mpi_has_it ? mpi : all;
}

/// Ints that the ranks take in turn, in runs of a drawn length.
Workload in_turn(HostTypes& host, int count) {
  const int run = static_cast<int>(Random(drawn_seed()).between(1, 12));
  MPI_Datatype filetype = HostTypes::committed(host.make(
      MPI_Type_create_resized, host.make(MPI_Type_contiguous, run, MPI_INT), 0, 4 * run * world_size()));
  return {MPI_INT, count, MPI_INT, filetype, MPI_Offset{4} * world_rank() * run};
}

/// One file, with `count` ints a rank.
class Trial {
 public:
  Trial(const std::string& way, const std::string& kind, Form form, int count)
      : way_(way),
        kind_(kind),
        form_(form),
        work_(in_turn(host_, count)),
        values_(counting(count, count * world_rank())),
        found_(values_.size()),
        method_(open_with(way, scratch_)) {
    if (shares_pointer() || kind.starts_with("contiguous")) {
      work_.filetype = MPI_INT;
      work_.displacement = shares_pointer() ? 0 : MPI_Offset{4} * world_rank() * count;
    }
    method_->set_view(work_, kind == "external32" ? "external32" : "native", MPI_INFO_NULL);
    if (kind == "atomic") succeed(MPI_OF(way == "drop_in", File_set_atomicity)(method_->handle(), 1));
  }

  /// Adds the seconds of one of `calls` calls to `samples`, and returns those of all.
  double time(Samples& samples, bool writes, int calls) {
    if (shares_pointer()) method_->view(work_);
    const double seconds = time_collective([&] {
      for (int i = 0; i < calls; ++i)
        method_->transfer(form_, writes, (writes ? values_ : found_).data(), work_);
    });
    samples[(writes ? "write_" : "read_") + way_].push_back(seconds / calls);
    return seconds;
  }

  /// Shared access has no order, and hosts lose data where independent writes interleave.
  void check() const {
    const bool is_whole = std::ranges::equal(found_, counting(work_.count, found_[0]));
    require(way_ == "default" || (form_ == Form::Shared ? is_whole : found_ == values_), kind_ + " calls");
  }

 private:
  [[nodiscard]] bool shares_pointer() const { return form_ == Form::Shared || form_ == Form::Ordered; }

  std::string way_;
  std::string kind_;
  Form form_;
  HostTypes host_;
  Workload work_;
  Ints values_;
  Ints found_;
  ScratchFile scratch_;
  std::unique_ptr<Method> method_;
};

void race_calls(Figures& figures, const std::string& kind, Form form, int count) {
  std::deque<Trial> trials;
  for (const std::string& way : ways_in(form > Form::Ordered || kind == "atomic"))
    trials.emplace_back(way, kind, form, count);
  Samples samples;
  double total = 0;
  for (int round = 0; round < 31 && (round == 0 || total < 0.5); ++round) {
    for (const bool writes : {true, false}) {
      // Whoever follows the host finds cold caches, so they take turns at that.
      for (std::size_t i = 0; i < trials.size(); ++i) {
        const std::size_t turn = i == 0 ? 0 : 1 + ((i + at(round)) % (trials.size() - 1));
        total += trials[turn].time(samples, writes, count < 100 ? 100 : 1);
      }
    }
  }
  for (const Trial& trial : trials) trial.check();
  record(figures, samples);
}

/// The calls that MPI lacks, in each language: pieces by a new list of ids, and a Layout as the memory type.
class FieldTrial {
 public:
  FieldTrial(bool is_by_id, int count)
      : is_by_id_(is_by_id),
        ids_(at(count)),
        values_(counting(2 * count, 2 * count * world_rank())),
        found_(values_.size()),
        file_(MPI_COMM_WORLD, scratch_.path(), MPI_MODE_RDWR) {
    for (std::size_t i = 0; i < ids_.size(); ++i)
      ids_[i] = (static_cast<int>(i) * world_size()) + world_rank();
    std::ranges::shuffle(ids_, std::mt19937_64(static_cast<uint64_t>(drawn_seed())));
    wide_ids_.assign(ids_.begin(), ids_.end());
    fields_ = {nullptr, nullptr, nullptr, ids_.data(), count, 4 * count * world_size()};
    const int64_t start = int64_t{4} * count * world_rank();
    file_.set_view(start, MPI_INT, MPI_INT);
    succeed(typeflat_flatten(MPI_INT, &fields_.element));
    succeed(typeflat_file_open(MPI_COMM_WORLD, scratch_.path().c_str(), MPI_MODE_RDWR, MPI_INFO_NULL,
                               &fields_.file));
    succeed(typeflat_file_set_view(fields_.file, start, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
  }
  FieldTrial(const FieldTrial&) = delete;
  FieldTrial& operator=(const FieldTrial&) = delete;
  ~FieldTrial() {
    typeflat_file_close(&fields_.file);
    typeflat_layout_free(&fields_.element);
  }

  void time(Samples& samples, const std::string& way, bool writes, int calls) {
    auto call = &FieldTrial::through_cpp;
    if (way == "c") call = &FieldTrial::through_c;
    if (way == "fortran") call = &FieldTrial::through_fortran;
    std::ranges::fill(found_, -1);
    fields_.memory = (writes ? values_ : found_).data();
    const double seconds = time_collective([&] {
      for (int i = 0; i < calls; ++i) (this->*call)(writes);
    });
    samples[(writes ? "write_" : "read_") + way].push_back(seconds / calls);
    const int moved = (is_by_id_ ? 2 : 1) * fields_.count;
    require(writes || std::equal(found_.begin(), found_.begin() + moved, values_.begin()), way + " fields");
  }

 private:
  void through_cpp(bool writes) {
    const auto& [file, element, memory, ids, count, field_bytes] = fields_;
    if (!is_by_id_) {
      if (writes) file_.write_at(0, memory, count, element_);
      if (!writes) file_.read_at(0, memory, count, element_);
      return;
    }
    const Layout request = indexed_block(1, ids_, element_);
    if (writes)
      file_.write_all(
          {{memory, count, element_, request}, {memory + count, count, element_, request, field_bytes}});
    if (!writes)
      file_.read_all(
          {{memory, count, element_, request}, {memory + count, count, element_, request, field_bytes}});
  }
  void through_c(bool writes) {
    const auto& [file, element, memory, ids, count, field_bytes] = fields_;
    if (!is_by_id_) {
      if (writes) succeed(typeflat_file_write_at_layout(file, 0, memory, count, element, MPI_STATUS_IGNORE));
      if (!writes) succeed(typeflat_file_read_at_layout(file, 0, memory, count, element, MPI_STATUS_IGNORE));
      return;
    }
    typeflat_layout request = nullptr;
    succeed(typeflat_layout_indexed_block(count, 1, wide_ids_.data(), element, &request));
    const auto pieces = std::to_array<typeflat_piece>(
        {{memory, count, element, request, 0}, {memory + count, count, element, request, field_bytes}});
    const auto move = writes ? typeflat_file_write_pieces_all : typeflat_file_read_pieces_all;
    succeed(move(file, 2, pieces.data(), MPI_STATUS_IGNORE));
    typeflat_layout_free(&request);
  }
  void through_fortran(bool writes) {
    succeed((is_by_id_ ? fortran_by_id : fortran_by_layout)(&fields_, writes));
  }

  bool is_by_id_;
  Ints ids_;
  std::vector<int64_t> wide_ids_;
  Ints values_;
  Ints found_;
  Layout element_ = Layout::of<int>();
  ScratchFile scratch_;
  File file_;
  Fields fields_{};
};

void race_fields(Figures& figures, bool is_by_id, int count) {
  FieldTrial trial(is_by_id, count);
  const std::array<std::string, 3> ways{"file", "c", "fortran"};
  Samples samples;
  for (std::size_t round = 0; round < 21; ++round) {
    for (const bool writes : {true, false}) {
      for (std::size_t i = 0; i < ways.size(); ++i)
        trial.time(samples, ways[(i + round) % ways.size()], writes, count < 100 ? 100 : 1);
    }
  }
  record(figures, samples);
}

constexpr int64_t file_size = 4096;

/// What a call that moves no data works on.
struct Subject {
  std::string way;
  const ScratchFile& scratch;
  Method& method;
  const Workload& work;
  MPI_Info hints;

  [[nodiscard]] bool ours() const { return way == "drop_in"; }
  /// With a new type each time, as HDF5 does.
  void set_view(int blocks, bool is_regular, MPI_Info info) const {
    HostTypes host;
    Workload fresh = work;
    Ints starts(is_regular ? 0 : at(blocks));
    for (std::size_t i = 0; i < starts.size(); ++i)
      starts[i] = (3 * static_cast<int>(i)) + (std::popcount(i) % 2);
    fresh.filetype = HostTypes::committed(
        is_regular ? host.make(MPI_Type_vector, blocks, 1, 2, MPI_INT)
                   : host.make(MPI_Type_create_indexed_block, blocks, 1, starts, MPI_INT));
    method.set_view(fresh, "native", info);
  }
  template <class Query, class... Arguments>
  MPI_Offset ask(Query query, Arguments... arguments) const {
    MPI_Offset answer = -1;
    succeed(query(method.handle(), arguments..., &answer));
    return answer;
  }
};

struct Control {
  const char* name;
  bool only_mpi_has_it;
  void (*call)(const Subject&);
};

constexpr auto controls = std::to_array<Control>({
    {"open_close", false, [](const Subject& s) { open_with(s.way, s.scratch); }},
    {"set_view_10", false, [](const Subject& s) { s.set_view(10, true, MPI_INFO_NULL); }},
    {"set_view_10_hints", false, [](const Subject& s) { s.set_view(10, true, s.hints); }},
    {"set_view_10000", false, [](const Subject& s) { s.set_view(10000, true, MPI_INFO_NULL); }},
    {"set_view_list_10", false, [](const Subject& s) { s.set_view(10, false, MPI_INFO_NULL); }},
    {"set_view_list_10000", false, [](const Subject& s) { s.set_view(10000, false, MPI_INFO_NULL); }},
    {"seek", false, [](const Subject& s) { s.method.rewind(); }},
    {"get_size", false, [](const Subject& s) { require(s.method.get_size() == file_size, "the size"); }},
    {"set_size", false, [](const Subject& s) { s.method.set_size(file_size); }},
    {"sync", false, [](const Subject& s) { s.method.sync(); }},
    {"preallocate", true,
     [](const Subject& s) { succeed(MPI_OF(s.ours(), File_preallocate)(s.method.handle(), file_size)); }},
    {"get_position", true,
     [](const Subject& s) { require(s.ask(MPI_OF(s.ours(), File_get_position)) == 0, "the position"); }},
    {"get_byte_offset", true,
     [](const Subject& s) {
       require(s.ask(MPI_OF(s.ours(), File_get_byte_offset), 0) == s.work.displacement, "the offset");
     }},
    {"seek_shared", true,
     [](const Subject& s) {
       succeed(MPI_OF(s.ours(), File_seek_shared)(s.method.handle(), 0, MPI_SEEK_SET));
     }},
    {"set_atomicity", true,
     [](const Subject& s) { succeed(MPI_OF(s.ours(), File_set_atomicity)(s.method.handle(), 0)); }},
    {"set_info", true,
     [](const Subject& s) { succeed(MPI_OF(s.ours(), File_set_info)(s.method.handle(), s.hints)); }},
    {"get_info", true,
     [](const Subject& s) {
       MPI_Info info = MPI_INFO_NULL;
       succeed(MPI_OF(s.ours(), File_get_info)(s.method.handle(), &info));
       MPI_Info_free(&info);
     }},
    {"get_view", true,
     [](const Subject& s) {
       MPI_Offset displacement = 0;
       std::array<MPI_Datatype, 2> types{};
       std::array<char, MPI_MAX_DATAREP_STRING> representation{};
       succeed(MPI_OF(s.ours(), File_get_view)(s.method.handle(), &displacement, types.data(), &types[1],
                                               representation.data()));
       MPI_Type_free(&types[1]);
     }},
});

void race_control(Figures& figures, const Control& control) {
  constexpr int calls = 20;
  HostTypes host;
  const Workload work = in_turn(host, 0);
  const Info hints{
      {"cb_buffer_size", "1048576"}, {"romio_ds_write", "disable"}, {"access_style", "write_once"}};
  const ScratchFile scratch(Bytes(at(file_size)));
  std::map<std::string, std::unique_ptr<Method>> methods;
  for (const std::string& way : ways_in(control.only_mpi_has_it))
    (methods[way] = open_with(way, scratch))->view(work);
  Samples samples;
  for (int round = 0; round < 11; ++round) {
    for (const auto& [way, method] : methods) {
      const Subject subject{way, scratch, *method, work, hints.get()};
      const double seconds = time_collective([&] {
        for (int i = 0; i < calls; ++i) control.call(subject);
      });
      samples[way].push_back(seconds / calls);
    }
  }
  record(figures, samples);
}

}  // namespace

void add_call_cases() {
  const std::map<std::string, Form> kinds{{"contiguous", Form::At},
                                          {"contiguous_all", Form::AtAll},
                                          {"independent", Form::At},
                                          {"collective", Form::AtAll},
                                          {"external32", Form::AtAll},
                                          {"atomic", Form::AtAll},
                                          {"shared", Form::Shared},
                                          {"ordered", Form::Ordered},
                                          {"contiguous_nonblocking", Form::NonblockingAt},
                                          {"nonblocking_all", Form::NonblockingAtAll}};
  for (const auto& kind : kinds) {
    for (const int count : {16, 25000, 250000})
      add_case("calls/" + kind.first + '/' + std::to_string(4 * count),
               [=](Figures& figures) { race_calls(figures, kind.first, kind.second, count); });
  }
  for (const bool is_by_id : {true, false}) {
    for (const int count : {16, 25000, 250000})
      add_case((is_by_id ? "calls/pieces_by_id/" : "calls/layout_as_type/") + std::to_string(4 * count),
               [=](Figures& figures) { race_fields(figures, is_by_id, count); });
  }
  for (const Control& control : controls)
    add_case(std::string("control/") + control.name,
             [&](Figures& figures) { race_control(figures, control); });
}

}  // namespace typeflat::bench
