#pragma once

#include "guarded.hpp"
#include "typemap.hpp"

namespace typeflat::test {

/// Compares without printing every byte on a failure.
inline bool same(const Bytes& a, const Bytes& b) { return a == b; }

/// Some instances of a random type, as a Layout and as the model.
struct Sample {
  Recipe recipe;
  Layout layout;
  int64_t count;
  Typemap map;
  Numbers offsets;
  int64_t size;

  explicit Sample(Random& random, const Variety& variety = {})
      : recipe(random.one_in(2) ? random_recipe(random, variety) : random_workload(random, variety)),
        layout(layout_of(recipe)),
        count(random_count(random, layout)),
        map(typemap_of(recipe).times(count)),
        offsets(map.offsets()),
        size(std::ssize(offsets)) {}

 private:
  static int64_t random_count(Random& random, const Layout& layout) {
    const int64_t most =
        std::min<int64_t>({150, 40000 / (layout.size() + 1), 400000 / (std::abs(layout.extent()) + 1)});
    return random.one_in(2) ? 1 : random.between(0, std::max<int64_t>(most, 2));
  }
};

}  // namespace typeflat::test
