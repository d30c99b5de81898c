typeflat_layer(exchange SOURCES group.cpp letters.cpp neighbourhood.cpp room.cpp shared_counters.cpp shared_memory.cpp topology.cpp USES typeflat_mpi)
