canary_library(evidence nlohmann_json::nlohmann_json OpenSSL::Crypto ZLIB::ZLIB Threads::Threads
               tomlplusplus::tomlplusplus)
