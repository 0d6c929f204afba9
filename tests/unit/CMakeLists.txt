find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/unit/simulation/")
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE native-probe host GTest::gmock GTest::gtest_main)
set_source_files_properties(model/planning_test.cpp model/documents_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS CANARY_SOURCE="${PROJECT_SOURCE_DIR}")
# The tests' own code is not worth the time that optimising it takes.
target_compile_options(unit-tests PRIVATE -O0)
add_test(NAME unit-tests COMMAND unit-tests)

# Apart, or the linker would take those unoptimised copies of inline functions for all its code.
file(GLOB simulation CONFIGURE_DEPENDS simulation/*.cpp)
add_executable(simulation ${simulation})
target_link_libraries(simulation PRIVATE listener correlator GTest::gtest_main)
add_test(NAME simulation COMMAND simulation)
