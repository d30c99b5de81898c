typeflat_layer(pmpi_report
  SOURCES accounts.cpp advice.cpp json.cpp ranks.cpp text.cpp timed_call.cpp transfers.cpp
  USES typeflat_io nlohmann_json::nlohmann_json)
# Most of these files' time goes to the same headers.
set_target_properties(typeflat_pmpi_report PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
