#include "typeflat/file_options.hpp"

#include "host.hpp"

namespace typeflat {

FileOptions::Info::Info() {
  detail::require_mpi();
  detail::check(MPI_Info_create(&info_), "MPI_Info_create");
}

FileOptions::Info::Info(const FileOptions& options) : Info() {
  const auto set = [&](const char* key, const char* value) {
    detail::check(MPI_Info_set(info_, key, value), "MPI_Info_set");
  };
  const auto set_number = [&](const char* key, const auto& number) {
    if (number) set(key, std::to_string(*number).c_str());
  };
  const auto set_choice = [&](const char* key, std::optional<bool> choice) {
    if (choice) set(key, *choice ? "enable" : "disable");
  };
  set_number("cb_nodes", options.cb_nodes);
  set_number("cb_buffer_size", options.cb_buffer_size);
  set_number("striping_unit", options.striping_unit);
  set_number("striping_factor", options.striping_factor);
  set_choice("typeflat_exclusive", options.exclusive);
  set_choice("typeflat_exchange", options.exchange);
  set_choice("typeflat_map", options.map);
  set_choice("typeflat_local", options.local);
  set_choice("typeflat_coherent", options.coherent);
  set_number("typeflat_ranks_per_node", options.ranks_per_node);
  set_number("typeflat_behind_budget", options.behind_budget);
}

FileOptions::Info::~Info() {
  if (!detail::is_finalized()) MPI_Info_free(&info_);
}

}  // namespace typeflat
