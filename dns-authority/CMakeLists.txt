canary_library(dns-authority evidence net PkgConfig::ldns)
