find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
set_target_properties(unit_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(unit_tests PRIVATE .)
target_compile_options(unit_tests PRIVATE -O0)
target_compile_definitions(unit_tests PRIVATE UNSKEW_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_link_libraries(unit_tests PRIVATE unskew::report unskew::workflow hwy::hwy Parquet::parquet_shared Snappy::snappy nlohmann_json::nlohmann_json
                                         GTest::gmock GTest::gtest_main)
# clang-tidy looks for its settings above the generated unit.
configure_file(.clang-tidy .clang-tidy COPYONLY)
add_test(NAME unit_tests COMMAND unit_tests)
