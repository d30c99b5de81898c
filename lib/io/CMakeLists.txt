typeflat_layer(io
  SOURCES
    data_calls.cpp file.cpp hint_rules.cpp hints.cpp open_file.cpp opening.cpp quirks.cpp request.cpp
    background/access.cpp background/backlog.cpp background/handover.cpp background/joint_work.cpp
    background/leavers.cpp background/meetings.cpp background/own_work.cpp background/prefetch.cpp background/task.cpp background/worker.cpp
    choose/choose.cpp choose/settings.cpp
    driver/descriptor.cpp driver/file_system.cpp driver/host_driver.cpp driver/host_file.cpp driver/lazy_driver.cpp
    driver/locks.cpp driver/mapped_write.cpp driver/storage.cpp driver/system.cpp driver/writers.cpp
    memory/converting.cpp memory/request.cpp memory/reordering.cpp memory/shuffled.cpp
    operation/coverage.cpp operation/direct.cpp operation/gather.cpp
    operation/operation.cpp operation/read_ahead.cpp
    operation/window_reader.cpp operation/window_writer.cpp
    pointers/counter.cpp
    schedule/bundle.cpp schedule/node_order.cpp schedule/schedule.cpp schedule/sources.cpp schedule/stream.cpp
    two_phase/aggregator.cpp two_phase/client.cpp two_phase/courier.cpp two_phase/orders.cpp two_phase/plan.cpp
    two_phase/two_phase.cpp
  USES typeflat_exchange)
# Most of these files' time goes to the same headers.
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(typeflat_io PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
endif()
