canary_library(net Boost::headers Boost::url OpenSSL::SSL CURL::libcurl spdlog::spdlog fmt::fmt
               Threads::Threads PkgConfig::prometheus)
