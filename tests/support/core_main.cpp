#include <cstdlib>
#include <iostream>

#include "testing.hpp"

int main(int argc, char** argv) {
  const char* const wanted = std::getenv("TYPEFLAT_SIMD");
  if (wanted != nullptr && typeflat::simd_target() != wanted) {
    std::cout << "skipped: this machine has no " << wanted << '\n';
    return typeflat::test::skipped;
  }
  return typeflat::test::run_tests(argc, argv);
}
