typeflat_layer(io
  SOURCES
    data_calls.cpp file.cpp hints.cpp open_file.cpp opening.cpp quirks.cpp
    choose/choose.cpp choose/settings.cpp
    driver/descriptor.cpp driver/file_system.cpp driver/host_driver.cpp driver/host_file.cpp driver/locks.cpp
    driver/mapped_write.cpp driver/storage.cpp driver/system.cpp driver/writers.cpp
    memory/converting.cpp memory/request.cpp memory/reordering.cpp
    operation/coverage.cpp operation/direct.cpp operation/exchange_plan.cpp operation/gather.cpp
    operation/operation.cpp operation/read_ahead.cpp operation/two_phase.cpp
    operation/window_reader.cpp operation/window_writer.cpp
    pointers/counter.cpp
    schedule/schedule.cpp
  USES typeflat_exchange)
