# unskew_layer(NAME USES <targets whose headers it exposes> PRIVATE <targets that it hides>)
#
# Builds src/NAME as the static library unskew::NAME. Each layer has an include root of its own that holds nothing but
# a link to its folder, so including a layer that is not listed under USES fails to compile.
function(unskew_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;PRIVATE")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(include_root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${folder} ${include_root}/${name} SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)

  add_library(unskew_${name} STATIC ${sources})
  add_library(unskew::${name} ALIAS unskew_${name})
  target_include_directories(unskew_${name} PUBLIC $<BUILD_INTERFACE:${include_root}> $<INSTALL_INTERFACE:include/unskew>)
  target_compile_features(unskew_${name} PUBLIC cxx_std_23)
  target_link_libraries(unskew_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE})

  set_target_properties(unskew_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP layer)

  set_target_properties(unskew_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS unskew_${name} EXPORT unskew)
endfunction()

# unskew_embed(LAYER FILE...)
#
# Makes each file of the layer's folder a string literal, which its sources get with `#include "FILE.inc"`.
function(unskew_embed name)
  set(generated ${PROJECT_BINARY_DIR}/embedded/${name})
  foreach(file ${ARGN})
    set(source ${PROJECT_SOURCE_DIR}/src/${name}/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} content)
    file(CONFIGURE OUTPUT ${generated}/${file}.inc CONTENT "R\"embedded(@content@)embedded\"" @ONLY)
  endforeach()
  target_include_directories(unskew_${name} PRIVATE ${generated})
endfunction()
