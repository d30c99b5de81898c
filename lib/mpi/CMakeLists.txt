typeflat_layer(mpi
  SOURCES contents.cpp decode.cpp encode.cpp file_view.cpp flatten.cpp grid.cpp host.cpp layout_attribute.cpp
    file_options.cpp named_types.cpp signature_types.cpp
    spare_buffers.cpp stage.cpp view.cpp
  USES typeflat_copy MPI::MPI_C)
target_compile_definitions(typeflat_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
include(profiling_names.cmake)
typeflat_call_profiling_names(typeflat_mpi)
