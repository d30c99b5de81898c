#include "host.hpp"

#include <algorithm>
#include <array>

namespace typeflat {
namespace {

using enum ErrorClass;
using ClassPair = std::pair<ErrorClass, int>;

constexpr auto error_classes = std::to_array<ClassPair>({
    {Arg, MPI_ERR_ARG},
    {Buffer, MPI_ERR_BUFFER},
    {Count, MPI_ERR_COUNT},
    {Type, MPI_ERR_TYPE},
    {Op, MPI_ERR_OP},
    {Comm, MPI_ERR_COMM},
    {Truncate, MPI_ERR_TRUNCATE},
#ifdef MPI_ERR_VALUE_TOO_LARGE
    {ValueTooLarge, MPI_ERR_VALUE_TOO_LARGE},
#else
    {ValueTooLarge, MPI_ERR_COUNT},
#endif
    {Conversion, MPI_ERR_CONVERSION},
    {NoMem, MPI_ERR_NO_MEM},
    {File, MPI_ERR_FILE},
    {NotSame, MPI_ERR_NOT_SAME},
    {Amode, MPI_ERR_AMODE},
    {Info, MPI_ERR_INFO},
    {InfoValue, MPI_ERR_INFO_VALUE},
    {UnsupportedDatarep, MPI_ERR_UNSUPPORTED_DATAREP},
    {UnsupportedOperation, MPI_ERR_UNSUPPORTED_OPERATION},
    {NoSuchFile, MPI_ERR_NO_SUCH_FILE},
    {FileExists, MPI_ERR_FILE_EXISTS},
    {BadFile, MPI_ERR_BAD_FILE},
    {Access, MPI_ERR_ACCESS},
    {NoSpace, MPI_ERR_NO_SPACE},
    {Quota, MPI_ERR_QUOTA},
    {ReadOnly, MPI_ERR_READ_ONLY},
    {Io, MPI_ERR_IO},
});

template <class Handle>
void require_nonzero(ErrorClass error_class, const char* name, Handle handle) {
  if (handle == Handle{})
    detail::fail(error_class, name, " is zero, which is not a handle: it was never set");
}

}  // namespace

int mpi_error_class(ErrorClass error_class) {
  const auto* const found = std::ranges::find(error_classes, error_class, &ClassPair::first);
  return found == error_classes.end() ? MPI_ERR_OTHER : found->second;
}

Datatype::~Datatype() {
  if (type_ != MPI_DATATYPE_NULL && type_ != MPI_Datatype{} && !detail::is_finalized()) MPI_Type_free(&type_);
}

namespace detail {

void fail_as_host(int code, std::string_view what) {
  int host_class = MPI_ERR_OTHER;
  MPI_Error_class(code, &host_class);
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  const auto* const found = std::ranges::find(error_classes, host_class, &ClassPair::second);
  fail(found == error_classes.end() ? Other : found->first, what, " failed: ", text.data());
}

MPI_Comm private_self() {
  static MPI_Comm self = [] {
    MPI_Comm comm = MPI_COMM_NULL;
    check(MPI_Comm_split(MPI_COMM_SELF, 0, 0, &comm), "MPI_Comm_split");
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    return comm;
  }();
  return self;
}

void require_datatype(const char* name, MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL) fail(Type, name, " is MPI_DATATYPE_NULL");
  require_nonzero(Type, name, type);
}

void require_communicator(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) fail(Comm, "the communicator is MPI_COMM_NULL");
  require_nonzero(Comm, "the communicator", comm);
}

void require_file(MPI_File file) {
  if (file == MPI_FILE_NULL) fail(File, "the file is MPI_FILE_NULL");
  require_nonzero(File, "the file", file);
}

void require_info(MPI_Info info) {
  if (info != MPI_INFO_NULL) require_nonzero(Info, "the info", info);
}

void require_committed(const char* name, MPI_Datatype type) {
  require_datatype(name, type);
  if (type == MPI_BYTE || MPI_Send(&name, 1, type, MPI_PROC_NULL, 0, private_self()) == MPI_SUCCESS) return;
  fail(ErrorClass::Type, name, " is not committed");
}

void at_finalize(void (*action)()) {
  const auto call = [](MPI_Comm, int, void* function, void*) {
    reinterpret_cast<void (*)()>(function)();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, call, &key, nullptr), "MPI_Comm_create_keyval");
  check(MPI_Comm_set_attr(MPI_COMM_SELF, key, reinterpret_cast<void*>(action)), "MPI_Comm_set_attr");
  MPI_Comm_free_keyval(&key);
}

bool has_concurrent_threads() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

bool is_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

void require_mpi() {
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized == 0) fail(Other, "MPI is not initialised: call MPI_Init first");
  if (is_finalized()) fail(Other, "MPI is already finalised");
}

Envelope::Envelope(MPI_Datatype type) {
#if MPI_VERSION >= 4
  std::array<MPI_Count, 4> sizes{};
  check(MPI_Type_get_envelope_c(type, sizes.data(), &sizes[1], &sizes[2], &sizes[3], &combiner),
        "MPI_Type_get_envelope_c");
#else
  std::array<int, 4> sizes{};
  check(MPI_Type_get_envelope(type, sizes.data(), &sizes[1], &sizes[3], &combiner), "MPI_Type_get_envelope");
#endif
  integers = sizes[0];
  addresses = sizes[1];
  large_counts = sizes[2];
  types = sizes[3];
}

bool Envelope::is_predefined() const {
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
  if (combiner == MPI_COMBINER_VALUE_INDEX) return true;
#endif
  return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_INTEGER ||
         combiner == MPI_COMBINER_F90_REAL || combiner == MPI_COMBINER_F90_COMPLEX;
}

void set_bytes(MPI_Status* status, int64_t bytes) {
  if (status == MPI_STATUS_IGNORE || status == nullptr) return;  // NOLINT(misc-redundant-expression)
  MPI_Status_set_elements_x(status, MPI_BYTE, bytes);
  MPI_Status_set_cancelled(status, 0);
}

std::string name_of(MPI_Datatype type) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  check(MPI_Type_get_name(type, name.data(), &length), "MPI_Type_get_name");
  return name.data();
}

Datatype adopt(MPI_Datatype type) { return Envelope(type).is_predefined() ? Datatype() : Datatype(type); }

}  // namespace detail
}  // namespace typeflat
