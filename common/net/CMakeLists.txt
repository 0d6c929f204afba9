# Asio has static initialisers, which would pull it into the probe with the rest of the folder.
canary_library(net APART tcp_server.cpp USES base OpenSSL::SSL CURL::libcurl PkgConfig::prometheus)
