#include "errors.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>

#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
// These give another error's text for a code added to a predefined class, so their own way of making codes is
// used.
extern "C" [[gnu::weak]] int MPIR_Err_create_code(int, int, const char*, int, int, const char*, const char*,
                                                  ...);  // NOLINT

int typeflat::pmpi::code_for(const Error& error) {
  const int error_class = mpi_error_class(error.error_class());
  if (MPIR_Err_create_code == nullptr) return error_class;
  return MPIR_Err_create_code(MPI_SUCCESS, 0, "typeflat", 0, error_class, "**fail", "%s", error.what());
}
#else

int typeflat::pmpi::code_for(const Error& error) {
  // Open MPI's codes are its classes, and programs compare them. Only a class that leaves the cause open gets
  // a code.
  using enum ErrorClass;
  const bool is_vague =
      std::ranges::count(std::array{Arg, Type, Io, NotSame, Conversion, Other}, error.error_class()) != 0;
  if (!detail::host_is_mpich && !is_vague) return mpi_error_class(error.error_class());
  // MPI cannot remove a code, so each class takes a few in turn.
  constexpr std::size_t most_codes = 16;
  static std::map<int, std::deque<int> > codes_by_class;
  static std::mutex mutex;
  const std::lock_guard guard(mutex);
  const int error_class = mpi_error_class(error.error_class());
  std::deque<int>& codes = codes_by_class[error_class];
  int code = error_class;
  if (codes.size() < most_codes) {
    MPI_Add_error_code(error_class, &code);
  } else {
    code = codes.front();
    codes.pop_front();
  }
  codes.push_back(code);
  MPI_Add_error_string(
      code, std::string("typeflat: ").append(error.what()).substr(0, MPI_MAX_ERROR_STRING - 2).c_str());
  return code;
}

#endif
