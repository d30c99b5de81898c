typeflat_layer(views
  SOURCES coverage.cpp gather_views.cpp picture.cpp run_lengths.cpp view_check.cpp
  USES typeflat_exchange)
