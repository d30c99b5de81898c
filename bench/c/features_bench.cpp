#include <random>

#include "drop_in.hpp"
#include "fortran_calls.hpp"
#include "harness.hpp"

// What a program of MPI's alone lacks, and the calls in the background, through each language.
namespace typeflat::bench {
namespace {

class FeatureTrial {
 public:
  FeatureTrial(Feature feature, int count)
      : feature_(feature),
        ids_(at(count)),
        values_(counting(2 * count, 2 * count * world_rank())),
        found_(values_.size()),
        parked_(at(count)),
        field_(contiguous(count, element_)),
        swap_(MPI_COMM_WORLD, {{partner_, field_}}, {{partner_, field_}}),
        file_(MPI_COMM_WORLD, scratch_.path(), MPI_MODE_RDWR) {
    for (std::size_t i = 0; i < ids_.size(); ++i)
      ids_[i] = (static_cast<int>(i) * world_size()) + world_rank();
    std::ranges::shuffle(ids_, std::mt19937_64(static_cast<uint64_t>(drawn_seed())));
    wide_ids_.assign(ids_.begin(), ids_.end());
    fields_.parked = parked_.data();
    fields_.ids = ids_.data();
    fields_.count = count;
    fields_.field_bytes = 4 * count * world_size();
    fields_.start = 4 * count * world_rank();
    file_.set_view(fields_.start, MPI_INT, MPI_INT);
    succeed(typeflat_flatten(MPI_INT, &fields_.element));
    succeed(typeflat_layout_contiguous(count, fields_.element, &fields_.field));
    const int64_t ints = count;
    MPI_Datatype type = MPI_INT;
    succeed(typeflat_exchange_create(MPI_COMM_WORLD, 1, &partner_, &ints, nullptr, &type, 1, &partner_, &ints,
                                     nullptr, &type, MPI_REPLACE, &fields_.swap));
    succeed(typeflat_file_open(MPI_COMM_WORLD, scratch_.path().c_str(), MPI_MODE_RDWR, MPI_INFO_NULL,
                               &fields_.file));
    succeed(typeflat_file_set_view(fields_.file, fields_.start, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
  }
  FeatureTrial(const FeatureTrial&) = delete;
  FeatureTrial& operator=(const FeatureTrial&) = delete;
  ~FeatureTrial() {
    typeflat_file_close(&fields_.file);
    typeflat_exchange_free(&fields_.swap);
    typeflat_layout_free(&fields_.field);
    typeflat_layout_free(&fields_.element);
  }

  void time(Samples& samples, const std::string& way, bool writes, int calls) {
    auto call = writes ? &FeatureTrial::write_in_cpp : &FeatureTrial::read_in_cpp;
    if (way == "c") call = writes ? &FeatureTrial::write_in_c : &FeatureTrial::read_in_c;
    if (way == "fortran") call = writes ? &FeatureTrial::in_fortran<true> : &FeatureTrial::in_fortran<false>;
    std::ranges::fill(found_, -1);
    fields_.memory = (writes ? values_ : found_).data();
    const double seconds = time_collective([&] {
      for (int i = 0; i < calls; ++i) (this->*call)();
    });
    samples[(writes ? "write_" : "read_") + way].push_back(seconds / calls);
    const int moved = (feature_ == Feature::PiecesById ? 2 : 1) * fields_.count;
    require(writes || std::equal(found_.begin(), found_.begin() + moved, values_.begin()), way + " fields");
  }

 private:
  template <class Piece>
  [[nodiscard]] std::array<Piece, 2> pieces() const {
    const Layout request = indexed_block(1, ids_, element_);
    return {{{fields_.memory, fields_.count, element_, request},
             {fields_.memory + fields_.count, fields_.count, element_, request, fields_.field_bytes}}};
  }

  void write_in_cpp() {
    int* const memory = fields_.memory;
    switch (feature_) {
      case Feature::PiecesById: file_.write_all(pieces<WritePiece>()); break;
      case Feature::LayoutAsType: file_.write_at(0, memory, fields_.count, element_); break;
      case Feature::Started: file_.iwrite_at_all(0, memory, fields_.count, element_).wait(); break;
      case Feature::Split:
        file_.write_at_all_begin(0, memory, fields_.count, element_);
        file_.write_at_all_end();
        break;
      case Feature::Behind:
        file_.write_behind({{memory, fields_.count, element_, field_, fields_.start}}).wait();
        break;
      case Feature::Exchange: swap_.run(memory, fields_.parked); break;
    }
  }
  void read_in_cpp() {
    int* const memory = fields_.memory;
    switch (feature_) {
      case Feature::PiecesById: file_.read_all(pieces<ReadPiece>()); break;
      case Feature::Started: file_.iread_at_all(0, memory, fields_.count, element_).wait(); break;
      case Feature::Split:
        file_.read_at_all_begin(0, memory, fields_.count, element_);
        file_.read_at_all_end();
        break;
      case Feature::Exchange: swap_.run(fields_.parked, memory); break;
      default: file_.read_at(0, memory, fields_.count, element_);
    }
  }

  void by_id_in_c(decltype(&typeflat_file_write_pieces_all) move) const {
    const Fields& f = fields_;
    typeflat_layout request = nullptr;
    succeed(typeflat_layout_indexed_block(f.count, 1, wide_ids_.data(), f.element, &request));
    const auto pieces =
        std::to_array<typeflat_piece>({{f.memory, f.count, f.element, request, 0},
                                       {f.memory + f.count, f.count, f.element, request, f.field_bytes}});
    succeed(move(f.file, 2, pieces.data(), MPI_STATUS_IGNORE));
    typeflat_layout_free(&request);
  }
  void write_in_c() {
    const Fields& f = fields_;
    typeflat_request request = nullptr;
    switch (feature_) {
      case Feature::PiecesById: return by_id_in_c(typeflat_file_write_pieces_all);
      case Feature::LayoutAsType:
        return succeed(
            typeflat_file_write_at_layout(f.file, 0, f.memory, f.count, f.element, MPI_STATUS_IGNORE));
      case Feature::Split:
        succeed(typeflat_file_write_at_all_begin_layout(f.file, 0, f.memory, f.count, f.element));
        return succeed(typeflat_file_write_at_all_end(f.file, MPI_STATUS_IGNORE));
      case Feature::Exchange: return succeed(typeflat_exchange_run(f.swap, f.memory, f.parked));
      case Feature::Started:
        succeed(typeflat_file_iwrite_at_all_layout(f.file, 0, f.memory, f.count, f.element, &request));
        break;
      case Feature::Behind:
        succeed(typeflat_file_write_behind_layout(f.file, f.start, f.field, f.memory, f.count, f.element,
                                                  &request));
        break;
    }
    succeed(typeflat_request_wait(&request, MPI_STATUS_IGNORE, nullptr));
  }
  void read_in_c() {
    const Fields& f = fields_;
    typeflat_request request = nullptr;
    switch (feature_) {
      case Feature::PiecesById: return by_id_in_c(typeflat_file_read_pieces_all);
      case Feature::Started:
        succeed(typeflat_file_iread_at_all_layout(f.file, 0, f.memory, f.count, f.element, &request));
        return succeed(typeflat_request_wait(&request, MPI_STATUS_IGNORE, nullptr));
      case Feature::Split:
        succeed(typeflat_file_read_at_all_begin_layout(f.file, 0, f.memory, f.count, f.element));
        return succeed(typeflat_file_read_at_all_end(f.file, MPI_STATUS_IGNORE));
      case Feature::Exchange: return succeed(typeflat_exchange_run(f.swap, f.parked, f.memory));
      default:
        succeed(typeflat_file_read_at_layout(f.file, 0, f.memory, f.count, f.element, MPI_STATUS_IGNORE));
    }
  }

  template <bool Writes>
  void in_fortran() {
    succeed(fortran_feature(feature_, &fields_, Writes));
  }

  Feature feature_;
  int partner_ = world_size() - 1 - world_rank();
  Ints ids_;
  std::vector<int64_t> wide_ids_;
  Ints values_;
  Ints found_;
  Ints parked_;
  Layout element_ = Layout::of<int>();
  Layout field_;
  Exchange swap_;
  ScratchFile scratch_;
  File file_;
  Fields fields_{};
};

void race_feature(Figures& figures, Feature feature, int count) {
  FeatureTrial trial(feature, count);
  const std::array<std::string, 3> ways{"file", "c", "fortran"};
  Samples samples;
  for (std::size_t round = 0; round < 21; ++round) {
    for (const bool writes : {true, false}) {
      for (std::size_t i = 0; i < ways.size(); ++i)
        trial.time(samples, ways[(i + round) % ways.size()], writes, count < 100 ? 100 : 4);
    }
  }
  record(figures, samples);
}

}  // namespace

void add_feature_cases() {
  constexpr std::array names{"pieces_by_id", "layout_as_type", "started",
                             "split",        "write_behind",   "exchange"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const int count : {16, 25000, 250000}) {
      add_case(std::string("calls/") + names.at(i) + '/' + std::to_string(4 * count),
               [=](Figures& figures) { race_feature(figures, static_cast<Feature>(i), count); });
    }
  }
}

}  // namespace typeflat::bench
