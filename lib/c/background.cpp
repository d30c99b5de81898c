#include "file_handle.hpp"

using namespace typeflat;
using namespace typeflat::c;

struct TypeflatRequest {
  Request request;
};

namespace {

/// A request that the caller has no place for is dropped, which waits for any buffer that it uses.
template <class Start>
int give_request(typeflat_request* out, Start start) noexcept {
  return guarded([&] {
    if (out != nullptr) *out = nullptr;
    Request request = start();
    if (out != nullptr) *out = new TypeflatRequest{std::move(request)};
  });
}

template <class IsDone>
int end_request(typeflat_request* handle, MPI_Status* status, typeflat_io_report* report,
                IsDone is_done) noexcept {
  return guarded([&] {
    std::unique_ptr<TypeflatRequest> held(std::exchange(required("request", handle), nullptr));
    Request none;
    Request& request = held ? held->request : none;
    if (!is_done(request)) {
      *handle = held.release();
      return;
    }
    set_bytes(status, request.wait());
    if (report != nullptr) *report = report_in_c(request.report());
  });
}

}  // namespace

// Each defines typeflat_file_`name` and its twin for Layouts, as DATA_CALL does.
#define TWINS(define, name, ...)                   \
  define(name, MPI_Datatype, AnyType, __VA_ARGS__) \
      define(name##_layout, typeflat_layout, any_type, __VA_ARGS__)
#define START(name, Type, convert, call, ...)                                         \
  int typeflat_file_##name(typeflat_file file, __VA_ARGS__, int64_t count, Type type, \
                           typeflat_request* request) {                               \
    const AnyType memory = convert(type);                                             \
    return give_request(request, [&] { return file_of(file).call; });                 \
  }
#define BEGIN(name, Type, convert, call, ...)                                           \
  int typeflat_file_##name(typeflat_file file, __VA_ARGS__, int64_t count, Type type) { \
    const AnyType memory = convert(type);                                               \
    return guarded([&] { file_of(file).call; });                                        \
  }
#define END(name)                                                    \
  int typeflat_file_##name(typeflat_file file, MPI_Status* status) { \
    return counted(status, [&] { return file_of(file).name(); });    \
  }

TWINS(START, iwrite, iwrite(buffer, count, memory), const void* buffer)
TWINS(START, iwrite_all, iwrite_all(buffer, count, memory), const void* buffer)
TWINS(START, iwrite_at, iwrite_at(offset, buffer, count, memory), MPI_Offset offset, const void* buffer)
TWINS(START, iwrite_at_all, iwrite_at_all(offset, buffer, count, memory), MPI_Offset offset,
      const void* buffer)
TWINS(START, iwrite_shared, iwrite_shared(buffer, count, memory), const void* buffer)
TWINS(START, iread, iread(buffer, count, memory), void* buffer)
TWINS(START, iread_all, iread_all(buffer, count, memory), void* buffer)
TWINS(START, iread_at, iread_at(offset, buffer, count, memory), MPI_Offset offset, void* buffer)
TWINS(START, iread_at_all, iread_at_all(offset, buffer, count, memory), MPI_Offset offset, void* buffer)
TWINS(START, iread_shared, iread_shared(buffer, count, memory), void* buffer)
START(write_behind, MPI_Datatype, AnyType, write_behind({{buffer, count, memory, filetype, offset}}),
      MPI_Offset offset, MPI_Datatype filetype, const void* buffer)
START(write_behind_layout, typeflat_layout, any_type,
      write_behind({{buffer, count, memory, any_type(filetype), offset}}), MPI_Offset offset,
      typeflat_layout filetype, const void* buffer)

TWINS(BEGIN, write_all_begin, write_all_begin(buffer, count, memory), const void* buffer)
TWINS(BEGIN, write_at_all_begin, write_at_all_begin(offset, buffer, count, memory), MPI_Offset offset,
      const void* buffer)
TWINS(BEGIN, write_ordered_begin, write_ordered_begin(buffer, count, memory), const void* buffer)
TWINS(BEGIN, read_all_begin, read_all_begin(buffer, count, memory), void* buffer)
TWINS(BEGIN, read_at_all_begin, read_at_all_begin(offset, buffer, count, memory), MPI_Offset offset,
      void* buffer)
TWINS(BEGIN, read_ordered_begin, read_ordered_begin(buffer, count, memory), void* buffer)
END(write_all_end)
END(write_at_all_end)
END(write_ordered_end)
END(read_all_end)
END(read_at_all_end)
END(read_ordered_end)

int typeflat_file_write_pieces_behind(typeflat_file file, int64_t count, const typeflat_piece* pieces,
                                      typeflat_request* request) {
  return give_request(request,
                      [&] { return file_of(file).write_behind(pieces_of<const void*>(count, pieces)); });
}

int typeflat_request_wait(typeflat_request* request, MPI_Status* status, typeflat_io_report* report) {
  return end_request(request, status, report, [](Request& /*request*/) { return true; });
}

int typeflat_request_test(typeflat_request* request, int* is_done, MPI_Status* status,
                          typeflat_io_report* report) {
  if (const int code = guarded([&] { required("is_done", is_done) = 1; }); code != MPI_SUCCESS) return code;
  return end_request(request, status, report, [&](Request& own) {
    *is_done = static_cast<int>(own.test());
    return *is_done != 0;
  });
}

int typeflat_request_free(typeflat_request* request) {
  return guarded([&] { delete std::exchange(required("request", request), nullptr); });
}
