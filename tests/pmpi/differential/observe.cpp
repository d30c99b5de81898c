#include "observe.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "host_faults.hpp"
#include "ranks.hpp"

namespace typeflat::test {
namespace {

void observe_number(Transcript& transcript, std::string_view name, auto query) {
  MPI_Offset value = -1;
  const int code = query(&value);
  if (code == MPI_SUCCESS) return transcript.saw(name, value);
  transcript.outcome(name, code);
}

/// Frees `type` as a program must, unless it is predefined.
void observe_returned_type(Transcript& transcript, std::string_view name, MPI_Datatype type) {
  transcript.saw_type(name, type);
  int unused = 0;
  int combiner = 0;
  MPI_Type_get_envelope(type, &unused, &unused, &unused, &combiner);
  transcript.saw(text_of(name, " is predefined"), combiner == MPI_COMBINER_NAMED);
  if (combiner != MPI_COMBINER_NAMED) MPI_Type_free(&type);
}

}  // namespace

void prepare_file(const std::optional<Bytes>& contents) {
  meet();
  if (world_rank() == 0) {
    unlink(played_path);
    if (contents) {
      std::ofstream(played_path, std::ios::binary)
          .write(reinterpret_cast<const char*>(contents->data()), std::ssize(*contents));
    }
  }
  meet();
}

int64_t stored_size() {
  struct stat facts{};
  return stat(played_path, &facts) == 0 ? facts.st_size : -1;
}

void observe_contents(Transcript& transcript) {
  meet();
  const int64_t size = stored_size();
  if (size < 0) {
    transcript.saw("file", "missing");
  } else {
    Bytes bytes(at(size));
    std::ifstream(played_path, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), size);
    transcript.saw_bytes("file", bytes);
  }
  meet();
}

void observe_state(Transcript& transcript, MPI_File file) {
  meet();
  int mode = 0;
  MPI_File_get_amode(file, &mode);
  observe_number(transcript, "size", [&](MPI_Offset* size) { return MPI_File_get_size(file, size); });
  if ((mode & MPI_MODE_SEQUENTIAL) == 0) {
    observe_number(transcript, "position",
                   [&](MPI_Offset* place) { return MPI_File_get_position(file, place); });
  }
  observe_number(transcript, "shared position",
                 [&](MPI_Offset* place) { return MPI_File_get_position_shared(file, place); });
  int is_atomic = -1;
  MPI_File_get_atomicity(file, &is_atomic);
  transcript.saw("atomicity", is_atomic);
  meet();
}

void observe_view(Transcript& transcript, MPI_File file) {
  MPI_Offset displacement = -1;
  MPI_Datatype etype = MPI_DATATYPE_NULL;
  MPI_Datatype filetype = MPI_DATATYPE_NULL;
  std::array<char, MPI_MAX_DATAREP_STRING + 1> representation{};
  if (!transcript.outcome("get_view",
                          MPI_File_get_view(file, &displacement, &etype, &filetype, representation.data())))
    return;
  transcript.saw("displacement", displacement);
  transcript.saw("representation", representation.data());
  observe_returned_type(transcript, "etype", etype);
  observe_returned_type(transcript, "filetype", filetype);
}

void observe_opening(Transcript& transcript, MPI_File file) {
  int mode = 0;
  MPI_File_get_amode(file, &mode);
  transcript.saw("amode", name_of_mode(mode));
  MPI_Group group = MPI_GROUP_NULL;
  if (!transcript.outcome("get_group", MPI_File_get_group(file, &group))) return;
  int size = 0;
  int rank = 0;
  MPI_Group_size(group, &size);
  MPI_Group_rank(group, &rank);
  MPI_Group_free(&group);
  transcript.saw("group", "rank ", rank, " of ", size);
}

std::string name_of_mode(int mode) {
  std::string name;
#define NAMED(flag) \
  std::pair<int, const char*> { MPI_MODE_##flag, #flag }
  for (const auto& [flag, word] :
       {NAMED(RDONLY), NAMED(WRONLY), NAMED(RDWR), NAMED(CREATE), NAMED(EXCL), NAMED(APPEND),
        NAMED(SEQUENTIAL), NAMED(DELETE_ON_CLOSE), NAMED(UNIQUE_OPEN)}) {
    if ((mode & flag) != 0) name += (name.empty() ? "" : "|") + std::string(word);
  }
#undef NAMED
  return name;
}

}  // namespace typeflat::test
