#pragma once

#include <mpi.h>

#include <string>

namespace typeflat::test {

class Info {
 public:
  Info(std::initializer_list<std::pair<const char*, std::string>> hints = {}) {
    MPI_Info_create(&info_);
    for (const auto& [key, value] : hints) set(key, value);
  }
  Info(const Info&) = delete;
  Info& operator=(const Info&) = delete;
  ~Info() { MPI_Info_free(&info_); }

  void set(const char* key, const std::string& value) {
    MPI_Info_set(info_, key, value.c_str());
    text_ += std::string(key) + '=' + value + ' ';
  }
  [[nodiscard]] MPI_Info get() const { return info_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  MPI_Info info_ = MPI_INFO_NULL;
  std::string text_;
};

}  // namespace typeflat::test
