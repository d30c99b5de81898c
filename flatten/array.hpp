#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <type_traits>
#include <utility>

#include "check.hpp"

namespace typeflat::detail {

/// Asks for huge pages behind a large, untouched block: first touching small ones costs more than filling
/// them.
void advise_huge_pages(void* data, std::size_t bytes);
/// Uninitialised memory, to be released with `std::free`.
void* allocate(int64_t bytes);

/// An owned array that starts uninitialised and takes signed indices.
template <class T>
  requires std::is_trivially_copyable_v<T>
class Array {
 public:
  Array() = default;
  explicit Array(int64_t size)
      : data_(static_cast<T*>(allocate(multiply(size, int64_t{value_size})))), size_(size) {}
  Array(const T* values, int64_t size) : Array(size) { std::copy_n(values, size, data()); }
  Array(Array&& other) noexcept : data_(std::move(other.data_)), size_(std::exchange(other.size_, 0)) {}
  Array& operator=(Array&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Array() = default;

  [[nodiscard]] int64_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }
  T& operator[](int64_t i) { return data()[i]; }
  const T& operator[](int64_t i) const { return data()[i]; }

  /// Keeps the first `size` values, and gives the memory back if that frees most of it.
  void truncate(int64_t size) {
    if (size < size_ / 2) *this = Array(data(), size);
    size_ = size;
  }

  /// Makes room for `size` values, without keeping the old ones.
  T* make_room(int64_t size) {
    if (size > size_) *this = Array(size);
    return data();
  }

 private:
  static constexpr std::size_t value_size =
      sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a handle.
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };
  std::unique_ptr<T, Free> data_;
  int64_t size_ = 0;
};

}  // namespace typeflat::detail
