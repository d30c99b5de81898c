#define CATCH_CONFIG_RUNNER
#include "catch.hpp"
#include "testing.hpp"

int typeflat::test::run_tests(int argc, char** argv) { return Catch::Session().run(argc, argv); }
