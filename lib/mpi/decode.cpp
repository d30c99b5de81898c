#include "decode.hpp"

#include <limits>
#include <unordered_map>

#include "contents.hpp"
#include "element_traits.hpp"
#include "layout_data.hpp"
#include "named_types.hpp"
#include "normalise.hpp"
#include "signature.hpp"
#include "typeflat/builders.hpp"
#include "typeflat/subarray.hpp"

namespace typeflat::detail {
namespace {

/// A constructor's arguments, to be taken in the order of its signature.
class Arguments {
 public:
  Arguments(MPI_Datatype type, const Envelope& sizes, std::vector<Datatype>& owned)
      : envelope(sizes),
        contents_(type, sizes, owned),
        integers_{contents_.integers},
        addresses_{contents_.addresses},
        large_counts_{contents_.large_counts} {}

  [[nodiscard]] const Array<MPI_Datatype>& types() const { return contents_.types; }
  Indices integers(int64_t n) { return integers_.take(n); }
  /// The large-count constructors keep both of these kinds in one array.
  Indices counts(int64_t n) { return envelope.large_counts > 0 ? large_counts_.take(n) : integers_.take(n); }
  Indices addresses(int64_t n) {
    return envelope.large_counts > 0 ? large_counts_.take(n) : addresses_.take(n);
  }
  int64_t integer() { return integers(1)[0]; }
  int64_t count() { return counts(1)[0]; }
  int64_t address() { return addresses(1)[0]; }
  Order order() { return integer() == MPI_ORDER_C ? Order::C : Order::Fortran; }

  Envelope envelope;

 private:
  struct Queue {
    Indices values;
    int64_t taken = 0;

