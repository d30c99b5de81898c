#include "handlers.hpp"

#include "served_file.hpp"

namespace typeflat::pmpi {
namespace {

struct Raising {
  MPI_File stand_in{};
  MPI_File handle{};
};
thread_local Raising raising;

/// Recursive, since a handler may make another call that fails.
std::recursive_mutex stand_in_mutex;

/// Runs `action(file)` while a file of the host's has `handler`.
template <class Action>
void with_stand_in(MPI_Errhandler handler, Action action) {
  const std::lock_guard guard(stand_in_mutex);
  // Never destroyed: files may be closed from handlers that run at exit.
  static auto& file = *new std::optional<HostFile>();
  const Raising outer = std::exchange(raising, {});
  if (!file) {
    file.emplace(HostFile::anonymous());
    at_finalize([] { file.reset(); });
  }
  const auto restore = [&](const Raising* earlier) {
    raising = {};
    MPI_File_set_errhandler(file->get(), MPI_ERRORS_RETURN);
    raising = *earlier;
  };
  const std::unique_ptr<const Raising, decltype(restore)> restoring(&outer, restore);
  check(MPI_File_set_errhandler(file->get(), handler), "MPI_File_set_errhandler");
  action(file->get());
}

bool is_predefined(MPI_Errhandler handler) {
  return handler == MPI_ERRORS_RETURN || handler == MPI_ERRORS_ARE_FATAL;
}

MPI_Errhandler new_reference(MPI_Errhandler handler) {
  MPI_Errhandler reference = MPI_ERRHANDLER_NULL;
  if (!is_predefined(handler)) {
    with_stand_in(handler, [&](MPI_File file) { MPI_File_get_errhandler(file, &reference); });
    return reference;
  }
  // These suit a communicator too, which is cheaper.
  static std::mutex mutex;
  const std::lock_guard guard(mutex);
  MPI_Comm comm = MPI_COMM_NULL;
  check(MPI_Comm_dup(private_self(), &comm), "MPI_Comm_dup");
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Comm_get_errhandler(comm, &reference);
  MPI_Comm_free(&comm);
  return reference;
}

/// A handler's function takes no context, so each of the program's needs a wrapper of its own.
constexpr std::size_t most_wrapped = 64;
std::array<std::atomic<MPI_File_errhandler_function*>, most_wrapped> wrapped;

template <std::size_t Index>
void call_wrapped(MPI_File* handle, int* code, ...) {
  MPI_File own = raising.handle;
  wrapped[Index].load()(own != MPI_File{} && *handle == raising.stand_in ? &own : handle, code, nullptr,
                        nullptr);
}

constexpr auto wrappers = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array{call_wrapped<Index>...};
}(std::make_index_sequence<most_wrapped>());

}  // namespace

Handler::Handler() { check(MPI_File_get_errhandler(MPI_FILE_NULL, &handler_), "MPI_File_get_errhandler"); }

Handler::~Handler() {
  if (is_counted_ && !is_finalized()) MPI_Errhandler_free(&handler_);
}

void Handler::set(MPI_Errhandler handler) {
  if (handler == MPI_ERRHANDLER_NULL || handler == MPI_Errhandler{})
    fail(ErrorClass::Arg, "the error handler is null");
  const bool counts = !is_predefined(handler);
  MPI_Errhandler earlier = std::exchange(handler_, counts ? new_reference(handler) : handler);
  if (std::exchange(is_counted_, counts)) MPI_Errhandler_free(&earlier);
}

MPI_Errhandler Handler::get() const { return new_reference(handler_); }

void Handler::raise(MPI_File handle, int code) const {
  if (handler_ == MPI_ERRORS_RETURN) return;
  const bool is_fatal = handler_ == MPI_ERRORS_ARE_FATAL;
  try {
    with_stand_in(handler_, [&](MPI_File file) {
      raising = {file, handle};
      MPI_File_call_errhandler(file, code);
    });
  } catch (const Error&) {
    if (is_fatal) MPI_Abort(MPI_COMM_WORLD, code);
  }
}

MPI_File Handler::stood_for(MPI_File handle) { return handle == raising.stand_in ? raising.handle : handle; }

int create_handler(decltype(&PMPI_File_create_errhandler) host, MPI_File_errhandler_function* function,
                   MPI_Errhandler* handler) {
  for (std::size_t i = 0; i < most_wrapped && function != nullptr; ++i) {
    MPI_File_errhandler_function* held = nullptr;
    if (wrapped[i].compare_exchange_strong(held, function) || held == function)
      return host(wrappers[i], handler);
  }
  return host(function, handler);
}

int call_handler(decltype(&PMPI_File_call_errhandler) host, MPI_File handle, int code) {
  if (const ServedFile* const file = served(handle)) {
    file->handler.raise(file->handle, code);
    return MPI_SUCCESS;
  }
  return host(handle, code);
}

}  // namespace typeflat::pmpi
