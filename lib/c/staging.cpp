#include "boundary.hpp"
#include "typeflat/stage.hpp"
#include "typeflat/view.hpp"

using namespace typeflat;
using namespace typeflat::c;

struct TypeflatStaged {
  std::variant<Staged, StagedRead> held;
};

int typeflat_set_view(MPI_File file, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype,
                      MPI_Info info) {
  return guarded([&] { set_view(file, displacement, etype, filetype, info); });
}

int typeflat_stage(const void* buffer, int64_t count, MPI_Datatype type, typeflat_staged* staged) {
  return guarded([&] {
    required("staged", staged) = nullptr;
    *staged = new TypeflatStaged{stage(type, buffer, count)};
  });
}

int typeflat_stage_read(void* buffer, int64_t count, MPI_Datatype type, typeflat_staged* staged) {
  return guarded([&] {
    required("staged", staged) = nullptr;
    *staged = new TypeflatStaged{stage_read(type, buffer, count)};
  });
}

int typeflat_staged_get(typeflat_staged staged, void** data, int* count, MPI_Datatype* type) {
  const auto describe = [&](const auto& held) {
    required("data", data) = address_at(held.data(), 0);
    required("count", count) = held.count();
    required("type", type) = held.type();
  };
  return guarded([&] { std::visit(describe, required("staged", staged).held); });
}

int typeflat_staged_finish(typeflat_staged staged, const MPI_Status* status, MPI_File file, MPI_Offset offset,
                           int64_t* bytes) {
  return guarded([&] {
    const auto* const room = std::get_if<StagedRead>(&required("staged", staged).held);
    if (room == nullptr) fail(ErrorClass::Arg, "staged is for a write, and has nothing to finish");
    const MPI_Status& counted = required("status", status == MPI_STATUS_IGNORE ? nullptr : status);
    const int64_t unpacked =
        file == MPI_FILE_NULL ? room->finish(counted) : room->finish(counted, file, offset);
    if (bytes != nullptr) *bytes = unpacked;
  });
}

int typeflat_staged_free(typeflat_staged* staged) {
  return guarded([&] { delete std::exchange(required("staged", staged), nullptr); });
}
