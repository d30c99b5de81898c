typeflat_layer(exchange SOURCES group.cpp letters.cpp shared_counters.cpp topology.cpp USES typeflat_mpi)
