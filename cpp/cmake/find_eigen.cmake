# Defines Eigen3::Eigen if the caller has Eigen 3.4 or 5. One request for the range 3.4...<6 would
# not do: Eigen 3.4.0 turns down any range that spans major versions.
if(NOT TARGET Eigen3::Eigen)
  set(fastcurve_eigen_hint "${Eigen3_DIR}")  # a search that fails resets Eigen3_DIR
  find_package(Eigen3 3.4 CONFIG QUIET)
  if(NOT Eigen3_FOUND)
    find_package(Eigen3 5 CONFIG QUIET HINTS "${fastcurve_eigen_hint}")
  endif()
  unset(fastcurve_eigen_hint)
endif()
