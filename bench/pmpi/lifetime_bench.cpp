#include "drop_in.hpp"
#include "harness.hpp"

// The whole life of a datatype: built, committed, packed a few times and freed.
namespace typeflat::bench {
namespace {

/// Draws a type's arguments once, so that only MPI's calls are timed.
class Maker {
 public:
  Maker(std::string kind, int blocks) : kind_(std::move(kind)), blocks_(blocks) {
    Random random(drawn_seed() + blocks);
    length_ = static_cast<int>(random.between(1, 4));
    for (int i = 0, end = 0; i < blocks; ++i) {
      lengths_.push_back(static_cast<int>(random.between(1, 4)));
      starts_.push_back(end += 4 + static_cast<int>(random.between(0, 3)));
      addresses_.push_back(MPI_Aint{64} * end);
      fields_.push_back(i % 2 == 0 ? MPI_DOUBLE : MPI_INT);
    }
    if (kind_ == "shuffled") random.shuffle(starts_);
  }

  MPI_Datatype make(HostTypes& host) {
    if (kind_ == "contiguous") return host.make(MPI_Type_contiguous, blocks_ * length_, MPI_DOUBLE);
    if (kind_ == "vector") return host.make(MPI_Type_vector, blocks_, length_, 5, MPI_DOUBLE);
    if (kind_ == "long_runs") return host.make(MPI_Type_vector, 1 + (blocks_ / 32), 64, 72, MPI_DOUBLE);
    if (kind_ == "subarray") {
      return host.make(MPI_Type_create_subarray, 3, std::array{1 + (blocks_ / 4), 5, 9},
                       std::array{1 + (blocks_ / 4), 4, length_}, std::array{0, 1, 2}, MPI_ORDER_C,
                       MPI_DOUBLE);
    }
    if (kind_ == "ragged") return host.make(MPI_Type_indexed, blocks_, lengths_, starts_, MPI_DOUBLE);
    if (kind_ == "shuffled")
      return host.make(MPI_Type_create_indexed_block, blocks_, length_, starts_, MPI_DOUBLE);
    const auto strided = [&](int count) { return host.make(MPI_Type_vector, count, 1, 2, MPI_DOUBLE); };
    if (kind_ == "ragged_vectors") return host.make(MPI_Type_indexed, blocks_, lengths_, starts_, strided(2));
    if (kind_ == "references") std::ranges::fill(fields_, strided(2));
    if (kind_ == "vectors") std::ranges::transform(lengths_, fields_.begin(), strided);
    return host.make(MPI_Type_create_struct, blocks_, lengths_, addresses_, fields_);
  }

 private:
  std::string kind_;
  int blocks_;
  int length_;
  Ints lengths_;
  Ints starts_;
  HostTypes::Addresses addresses_;
  std::vector<MPI_Datatype> fields_;
};

void race_lives(Figures& figures, const std::string& kind, int blocks, int packs, bool is_external) {
  Maker maker(kind, blocks);
  const auto memory = shared_buffer(0, int64_t{512} * (blocks + 2));
  const int room = 128 * (blocks + 8);
  const auto packed = shared_buffer(1, room);
  MPI_Aint size = 0;
  const auto life = [&](bool ours) {
    return [&, commit = MPI_OF(ours, Type_commit), native = MPI_OF(ours, Pack),
            external = MPI_OF(ours, Pack_external), host = std::make_shared<HostTypes>()] {
      MPI_Datatype type = maker.make(*host);
      commit(&type);
      for (int i = 0; i < packs; ++i) {
        int position = 0;
        size = 0;
        if (is_external) {
          external("external32", memory.data(), 1, type, packed.data(), room, &size);
        } else {
          native(memory.data(), 1, type, packed.data(), room, &position, MPI_COMM_SELF);
          size = position;
        }
      }
      host->clear();
    };
  };
  race(figures, {{"host", life(false)}, {"drop_in", life(true)}});
  const auto result = [&](bool ours) {
    std::ranges::fill(packed, std::byte{});
    life(ours)();
    return Bytes(packed.begin(), packed.begin() + size);
  };
  require(result(true) == result(false) && size > 0, "a short-lived type");
}

void add_lives(const std::string& kind, bool is_external) {
  for (const int blocks : {3, 100, 3000, 30000}) {
    for (const int packs : {1, 4, 8, 64}) {
      add_case(std::string(is_external ? "life/external/" : "life/native/") + kind + '/' +
                   std::to_string(blocks) + '/' + std::to_string(packs),
               [=](Figures& figures) { race_lives(figures, kind, blocks, packs, is_external); });
    }
  }
}

}  // namespace

void add_lifetime_cases() {
  for (const char* kind :
       {"contiguous", "vector", "long_runs", "subarray", "ragged", "shuffled", "ragged_vectors"}) {
    for (const bool is_external : {false, true}) add_lives(kind, is_external);
  }
  // MPICH converts structs wrongly.
  for (const char* kind : {"fields", "references", "vectors"}) add_lives(kind, false);
}

}  // namespace typeflat::bench
