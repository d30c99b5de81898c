#include <bit>
#include <climits>
#include <numeric>

#include "layout_data.hpp"
#include "named_types.hpp"
#include "normalise.hpp"
#include "signature_types.hpp"
#include "walk.hpp"

// Builds datatypes from int counts only, and avoids the forms that hosts get wrong: empty blocks, inner
// resizing, a stride of -1, and index lists of derived types.
namespace typeflat {
namespace {

using namespace detail;

/// `length` adjacent instances of `type`; more than one only of a predefined type.
struct Block {
  MPI_Datatype type;
  int length = 1;
};

class Encoder {
 public:
  Datatype encode(const LayoutData& layout) {
    Block block{MPI_BYTE, 0};
    if (layout.size > 0) {
      block = fold<Block>(*layout.typed.node, [this](const Node& node, const auto& block_of) {
        return encode_node(node, block_of);
      });
    }
    if (layout.typed.offset != 0) block = join({block}, {layout.typed.offset});
    if (block.length != 1 || owner_of(block) == made_.end()) {
      block = make("MPI_Type_contiguous", MPI_Type_contiguous, block.length, block.type);
    }
    MPI_Count lower = 0;
    MPI_Count extent = 0;
    check(MPI_Type_get_extent_x(block.type, &lower, &extent), "MPI_Type_get_extent_x");
    if (lower != layout.lower || extent != layout.extent) {
      block =
          make("MPI_Type_create_resized", MPI_Type_create_resized, block.type, layout.lower, layout.extent);
    }
    check(MPI_Type_commit(&block.type), "MPI_Type_commit");
    return std::move(*owner_of(block));
  }

 private:
  static constexpr int64_t chunk = int64_t{1} << 30;

  std::vector<Datatype>::iterator owner_of(Block block) {
    return std::ranges::find(made_, block.type, &Datatype::get);
  }

  template <class Constructor, class... Arguments>
  Block make(const char* name, Constructor constructor, Arguments... arguments) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    check(constructor(arguments..., &type), name);
    return {made_.emplace_back(type).get()};
  }

  Block join(const std::vector<Block>& blocks, const std::vector<MPI_Aint>& offsets) {
    std::vector<int> lengths(blocks.size());
    std::vector<MPI_Datatype> types(blocks.size());
    std::ranges::transform(blocks, lengths.begin(), &Block::length);
    std::ranges::transform(blocks, types.begin(), &Block::type);
    return make("MPI_Type_create_struct", MPI_Type_create_struct, static_cast<int>(blocks.size()),
                lengths.data(), offsets.data(), types.data());
  }

  /// `count` copies of `block` as groups of `size`, and what is left over.
  Block repeat_in_groups(int64_t count, int64_t stride, Block block, Block group, int64_t size) {
    const Block groups = repeat(count / size, size * stride, group);
    if (count % size == 0) return groups;
    return join({groups, repeat(count % size, stride, block)}, {0, count / size * size * stride});
  }

  Block repeat(int64_t count, int64_t stride, Block block) {
    if (count == 1) return block;
    if (stride == -1) return repeat_in_groups(count, stride, block, join({block, block}, {0, -1}), 2);
    if (count > INT_MAX) return repeat_in_groups(count, stride, block, repeat(chunk, stride, block), chunk);
    return make("MPI_Type_create_hvector", MPI_Type_create_hvector, static_cast<int>(count), block.length,
                stride, block.type);
  }

  Block run(int64_t size, Element element) {
    MPI_Datatype type = predefined_type(element);
    const int64_t count = size / element.size;
    if (count <= INT_MAX) return {type, static_cast<int>(count)};
    // Open MPI overflows on a vector whose blocks touch, unless the block is a type of its own.
    const Block one = make("MPI_Type_contiguous", MPI_Type_contiguous, int{chunk}, type);
    const Block chunks = repeat(count / chunk, chunk * element.size, one);
    if (count % chunk == 0) return chunks;
    return join({chunks, {type, static_cast<int>(count % chunk)}}, {0, count / chunk * chunk * element.size});
  }

  /// `copies` of a list's entries in one struct, each copy starting where the one before ends.
  template <class BlockOf>
  Block join_entries(const Node& list, int64_t copies, const BlockOf& block_of) {
    std::vector<Block> blocks;
    std::vector<MPI_Aint> offsets;
    blocks.reserve(as_size(copies * list.count));
    offsets.reserve(blocks.capacity());
    for (int64_t copy = 0; copy < copies; ++copy) {
      for (int64_t i = 0; i < list.count; ++i) {
        blocks.push_back(list.child_of(i) ? block_of(*list.child_of(i)) : run(list.size_of(i), list.element));
        offsets.push_back((copy * list.size) + list.offsets[i]);
      }
    }
    return join(blocks, offsets);
  }

  template <class BlockOf>
  Block encode_loop(const Node& loop, const BlockOf& block_of) {
    const Node& unit = *loop.child;
    if (loop.stride != unit.size || !is_worth_grouping(unit, loop.count))
      return repeat(loop.count, loop.stride, block_of(unit));
    const int64_t copies = unit.alignment / std::gcd(unit.size, unit.alignment);
    return repeat_in_groups(loop.count, loop.stride, block_of(unit), join_entries(unit, copies, block_of),
                            copies);
  }

  template <class BlockOf>
  Block encode_node(const Node& node, const BlockOf& block_of) {
    if (node.is_run()) return run(node.size, node.element);
    if (node.kind == Kind::Repeat) return encode_loop(node, block_of);
    checked_list_size(node.count);
    if (node.is_list_of_runs()) {
      std::vector<int> lengths(as_size(node.count));
      int64_t longest = 0;
      for (int64_t i = 0; i < node.count; ++i) {
        longest = std::max(longest, node.size_of(i));
        lengths[as_size(i)] = static_cast<int>(node.size_of(i) >> std::countr_zero(node.element.size));
      }
      static_assert(std::is_same_v<MPI_Aint, int64_t>);
      if (longest <= INT_MAX) {
        return make("MPI_Type_create_hindexed", MPI_Type_create_hindexed, static_cast<int>(node.count),
                    lengths.data(), node.offsets.data(), predefined_type(node.element));
      }
    }
    return join_entries(node, 1, block_of);
  }

  std::vector<Datatype> made_;
};

}  // namespace

Datatype to_datatype(const Layout& layout) {
  require_mpi();
  Datatype type = Encoder().encode(layout.data());
  if (!layout.name().empty()) {
    check(MPI_Type_set_name(type.get(), layout.name().substr(0, MPI_MAX_OBJECT_NAME - 1).c_str()),
          "MPI_Type_set_name");
  }
  return type;
}

}  // namespace typeflat
