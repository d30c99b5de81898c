#pragma once

#include "catch.hpp"
#include "host_types.hpp"
#include "info.hpp"
#include "sample.hpp"
#include "turns.hpp"

// These tests call only MPI, and are linked with the drop-in.
namespace typeflat::test {

/// An MPI_File for one scope.
class HostFile {
 public:
  HostFile(const std::string& path, int mode, MPI_Comm comm = MPI_COMM_WORLD, MPI_Info info = MPI_INFO_NULL) {
    REQUIRE(MPI_File_open(comm, path.c_str(), mode, info, &handle_) == MPI_SUCCESS);
  }
  HostFile(const HostFile&) = delete;
  HostFile& operator=(const HostFile&) = delete;
  ~HostFile() {
    if (std::uncaught_exceptions() == 0) MPI_File_close(&handle_);
  }

  operator MPI_File() const { return handle_; }  // NOLINT(google-explicit-constructor)
  int view(MPI_Offset displacement, MPI_Datatype filetype, const char* representation = "native") const {
    return MPI_File_set_view(handle_, displacement, MPI_INT, HostTypes::committed(filetype), representation,
                             MPI_INFO_NULL);
  }
  [[nodiscard]] MPI_Offset ask(int (*query)(MPI_File, MPI_Offset*)) const {
    MPI_Offset value = -1;
    query(handle_, &value);
    return value;
  }

 private:
  MPI_File handle_ = MPI_FILE_NULL;
};

#ifdef MPICH_VERSION
constexpr int unsuitable_type = MPI_ERR_IO;
#else
constexpr int unsuitable_type = MPI_ERR_TYPE;
#endif

inline int class_of(int code) {
  MPI_Error_class(code, &code);
  return code;
}

/// Whether `code` has `error_class`, and a text that contains `cause`.
inline bool is_error(int code, int error_class, std::string_view cause) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  UNSCOPED_INFO("class " << class_of(code) << ": " << text.data());
  return class_of(code) == error_class && std::string_view(text.data()).find(cause) != std::string_view::npos;
}

inline int count_in(const MPI_Status& status, MPI_Datatype type = MPI_INT) {
  int count = -1;
  MPI_Get_count(&status, type, &count);
  return count;
}

inline MPI_Datatype spaced_ints(HostTypes& host, MPI_Aint spacing) {
  return HostTypes::committed(host.make(MPI_Type_create_resized, MPI_INT, 0, 4 * spacing));
}

}  // namespace typeflat::test
