file(GLOB sources CONFIGURE_DEPENDS *.cpp ../serve/*.cpp)
list(FILTER sources EXCLUDE REGEX "/this_host\\.cpp$")
add_library(host STATIC ${sources})
target_link_libraries(host PUBLIC listener correlator client)

add_executable(canary this_host.cpp)
target_link_libraries(canary PRIVATE main host)
add_dependencies(canary offer-canary-probe)
install(TARGETS canary)