    Indices take(int64_t n) {
      if (n < 0 || n > values.size() - taken)
        fail(ErrorClass::Type, "MPI_Type_get_contents returned too few arguments");
      return values.part(std::exchange(taken, taken + n), n);
    }
  };
  Contents contents_;
  Queue integers_;
  Queue addresses_;
  Queue large_counts_;
};

Layout build_darray(Arguments& in, const Layout& type) {
  in.integer();  // The communicator's size, which the grid repeats.
  const int64_t rank = in.integer();
  const int64_t n = in.integer();
  const Indices sizes = in.counts(n);
  const Indices distributions = in.integers(n);
  const Indices blocks = in.integers(n);
  const Indices processes = in.integers(n);
  std::vector<DistributedDimension> dimensions;
  dimensions.reserve(as_size(n));
  for (int64_t i = 0; i < n; ++i) {
    const Distribution distribution = distributions[i] == MPI_DISTRIBUTE_BLOCK    ? Distribution::Block
                                      : distributions[i] == MPI_DISTRIBUTE_CYCLIC ? Distribution::Cyclic
                                                                                  : Distribution::None;
    const int64_t block =
        blocks[i] == MPI_DISTRIBUTE_DFLT_DARG ? DistributedDimension::default_block : blocks[i];
    dimensions.push_back({sizes[i], distribution, processes[i], block});
  }
  return darray(rank, dimensions, type, in.order());
}

Layout build_f90(Basic basic, MPI_Datatype type, Arguments& in) {
  const auto argument = [&] {
    return static_cast<std::int16_t>(std::clamp<int64_t>(in.integer(), -1, INT16_MAX));
  };
  Element element = element_of(basic, type);
  if (basic != Basic::F90Integer) element.precision = argument();
  element.range = argument();
  return Layout(element);
}

Layout build_list(int combiner, Arguments& in, const std::vector<Layout>& children) {
  const int64_t n = in.count();
  if (n == 0) return {};
  const bool is_block = combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
  const Indices lengths = in.counts(is_block ? 1 : n);
  switch (combiner) {
    case MPI_COMBINER_INDEXED: return indexed(lengths, in.counts(n), children[0]);
    case MPI_COMBINER_HINDEXED: return hindexed(lengths, in.addresses(n), children[0]);
    case MPI_COMBINER_INDEXED_BLOCK: return indexed_block(lengths[0], in.counts(n), children[0]);
    case MPI_COMBINER_HINDEXED_BLOCK: return hindexed_block(lengths[0], in.addresses(n), children[0]);
    default: return structure(lengths, in.addresses(n), children);
  }
}

Layout build(MPI_Datatype type, Arguments& in, const std::vector<Layout>& children) {
  switch (const int combiner = in.envelope.combiner) {
    case MPI_COMBINER_NAMED: return named_layout(type);
    case MPI_COMBINER_F90_INTEGER: return build_f90(Basic::F90Integer, type, in);
    case MPI_COMBINER_F90_REAL: return build_f90(Basic::F90Real, type, in);
    case MPI_COMBINER_F90_COMPLEX: return build_f90(Basic::F90Complex, type, in);
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
    case MPI_COMBINER_VALUE_INDEX: return pair_layout(children[0], children[1]);
#endif
    case MPI_COMBINER_DUP: return children[0];
    case MPI_COMBINER_CONTIGUOUS: return contiguous(in.count(), children[0]);
    case MPI_COMBINER_VECTOR: {
      const Indices values = in.counts(3);
      return vector(values[0], values[1], values[2], children[0]);
    }
    case MPI_COMBINER_HVECTOR: {
      const Indices values = in.counts(2);
      return hvector(values[0], values[1], in.address(), children[0]);
    }
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT: return build_list(combiner, in, children);
    case MPI_COMBINER_SUBARRAY: {
      const int64_t n = in.integer();
      const Indices values = in.counts(3 * n);
      return subarray(values.part(0, n), values.part(n, n), values.part(2 * n, n), children[0], in.order());
    }
    case MPI_COMBINER_DARRAY: return build_darray(in, children[0]);
    case MPI_COMBINER_RESIZED: {
      const Indices bounds = in.addresses(2);
      return resized(children[0], bounds[0], bounds[1]);
    }
    default: fail(ErrorClass::Type, "the datatype has the unknown combiner ", combiner);
  }
}

/// Hosts disagree about bounds, and the application's other calls follow its own host.
Layout with_host_bounds(const Layout& layout, MPI_Datatype type) {
  MPI_Count lower = 0;
  MPI_Count extent = 0;
  check(MPI_Type_get_extent_x(type, &lower, &extent), "MPI_Type_get_extent_x");
  return lower == layout.lower_bound() && extent == layout.extent() ? layout : resized(layout, lower, extent);
}

Layout in_external32(const Layout& layout, const Envelope& envelope) {
  const LayoutData& data = layout.data();
  const Placed pattern =
      envelope.is_predefined() ? Placed{0, packed_signature(data.typed.node, external_element)} : data.typed;
  return make_layout(pattern, data.markers, {}, Padding::None);
}

/// Whether two Layouts can stand for each other inside a third.
bool are_alike(const LayoutData& a, const LayoutData& b) {
  const auto outline = [](const LayoutData& data) {
    return std::tie(data.size, data.lower, data.extent, data.typed.offset, data.markers.lower,
                    data.markers.upper);
  };
  return outline(a) == outline(b) && (a.size == 0 || same_shape(*a.typed.node, *b.typed.node, Typing::Typed));
}

// In a Budget's terms, on the high side.
constexpr int64_t predefined_cost = 150;
constexpr int64_t constructor_cost = 700;
constexpr int64_t block_cost = 150;
constexpr int64_t dimension_argument_cost = 60;
constexpr int64_t list_entry_cost = 16;

bool has_uneven_blocks(const Envelope& envelope) {
  return envelope.combiner == MPI_COMBINER_INDEXED || envelope.combiner == MPI_COMBINER_HINDEXED;
}

int64_t entries_of(const Envelope& envelope) {
  const int64_t arguments = envelope.integers + envelope.addresses + envelope.large_counts;
  return has_uneven_blocks(envelope) ? arguments / 2 : arguments;
}

/// As far as it is known before the children are.
int64_t cost_of(const Envelope& envelope) {
  if (envelope.is_predefined()) return predefined_cost;
  if (envelope.combiner == MPI_COMBINER_STRUCT) return constructor_cost + (block_cost * envelope.types);
  const bool is_array =
      envelope.combiner == MPI_COMBINER_SUBARRAY || envelope.combiner == MPI_COMBINER_DARRAY;
  return constructor_cost + (entries_of(envelope) * (is_array ? dimension_argument_cost : list_entry_cost));
}

/// Uneven blocks that are not runs cost as much as the fields of a struct.
int64_t further_cost_of(const Envelope& envelope, const std::vector<Layout>& children) {
  const bool needs_nodes = has_uneven_blocks(envelope) && !children.empty() && !children[0].data().is_dense();
  return needs_nodes ? block_cost * entries_of(envelope) : 0;
}

class Decoder {
 public:
  Decoder(Representation representation, Budget& budget) : representation_(representation), budget_(budget) {}

