typeflat_layer(io
  SOURCES
    access.cpp exchange_plan.cpp external_access.cpp file.cpp group.cpp hints.cpp independent.cpp open_file.cpp sorted.cpp storage.cpp
    transfer.cpp two_phase.cpp window.cpp
  USES typeflat_mpi)
