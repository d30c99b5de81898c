#include "transcript.hpp"

#include <map>

namespace typeflat::test {
namespace {

std::string name_of_class(int code) {
#define NAMED(name) {MPI_##name, #name}
  static const std::map<int, std::string> names{NAMED(SUCCESS),
                                                NAMED(ERR_ACCESS),
                                                NAMED(ERR_AMODE),
                                                NAMED(ERR_ARG),
                                                NAMED(ERR_BAD_FILE),
                                                NAMED(ERR_BUFFER),
                                                NAMED(ERR_CONVERSION),
                                                NAMED(ERR_COUNT),
                                                NAMED(ERR_DISP),
                                                NAMED(ERR_FILE),
                                                NAMED(ERR_FILE_EXISTS),
                                                NAMED(ERR_IO),
                                                NAMED(ERR_NOT_SAME),
                                                NAMED(ERR_NO_SUCH_FILE),
                                                NAMED(ERR_OTHER),
                                                NAMED(ERR_READ_ONLY),
                                                NAMED(ERR_REQUEST),
                                                NAMED(ERR_TRUNCATE),
                                                NAMED(ERR_TYPE),
                                                NAMED(ERR_UNSUPPORTED_DATAREP),
                                                NAMED(ERR_UNSUPPORTED_OPERATION)};
#undef NAMED
  int error_class = code;
  MPI_Error_class(code, &error_class);
  const auto found = names.find(error_class);
  return found != names.end() ? found->second : text_of("class ", error_class);
}

}  // namespace

void Transcript::saw_bytes(std::string_view name, const Bytes& bytes) {
  constexpr std::size_t row = 32;
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = text_of("    ", name, " = ", bytes.size(), " bytes");
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i % row == 0) text += "\n      " + std::string(name) + '+' + std::to_string(i) + ':';
    if (i % 4 == 0) text += ' ';
    text += digits[std::to_integer<std::size_t>(bytes[i]) / 16];
    text += digits[std::to_integer<std::size_t>(bytes[i]) % 16];
  }
  line(text);
}

void Transcript::saw_type(std::string_view name, MPI_Datatype type) {
  std::array<MPI_Count, 5> n{};
  MPI_Type_size_x(type, n.data());
  MPI_Type_get_extent_x(type, &n[1], &n[2]);
  MPI_Type_get_true_extent_x(type, &n[3], &n[4]);
  saw(name, "size ", n[0], ", bounds ", n[1], '+', n[2], ", true bounds ", n[3], '+', n[4]);
}

bool Transcript::outcome(std::string_view name, int code) {
  saw(name, name_of_class(code));
  return code == MPI_SUCCESS;
}

}  // namespace typeflat::test
