#pragma once

#include "host.hpp"

namespace typeflat::pmpi {

/// The error handler of a file of the drop-in. MPI can count references to a handler, and call it, only by
/// way of a file of its own, so one stands in whenever a handler does more than return.
class Handler {
 public:
  /// The default one.
  Handler();
  Handler(const Handler&) = delete;
  Handler& operator=(const Handler&) = delete;
  ~Handler();

  void set(MPI_Errhandler handler);
  /// For the program to free.
  [[nodiscard]] MPI_Errhandler get() const;
  void raise(MPI_File handle, int code) const;

  /// The file for which `handle` stands in, in a handler that is running on this thread; otherwise `handle`.
  static MPI_File stood_for(MPI_File handle);

 private:
  MPI_Errhandler handler_ = MPI_ERRHANDLER_NULL;
  bool is_counted_ = true;
};

/// Wraps the program's function, so that it is given the program's own handle.
int create_handler(decltype(&PMPI_File_create_errhandler) host, MPI_File_errhandler_function* function,
                   MPI_Errhandler* handler);
int call_handler(decltype(&PMPI_File_call_errhandler) host, MPI_File handle, int code);

}  // namespace typeflat::pmpi
