# A library of its own, so that the fuzzers need no database code.
canary_library(decode USES model net PkgConfig::ldns)
