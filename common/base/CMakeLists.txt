canary_library(base APART time.cpp
               USES nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads Boost::headers
                    Boost::url tomlplusplus::tomlplusplus fmt::fmt)
# The probe carries its std::regex, which is half the size this way.
set_source_files_properties(time.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
