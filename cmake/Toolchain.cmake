set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE)
  # With relative paths, all checkouts on a machine share their objects. In depend mode a miss does
  # not run the preprocessor a second time.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1 ${CCACHE})
endif()

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fstack-protector-strong)
# So that the static programs hold only the functions that they call.
add_compile_options(-ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 reports an overlap in every `"literal" + std::string` (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()

if(CANARY_SANITIZE)
  add_compile_options(-fsanitize=${CANARY_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CANARY_SANITIZE})
endif()

# canary_sources(TARGET [APART FILE...] [WITHOUT REGEX]) gives TARGET each source file in the
# calling folder and beneath it, except those whose paths match REGEX.
#
# The files of one folder are compiled as one translation unit. Most of a small file's time goes on
# the standard headers and their templates, and that work is then done once for the folder. So
# names in anonymous namespaces must be unique within a folder. The files APART are compiled alone.
function(canary_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" WITHOUT APART)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(given_WITHOUT)
    list(FILTER sources EXCLUDE REGEX "${given_WITHOUT}")
  endif()
  target_sources(${target} PRIVATE ${given_APART})
  list(REMOVE_ITEM sources ${given_APART} "")
  # CMake's own unity files have absolute paths, so checkouts could not share their objects.
  file(RELATIVE_PATH here ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${here}/${folder}" unit)
    string(REGEX REPLACE "_$" "" unit ${unit})
    list(APPEND units ${unit})
    string(APPEND text_of_${unit} "#include \"${here}/${source}\"\n")
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    file(CONFIGURE OUTPUT ${unit}.unity.cpp CONTENT "${text_of_${unit}}")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${unit}.unity.cpp)
  endforeach()
endfunction()

# canary_library(NAME USES LIBRARY... [FOR_SIZE] [APART FILE...] [WITHOUT REGEX]) makes a library
# of those sources. FOR_SIZE is for code that the probe carries, or that is on no hot path: it also
# compiles sooner.
function(canary_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given FOR_SIZE WITHOUT "USES;APART")
  add_library(${name} STATIC)
  canary_sources(${name} APART ${given_APART} WITHOUT "${given_WITHOUT}")
  target_link_libraries(${name} PUBLIC ${given_USES})
  if(given_FOR_SIZE)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-Os>)
  endif()
endfunction()
