canary_library(host FOR_SIZE WITHOUT "^this_host\\.cpp" USES serve)

add_executable(canary this_host.cpp)
target_link_libraries(canary PRIVATE main host)
add_dependencies(canary offer-canary-probe)
install(TARGETS canary)
