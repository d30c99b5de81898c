target_sources(typeflat_exchange PRIVATE
  combining.cpp connect.cpp exchange.cpp halo.cpp local_array.cpp message_lane.cpp own_lane.cpp pieces.cpp
  redistribution.cpp ring_lane.cpp share.cpp stream.cpp traffic.cpp)
