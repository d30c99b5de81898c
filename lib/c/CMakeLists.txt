typeflat_layer(c_layer
  SOURCES background.cpp boundary.cpp boxes.cpp copies.cpp data_calls.cpp exchanges.cpp files.cpp layouts.cpp queries.cpp
    staging.cpp view_checks.cpp
  USES typeflat_io)
