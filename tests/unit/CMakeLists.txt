find_package(GTest REQUIRED)

# The commands call this file, which each program brings for itself.
add_executable(unit-tests ${PROJECT_SOURCE_DIR}/cli/host/this_host.cpp)
canary_sources(unit-tests WITHOUT "^simulation/")
target_link_libraries(unit-tests PRIVATE probe client host GTest::gmock GTest::gtest_main)
target_compile_definitions(unit-tests PRIVATE CANARY_SOURCE="${PROJECT_SOURCE_DIR}")
# The tests' own code is not worth the time that optimising it takes.
target_compile_options(unit-tests PRIVATE -O0)
add_test(NAME unit-tests COMMAND unit-tests)

add_subdirectory(simulation)
