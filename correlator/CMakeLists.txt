add_subdirectory(decode)
# It spends its time in PostgreSQL and in common/base/, so its own code need not be fast.
canary_library(correlator FOR_SIZE APART store/database.cpp WITHOUT "^decode/"
               USES decode api PkgConfig::pqxx PostgreSQL::PostgreSQL)

file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sql/*.sql)
canary_embed(correlator migration_files ${migrations})
file(GLOB queries CONFIGURE_DEPENDS store/queries/*.sql)
canary_embed(correlator query_files ${queries})
canary_embed(correlator page_files ${CMAKE_CURRENT_SOURCE_DIR}/bundle/report.html)

file(GLOB assets CONFIGURE_DEPENDS dashboard/*)
canary_embed(correlator asset_files ${assets} ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)

# libpqxx 6 marks as deprecated what it offers no replacement for.
set_source_files_properties(store/database.cpp PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations)
