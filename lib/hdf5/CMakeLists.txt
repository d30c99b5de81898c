typeflat_layer(hdf5_layer SOURCES dataspace.cpp datatype.cpp gather.cpp listing.cpp USES typeflat_copy HDF5::HDF5)
typeflat_library(typeflat_hdf5 hdf5 typeflat_core hdf5_layer)
target_link_libraries(typeflat_hdf5 PUBLIC HDF5::HDF5)
