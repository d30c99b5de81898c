#include "files.hpp"

#include <shared_mutex>
#include <unordered_map>

namespace typeflat::pmpi {
namespace {

std::shared_mutex states_mutex;
// Never destroyed: files may be closed from handlers that run at exit.
auto& states = *new std::unordered_map<MPI_File, std::unique_ptr<FileState>>();

/// Files that the program never closed would leave their side files behind.
[[gnu::destructor]] void drop_states() {
  if (!states.empty() && is_finalized()) states.clear();
}

MPI_Datatype duplicate_of(MPI_Datatype type) {
  MPI_Datatype duplicate = MPI_DATATYPE_NULL;
  check(MPI_Type_dup(type, &duplicate), "MPI_Type_dup");
  return duplicate;
}

}  // namespace

// A native type is rebuilt from its Layout if asked for. In external32 its constructors matter too.
ViewType::ViewType(MPI_Datatype type, bool is_external)
    : predefined_(Envelope(type).is_predefined() ? type : MPI_DATATYPE_NULL) {
  if (is_external && predefined_ == MPI_DATATYPE_NULL) duplicate_ = Datatype(duplicate_of(type));
}

MPI_Datatype ViewType::copy(const Layout& layout) const {
  if (predefined_ != MPI_DATATYPE_NULL) return predefined_;
  return duplicate_.get() != MPI_DATATYPE_NULL ? duplicate_of(duplicate_.get())
                                               : to_datatype(layout).release();
}

FileState* state_of(MPI_File handle) {
  const std::shared_lock guard(states_mutex);
  const auto found = states.find(handle);
  return found != states.end() ? found->second.get() : nullptr;
}

void remember(MPI_File handle, std::unique_ptr<FileState> state) {
  const std::lock_guard guard(states_mutex);
  states[handle] = std::move(state);
}

std::unique_ptr<FileState> forget(MPI_File handle) {
  const std::lock_guard guard(states_mutex);
  auto node = states.extract(handle);
  return node ? std::move(node.mapped()) : nullptr;
}

std::size_t remembered_count() {
  const std::shared_lock guard(states_mutex);
  return states.size();
}

}  // namespace typeflat::pmpi
