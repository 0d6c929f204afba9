find_package(benchmark REQUIRED)
add_executable(micro-benchmarks micro.cpp)
target_link_libraries(micro-benchmarks PRIVATE dns-authority benchmark::benchmark_main)
