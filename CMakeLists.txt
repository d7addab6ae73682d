cmake_minimum_required(VERSION 3.28)
project(unskew VERSION 0.1.0 LANGUAGES CXX)

option(UNSKEW_BUILD_TESTS "Build the C++ tests" ON)
option(UNSKEW_USE_JEMALLOC "Give the executable an allocator with which it reads a large log an eighth sooner" OFF)
option(UNSKEW_DEFER_ARROW "Let the executable load Arrow only when it reads data files or an object store" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Designated initializers leave out the members whose defaults suit.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wmissing-declarations
                    -Wno-sign-conversion -Wno-missing-field-initializers)
add_link_options(LINKER:--as-needed)

include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

# Pure layers: no I/O.
unskew_layer(base USES fmt::fmt Threads::Threads PRIVATE simdjson::simdjson)
unskew_layer(spark USES unskew::base)
unskew_layer(expr USES unskew::spark)
unskew_layer(model USES unskew::expr PRIVATE nlohmann_json::nlohmann_json)
unskew_layer(diagnose USES unskew::model)
unskew_layer(remedy USES unskew::model)
unskew_layer(report USES unskew::model PRIVATE nlohmann_json::nlohmann_json)
unskew_embed(report html/page.html html/page.css html/page.js)

unskew_layer(io USES unskew::base
             PRIVATE Arrow::arrow_shared CURL::libcurl Snappy::snappy ZLIB::ZLIB zstd::libzstd_shared
                     ${LZ4_LIBRARY} ${LZF_LIBRARY} ${XXHASH_LIBRARY} ${ZIP_LIBRARY})
unskew_layer(eventlog USES unskew::io unskew::model PRIVATE simdjson::simdjson)
unskew_layer(server USES unskew::io unskew::model PRIVATE nlohmann_json::nlohmann_json)
unskew_layer(table USES unskew::io unskew::spark
             PRIVATE Arrow::arrow_shared Parquet::parquet_shared roaring::roaring simdjson::simdjson ZLIB::ZLIB)
unskew_layer(profile USES unskew::model unskew::table PRIVATE hwy::hwy ${LZ4_LIBRARY})
# Highway includes this file once for each instruction set.
set_source_files_properties(src/profile/hash_columns.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
unskew_layer(session USES unskew::profile unskew::remedy)
unskew_layer(workflow USES unskew::diagnose unskew::eventlog unskew::server unskew::session)
unskew_layer(bridge USES unskew::report unskew::workflow PRIVATE nlohmann_json::nlohmann_json)
unskew_layer(cli USES unskew::bridge PRIVATE CLI11::CLI11)
# A log decides the shape of a plan, so the layers that walk plans check every index. They have no hot loop.
foreach(layer model diagnose report server workflow)
  target_compile_definitions(unskew_${layer} PRIVATE _GLIBCXX_ASSERTIONS)
endforeach()
target_compile_definitions(unskew_cli PRIVATE UNSKEW_VERSION="${PROJECT_VERSION}")

add_executable(unskew src/main.cpp)
target_link_libraries(unskew PRIVATE unskew::cli)
if(UNSKEW_USE_JEMALLOC)
  find_library(JEMALLOC_LIBRARY jemalloc REQUIRED)
  # After a layer that allocates, or the linker drops it as not needed.
  target_link_libraries(unskew PRIVATE ${JEMALLOC_LIBRARY})
endif()
if(UNSKEW_DEFER_ARROW)
  include(cmake/deferred_arrow.cmake)
endif()

include(cmake/install.cmake)

if(UNSKEW_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
  add_subdirectory(examples/library EXCLUDE_FROM_ALL)
endif()
