#include <bit>
#include <map>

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
  for (const Control& control : controls)
    add_case(std::string("control/") + control.name,
             [&](Figures& figures) { race_control(figures, control); });
}

}  // namespace typeflat::bench
