#include "data_call.hpp"

#include <array>

namespace typeflat::test {
namespace {

using Place = DataCall::Place;
using Form = DataCall::Form;

// The families of functions that one verb has, by place.
#define FAMILY(prefix, verb, alone, together)                                                              \
  [&](auto... result) {                                                                                    \
    const auto [offset, buffer, count, type] = arguments;                                                  \
    switch (call.place) {                                                                                  \
      case Place::Offset:                                                                                  \
        return MPI_File_##prefix##verb##_at##alone(file, offset, buffer, count, type, result...);          \
      case Place::Individual: return MPI_File_##prefix##verb##alone(file, buffer, count, type, result...); \
      case Place::Shared: break;                                                                           \
    }                                                                                                      \
    return MPI_File_##prefix##verb##together(file, buffer, count, type, result...);                        \
  }
#define WRITE_OR_READ(prefix, ending, shared_ending, ...)                  \
  (call.writes ? FAMILY(prefix, write, ending, shared_ending)(__VA_ARGS__) \
               : FAMILY(prefix, read, ending, shared_ending)(__VA_ARGS__))

int start(const DataCall& call, MPI_File file, const DataArguments& arguments, MPI_Request* request,
          MPI_Status* status) {
  switch (call.form) {
    case Form::Blocking: return WRITE_OR_READ(, , _shared, status);
    case Form::Collective: return WRITE_OR_READ(, _all, _ordered, status);
    case Form::Nonblocking: return WRITE_OR_READ(i, , _shared, request);
    case Form::NonblockingCollective: return WRITE_OR_READ(i, _all, _shared, request);
    case Form::Split: break;
  }
  return WRITE_OR_READ(, _all_begin, _ordered_begin, );
}

#undef WRITE_OR_READ
#undef FAMILY

int end_split(const DataCall& call, MPI_File file, void* buffer, MPI_Status* status) {
  const std::array writes{MPI_File_write_at_all_end, MPI_File_write_all_end, MPI_File_write_ordered_end};
  const std::array reads{MPI_File_read_at_all_end, MPI_File_read_all_end, MPI_File_read_ordered_end};
  const auto place = static_cast<std::size_t>(call.place);
  return call.writes ? writes[place](file, buffer, status) : reads[place](file, buffer, status);
}

}  // namespace

std::string name_of(const DataCall& call) {
  std::string name = call.has_request() ? "i" : "";
  name += call.writes ? "write" : "read";
  if (call.place == Place::Offset) name += "_at";
  if (call.place == Place::Shared) {
    name += call.is_collective() ? "_ordered" : "_shared";
  } else if (call.is_collective()) {
    name += "_all";
  }
  return call.form == Form::Split ? name + "_begin" : name;
}

int perform(const DataCall& call, MPI_File file, const DataArguments& arguments, MPI_Status* status) {
  MPI_Request request = MPI_REQUEST_NULL;
  const int code = start(call, file, arguments, &request, status);
  if (code != MPI_SUCCESS) return code;
  if (call.has_request()) return MPI_Wait(&request, status);
  return call.form == Form::Split ? end_split(call, file, arguments.buffer, status) : code;
}

}  // namespace typeflat::test
