#include <map>

#include "drop_in.hpp"

// Each kind of MPI_File_ call, on the host and through the drop-in, with drawn run lengths.
namespace typeflat::bench {
namespace {

/// One file, with `count` ints a rank.
class Trial {
 public:
  Trial(bool ours, const std::string& kind, int count)
      : ours_(ours), kind_(kind), values_(counting(count, count * world_rank())), found_(values_.size()) {
    open();
    Random random(drawn_seed());
    const int run = static_cast<int>(random.between(1, 12));
    const bool is_shared = kind == "shared" || kind == "ordered";
    const bool interleaves = !is_shared && !kind.starts_with("contiguous");
    MPI_Datatype filetype = HostTypes::committed(host_.make(
        MPI_Type_create_resized, host_.make(MPI_Type_contiguous, run, MPI_INT), 0, 4 * run * world_size()));
    const MPI_Offset displacement =
        is_shared ? 0 : MPI_Offset{4} * world_rank() * (interleaves ? run : count);
    succeed(MPI_OF(ours, File_set_view)(file_, displacement, MPI_INT, interleaves ? filetype : MPI_INT,
                                        kind == "external32" ? "external32" : "native", MPI_INFO_NULL));
    if (kind == "atomic") succeed(MPI_OF(ours, File_set_atomicity)(file_, 1));
  }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { MPI_OF(ours_, File_close)(&file_); }

  /// The seconds of one of `calls` calls.
  double time(bool writes, int calls) {
    if (kind_ == "shared" || kind_ == "ordered")
      succeed(MPI_OF(ours_, File_seek_shared)(file_, 0, MPI_SEEK_SET));
    const auto way = ways().at(kind_);
    return time_collective([&] {
             for (int i = 0; i < calls; ++i) succeed(way(*this, writes));
           }) /
           calls;
  }

  /// Shared access has no order, and hosts lose data where independent writes interleave.
  void check() const {
    const bool is_whole = std::ranges::equal(found_, counting(static_cast<int>(found_.size()), found_[0]));
    require(!ours_ || (kind_ == "shared" ? is_whole : found_ == values_), kind_ + " calls");
  }

  using Way = int (*)(Trial&, bool writes);
  static const std::map<std::string, Way>& ways() {
#define EITHER(before, after, ...)                                    \
  (writes ? MPI_OF(t.ours_, File_##before##write##after)(__VA_ARGS__) \
          : MPI_OF(t.ours_, File_##before##read##after)(__VA_ARGS__))
#define DATA (writes ? t.values_ : t.found_).data(), static_cast<int>(t.values_.size()), MPI_INT
    constexpr Way alone = [](Trial& t, bool writes) { return EITHER(, _at, t.file_, 0, DATA, &t.status_); };
    constexpr Way together = [](Trial& t, bool writes) {
      return EITHER(, _at_all, t.file_, 0, DATA, &t.status_);
    };
    static const std::map<std::string, Way> all{
        {"contiguous", alone},
        {"contiguous_all", together},
        {"independent", alone},
        {"external32", together},
        {"atomic", together},
        {"shared", [](Trial& t, bool writes) { return EITHER(, _shared, t.file_, DATA, &t.status_); }},
        {"ordered", [](Trial& t, bool writes) { return EITHER(, _ordered, t.file_, DATA, &t.status_); }},
        {"contiguous_nonblocking",
         [](Trial& t, bool writes) { return t.wait(EITHER(i, _at, t.file_, 0, DATA, &t.request_)); }},
        {"nonblocking_all",
         [](Trial& t, bool writes) { return t.wait(EITHER(i, _at_all, t.file_, 0, DATA, &t.request_)); }},
    };
    return all;
  }

 private:
  void open() {
    succeed(MPI_OF(ours_, File_open)(MPI_COMM_WORLD, scratch_.path().c_str(), MPI_MODE_RDWR, MPI_INFO_NULL,
                                     &file_));
  }
  int wait(int code) { return code | MPI_Wait(&request_, &status_); }

  bool ours_;
  std::string kind_;
  Ints values_;
  Ints found_;
  HostTypes host_;
  ScratchFile scratch_;
  MPI_File file_ = MPI_FILE_NULL;
  MPI_Status status_{};
  MPI_Request request_ = MPI_REQUEST_NULL;
};

void race_calls(Figures& figures, const std::string& kind, int count) {
  std::array<Trial, 2> trials{Trial(false, kind, count), Trial(true, kind, count)};
  Samples samples;
  const int calls = count < 100 ? 100 : 1;
  double total = 0;
  for (int round = 0; round < 31 && (round == 0 || total < 0.5); ++round) {
    for (const bool writes : {true, false}) {
      for (const bool ours : {false, true}) {
        auto& times = samples[std::string(writes ? "write_" : "read_") + (ours ? "drop_in" : "default")];
        total += calls * times.emplace_back(trials[ours ? 1 : 0].time(writes, calls));
      }
    }
  }
  trials[1].check();
  record(figures, samples);
}

void race_opens(Figures& figures) {
  const ScratchFile scratch;
  Samples samples;
  for (int round = 0; round < 102; ++round) {
    const bool ours = round % 2 == 0;
    samples[ours ? "drop_in" : "default"].push_back(time_collective([&] {
      MPI_File file = MPI_FILE_NULL;
      succeed(MPI_OF(ours, File_open)(MPI_COMM_WORLD, scratch.path().c_str(), MPI_MODE_RDWR, MPI_INFO_NULL,
                                      &file));
      succeed(MPI_OF(ours, File_close)(&file));
    }));
  }
  record(figures, samples);
}

}  // namespace

void add_call_cases() {
  for (const auto& way : Trial::ways()) {
    for (const int count : {16, 25000, 250000})
      add_case("calls/" + way.first + '/' + std::to_string(4 * count),
               [=](Figures& figures) { race_calls(figures, way.first, count); });
  }
  add_case("open", race_opens);
}

}  // namespace typeflat::bench
