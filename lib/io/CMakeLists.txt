typeflat_layer(io
  SOURCES
    access.cpp data_calls.cpp exchange_plan.cpp external_access.cpp file.cpp group.cpp hints.cpp independent.cpp
    open_file.cpp rendezvous.cpp sorted.cpp storage.cpp system.cpp
    transfer.cpp two_phase.cpp window.cpp
    views/coverage.cpp views/gather_views.cpp views/picture.cpp views/run_lengths.cpp views/view_check.cpp
  USES typeflat_mpi)
