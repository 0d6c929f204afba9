canary_library(evidence USES base ZLIB::ZLIB)
