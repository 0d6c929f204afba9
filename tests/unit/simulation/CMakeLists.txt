# A program of its own. In unit-tests the linker would give it unoptimised copies of inline functions.
add_executable(simulation)
canary_sources(simulation)
target_link_libraries(simulation PRIVATE listener correlator GTest::gtest_main)
add_test(NAME simulation COMMAND simulation)
