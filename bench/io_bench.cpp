#include "harness.hpp"
void typeflat::bench::add_io_cases() {}
