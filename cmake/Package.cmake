include(GNUInstallDirs)

add_custom_command(
  OUTPUT canary.1 canary.bash
  COMMAND canary __manual > canary.1
  COMMAND canary completion bash > canary.bash
  DEPENDS canary)
add_custom_target(manual ALL DEPENDS canary.1 canary.bash)

install(PROGRAMS deploy/canary-acme TYPE BIN)
install(FILES ${PROJECT_BINARY_DIR}/canary.1 probe/canary-probe.1
        DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/canary.bash RENAME canary
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY deploy/systemd/ DESTINATION lib/systemd/system)
install(DIRECTORY docs deploy TYPE DOC USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "confirms from the other end that a sandbox has no way out")
set(CPACK_PACKAGE_DESCRIPTION "An authoritative DNS server and HTTPS sink for canary domains, a\n\
correlator that joins their log with a probe's report, and the probe.")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "Egress Canary")
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, postgresql (>= 14)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "curl, iproute2, lego")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
