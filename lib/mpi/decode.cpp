#include "decode.hpp"

#include <unordered_map>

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
  Arguments(MPI_Datatype type, const Envelope& sizes)
      : envelope(sizes),
        types(envelope.types),
        integers_(envelope.integers),
        addresses_(envelope.addresses),
        large_counts_(envelope.large_counts) {
    if (envelope.combiner == MPI_COMBINER_NAMED) return;
#if MPI_VERSION >= 4
    check(MPI_Type_get_contents_c(type, envelope.integers, envelope.addresses, envelope.large_counts,
                                  envelope.types, integers_.values.data(), addresses_.values.data(),
                                  large_counts_.values.data(), types.data()),
          "MPI_Type_get_contents_c");
#else
    check(MPI_Type_get_contents(type, static_cast<int>(envelope.integers),
                                static_cast<int>(envelope.addresses), static_cast<int>(envelope.types),
                                integers_.values.data(), addresses_.values.data(), types.data()),
          "MPI_Type_get_contents");
#endif
  }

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
  Array<MPI_Datatype> types;

 private:
  template <class T>
  struct Queue {
    explicit Queue(int64_t size) : values(size) {}
    Indices take(int64_t n) {
      if (n < 0 || n > values.size() - taken)
        fail(ErrorClass::Type, "MPI_Type_get_contents returned too few arguments");
      return Indices(values).part(std::exchange(taken, taken + n), n);
    }
    Array<T> values;
    int64_t taken = 0;
  };
  Queue<int> integers_;
  Queue<MPI_Aint> addresses_;
  Queue<MPI_Count> large_counts_;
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

}  // namespace

Layout decode(MPI_Datatype type, Representation representation, int64_t most_arguments) {
  struct Frame {
    MPI_Datatype type;
    Arguments arguments;
    std::vector<Layout> children;
  };
  // Children stay alive to the end, so that a handle cannot come to mean another type.
  std::vector<Datatype> alive;
  std::unordered_map<MPI_Datatype, Layout> decoded;
  std::vector<Frame> stack;
  const auto open = [&](MPI_Datatype next) {
    if (std::ssize(stack) > max_nesting)
      fail(ErrorClass::Type, "the datatype is nested more than ", max_nesting, " deep");
    const Envelope envelope(next);
    checked_list_size((std::max(envelope.integers, envelope.large_counts) - 1) / 2);
    most_arguments -= 1 + envelope.integers + envelope.addresses + envelope.large_counts;
    if (most_arguments < 0)
      fail(ErrorClass::Count, "the datatype has more arguments than are worth decoding");
    stack.push_back({next, Arguments(next, envelope), {}});
    for (MPI_Datatype child : stack.back().arguments.types) {
      if (Datatype owned = adopt(child); owned.get() != MPI_DATATYPE_NULL) alive.push_back(std::move(owned));
    }
  };
  for (open(type);;) {
    auto& [current, arguments, children] = stack.back();
    if (std::ssize(children) < arguments.types.size()) {
      MPI_Datatype child = arguments.types[std::ssize(children)];
      if (const auto known = decoded.find(child); known != decoded.end()) {
        children.push_back(known->second);
      } else {
        open(child);
      }
      continue;
    }
    const Layout built = build(current, arguments, children);
    Layout layout = representation == Representation::Native ? with_host_bounds(built, current)
                                                             : in_external32(built, arguments.envelope);
    if (stack.size() == 1) {
      // Explicit bounds keep an unpadded extent when the Layout is renamed or stored.
      return representation == Representation::Native
                 ? layout
                 : resized(layout, layout.lower_bound(), layout.extent());
    }
    decoded.emplace(current, layout);
    stack.pop_back();
  }
}

}  // namespace typeflat::detail
