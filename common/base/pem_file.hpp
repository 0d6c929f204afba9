#pragma once

#include <filesystem>

// A size limit for the certificates and keys that OpenSSL opens itself, and would read to the end
// whatever their size. Safe on any thread.
namespace canary {

// Throws FileTooLarge for over 16 MiB. Any other fault is left for OpenSSL to report. So is a pipe,
// since it can be read only once.
void require_pem_size(const std::filesystem::path& path);

}  // namespace canary
