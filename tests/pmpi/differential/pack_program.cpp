#include "host_faults.hpp"
#include "programs.hpp"
#include "shape.hpp"

namespace typeflat::test {
namespace {

/// Packs and unpacks some instances of a type, natively or as external32.
class Packer {
 public:
  Packer(Transcript& transcript, Random& random, MPI_Datatype type, int count, bool is_external32)
      : log_(transcript), random_(random), type_(type), count_(count), is_external32_(is_external32) {}

  /// The data lies from `origin` on in `memory`, which is not random where its values must be valid.
  void round_trip(const Bytes& memory, int64_t origin, int64_t native_size) {
    const int start = static_cast<int>(random_.between(0, 9));
    log_.step(is_external32_ ? "external32: " : "native: ", count_, " instances, from position ", start);
    observe_size();
    Bytes packed = random_.bytes(start + native_size + 8);
    MPI_Aint end = start;
    if (!log_.outcome("pack", pack(&memory[at(origin)], packed, end))) return;
    log_.saw("position", end);
    log_.saw_bytes("packed", packed);
    Bytes unpacked = random_.bytes(std::ssize(memory));
    MPI_Aint position = start;
    log_.outcome("unpack", unpack(packed, position, &unpacked[at(origin)]));
    log_.saw("position", position);
    log_.saw_bytes("unpacked", unpacked);
    if (end == start || !random_.one_in(4) || host_overlooks_short_buffer()) return;
    log_.step("a packed buffer that is a byte short");
    packed.resize(at(end - 1));
    log_.outcome("pack", pack(&memory[at(origin)], packed, position = start));
    log_.saw("position", position);
    log_.outcome("unpack", unpack(packed, position = start, &unpacked[at(origin)]));
    log_.saw("position", position);
  }

  void pass_negative_count() {
    log_.step(is_external32_ ? "external32" : "native", ": a count of -1");
    count_ = -1;
    Bytes bytes(64);
    MPI_Aint position = 0;
    log_.outcome("pack", pack(&bytes[32], bytes, position));
    log_.outcome("unpack", unpack(bytes, position, &bytes[32]));
    log_.saw("position", position);
  }

 private:
  void observe_size() {
    MPI_Aint wide = -1;
    int narrow = -1;
    log_.outcome("sizing", is_external32_ ? MPI_Pack_external_size("external32", count_, type_, &wide)
                                          : MPI_Pack_size(count_, type_, MPI_COMM_SELF, &narrow));
    log_.saw("size", is_external32_ ? wide : narrow);
  }

  int pack(const std::byte* memory, Bytes& packed, MPI_Aint& position) const {
    if (is_external32_)
      return MPI_Pack_external("external32", memory, count_, type_, packed.data(), std::ssize(packed),
                               &position);
    int narrow = static_cast<int>(position);
    const int code = MPI_Pack(memory, count_, type_, packed.data(), static_cast<int>(packed.size()), &narrow,
                              MPI_COMM_SELF);
    position = narrow;
    return code;
  }

  int unpack(const Bytes& packed, MPI_Aint& position, std::byte* memory) const {
    if (is_external32_)
      return MPI_Unpack_external("external32", packed.data(), std::ssize(packed), &position, memory, count_,
                                 type_);
    int narrow = static_cast<int>(position);
    const int code = MPI_Unpack(packed.data(), static_cast<int>(packed.size()), &narrow, memory, count_,
                                type_, MPI_COMM_SELF);
    position = narrow;
    return code;
  }

  Transcript& log_;
  Random& random_;
  MPI_Datatype type_;
  int count_;
  bool is_external32_;
};

/// Of each type, before any is in external32.
constexpr int uses = 3;

void pack_derived_type(Transcript& transcript, Random& random) {
  using enum Basic;
  const std::vector<Basic> all{Byte, Char, Short, Int, Long, Float, Double, DoubleComplex};
  const Variety variety{.basics = random.one_in(2) ? all : std::vector{all[at(random.between(0, 7))]}};
  const Recipe recipe = random_recipe(random, variety, 3);
  if (host_may_refuse(recipe) || host_may_mispack(recipe)) return;
  HostTypes types;
  const Shape shape(types, recipe);
  transcript.step(shape.recipe);
  for (int use = 0; use < 2 * uses; ++use) {
    const bool is_external32 = use >= uses && random.one_in(2);
    const int count = static_cast<int>(random.between(use < uses ? 1 : 0, 3));
    const Typemap map = shape.map.times(std::max(count, 1));
    const Numbers offsets = map.offsets();
    if (host_may_mispack(shape.recipe) || host_may_round_strides(map) || has_repeats(offsets)) continue;
    if (is_external32 && host_may_misconvert(recipe)) continue;
    const auto [first, last] = std::ranges::minmax(offsets);
    const int64_t origin = 8 - std::min<int64_t>(first, 0);
    Packer packer(transcript, random, shape.type, count, is_external32);
    packer.round_trip(random.bytes(origin + std::max<int64_t>(last, 0) + 8), origin, std::ssize(offsets));
    if (random.one_in(16)) packer.pass_negative_count();
  }
}

/// The hosts have external32 forms of their own for several of these.
void pack_predefined_type(Transcript& transcript, Random& random) {
#define NAMED(type) {MPI_##type, #type}
  const auto [type, name] = random.pick<std::pair<MPI_Datatype, const char*>>(
      {NAMED(UNSIGNED_LONG), NAMED(LONG), NAMED(LONG_LONG), NAMED(WCHAR), NAMED(AINT), NAMED(OFFSET),
       NAMED(COUNT), NAMED(C_BOOL), NAMED(UINT16_T), NAMED(C_FLOAT_COMPLEX), NAMED(LONG_DOUBLE), NAMED(2INT),
       NAMED(DOUBLE_INT), NAMED(SHORT_INT), NAMED(PACKED)});
#undef NAMED
  transcript.step("MPI_", name);
  for (int use = 0; use < 2 * uses; ++use) {
    const bool is_external32 = use >= uses;
    if (is_external32 && host_may_misconvert_predefined(type)) return;
    Bytes memory = random.bytes(64);
    if (type == MPI_C_BOOL) {
      for (std::byte& byte : memory) byte &= std::byte{1};
    }
    Packer(transcript, random, type, static_cast<int>(random.between(1, 3)), is_external32)
        .round_trip(memory, 0, 64);
  }
}

}  // namespace

void play_pack_program(Transcript& transcript, int64_t seed) {
  Random random(seed);
  if (random.one_in(4)) return pack_predefined_type(transcript, random);
  pack_derived_type(transcript, random);
}

}  // namespace typeflat::test