  std::optional<Layout> decode(MPI_Datatype type) {
    for (bool is_covered = open(type); is_covered;) {
      auto& [current, arguments, children] = stack_.back();
      if (std::ssize(children) < arguments.types().size()) {
        MPI_Datatype child = arguments.types()[std::ssize(children)];
        if (const auto known = decoded_.find(child); known != decoded_.end()) {
          children.push_back(known->second);
        } else {
          is_covered = open(child);
        }
        continue;
      }
      if (!spend(further_cost_of(arguments.envelope, children))) break;
      const Layout built = build(current, arguments, children);
      Layout layout = representation_ == Representation::Native ? with_host_bounds(built, current)
                                                                : in_external32(built, arguments.envelope);
      if (stack_.size() == 1) return layout;
      close(layout);
    }
    return std::nullopt;
  }

 private:
  struct Frame {
    MPI_Datatype type;
    Arguments arguments;
    std::vector<Layout> children;
  };

  bool spend(int64_t nanoseconds) {
    const auto cost = static_cast<double>(nanoseconds);
    if (budget_.spent + cost > budget_.limit) {
      budget_.refused = cost;
      return false;
    }
    budget_.spent += cost;
    return true;
  }

  bool open(MPI_Datatype type) {
    if (std::ssize(stack_) > max_nesting)
      fail(ErrorClass::Type, "the datatype is nested more than ", max_nesting, " deep");
    const Envelope envelope(type);
    checked_list_size((std::max(envelope.integers, envelope.large_counts) - 1) / 2);
    if (!spend(cost_of(envelope))) return false;
    stack_.push_back({type, Arguments(type, envelope, owned_), {}});
    stack_.back().children.reserve(as_size(envelope.types));
    return true;
  }

  /// A struct whose fields were built one by one often has the same one again and again.
  void close(const Layout& layout) {
    MPI_Datatype type = stack_.back().type;
    stack_.pop_back();
    const std::vector<Layout>& siblings = stack_.back().children;
    const bool repeats = !siblings.empty() && are_alike(siblings.back().data(), layout.data());
    decoded_.emplace(type, repeats ? siblings.back() : layout);
  }

  Representation representation_;
  Budget& budget_;
  /// Children stay alive to the end, so that a handle cannot come to mean another type.
  std::vector<Datatype> owned_;
  std::unordered_map<MPI_Datatype, Layout> decoded_;
  std::vector<Frame> stack_;
};

}  // namespace

Layout decode(MPI_Datatype type, Representation representation) {
  Budget unlimited{std::numeric_limits<double>::infinity()};
  Layout layout = Decoder(representation, unlimited).decode(type).value_or(Layout());
  if (representation == Representation::Native) return layout;
  // Explicit bounds keep an unpadded extent when the Layout is renamed or stored.
  return resized(layout, layout.lower_bound(), layout.extent());
}

std::optional<Layout> decode_within(MPI_Datatype type, Budget& budget) {
  return Decoder(Representation::Native, budget).decode(type);
}

}  // namespace typeflat::detail
