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

int typeflat::pmpi::code_for(int error_class, const char* text) {
  if (MPIR_Err_create_code == nullptr) return error_class;
  return MPIR_Err_create_code(MPI_SUCCESS, 0, "typeflat", 0, error_class, "**fail", "%s", text);
}
#else

int typeflat::pmpi::code_for(int error_class, const char* text) {
  // Open MPI's codes are its classes, and programs compare them. Only a class that leaves the cause open gets
  // a code.
  constexpr std::array<int, 6> vague{MPI_ERR_ARG,      MPI_ERR_TYPE,       MPI_ERR_IO,
                                     MPI_ERR_NOT_SAME, MPI_ERR_CONVERSION, MPI_ERR_OTHER};
  if (!detail::host_is_mpich && std::ranges::count(vague, error_class) == 0) return error_class;
  // MPI cannot remove a code, so each class takes a few in turn.
  constexpr std::size_t most_codes = 16;
  static std::map<int, std::deque<int> > codes_by_class;
  static std::mutex mutex;
  const std::lock_guard guard(mutex);
  std::deque<int>& codes = codes_by_class[error_class];
  int code = error_class;
  if (codes.size() < most_codes) {
    MPI_Add_error_code(error_class, &code);
  } else {
    code = codes.front();
    codes.pop_front();
  }
  codes.push_back(code);
  MPI_Add_error_string(code,
                       std::string("typeflat: ").append(text).substr(0, MPI_MAX_ERROR_STRING - 2).c_str());
  return code;
}

#endif
