# `cmake --install` gives the executable, each layer, the public headers, and what `find_package(unskew)` reads.
include(CMakePackageConfigHelpers)

install(TARGETS unskew)
install(EXPORT unskew NAMESPACE unskew:: FILE targets.cmake DESTINATION lib/cmake/unskew)
write_basic_package_version_file(unskew-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/unskew-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/unskew-config-version.cmake
        DESTINATION lib/cmake/unskew)

# The headers of the table in docs/architecture.md, and then whatever they include.
file(GLOB waiting RELATIVE ${PROJECT_SOURCE_DIR}/src CONFIGURE_DEPENDS src/model/*.h src/report/*_page.h)
list(APPEND waiting base/error.h diagnose/compare/compare.h io/object_store.h remedy/count_source.h remedy/plan.h
     report/code.h workflow/diagnose_logs.h workflow/plan_data.h workflow/profile_data.h workflow/saved_profile.h)
while(waiting)
  list(POP_FRONT waiting header)
  list(APPEND installed ${header})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES src/${header} DESTINATION include/unskew/${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/${header})
  file(STRINGS src/${header} included REGEX "^#include \"")
  list(TRANSFORM included REPLACE "^#include \"(.*)\".*" "\\1")
  list(APPEND waiting ${included})
  list(REMOVE_ITEM waiting ${installed})
endwhile()
