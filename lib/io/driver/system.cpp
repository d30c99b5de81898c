#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <system_error>

#include "driver.hpp"

namespace typeflat::detail {
namespace {

ErrorClass class_of(int number) {
  switch (number) {
    case ENOSPC: return ErrorClass::NoSpace;
    case EDQUOT: return ErrorClass::Quota;
    case EROFS: return ErrorClass::ReadOnly;
    case ENOENT: return ErrorClass::NoSuchFile;
    case EEXIST: return ErrorClass::FileExists;
    case EACCES:
    case EPERM: return ErrorClass::Access;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR: return ErrorClass::BadFile;
    default: return ErrorClass::Io;
  }
}

}  // namespace

void fail_as_system(int number, const char* action, const std::string& path) {
  fail(class_of(number), action, " of \"", path, "\" failed: ", std::generic_category().message(number));
}

int64_t file_size_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  syscall(SYS_getrlimit, RLIMIT_FSIZE, &limit);  // The C library takes prlimit, at twice the cost.
  return static_cast<int64_t>(std::min<rlim_t>(limit.rlim_cur, INT64_MAX));
}

void require_within_limit(int64_t end, int64_t limit) {
  if (end > limit)
    fail(ErrorClass::Io, "the file would reach byte ", end, ", beyond the file size limit (RLIMIT_FSIZE) of ",
         limit);
}

}  // namespace typeflat::detail
