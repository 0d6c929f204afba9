// The static C library would load the image's NSS modules, which belong to another C library and
// crash it. The linker redirects its dlopen here, so each module seems to be missing, and only
// `files`, `dns` and nscd are used. The image's own getent covers the rest.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" void* __wrap___libc_dlopen_mode(const char* /*name*/, int /*mode*/) { return nullptr; }
