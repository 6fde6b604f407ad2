// build-archives links this into the Linux binaries.
//
// A static glibc still loads the modules that /etc/nsswitch.conf names, such as systemd's. They are
// built for the machine's own glibc, and can crash ours. Since 2.34, glibc has `files` and `dns`
// built in, so the program keeps to those, as a static Go program does.

#include <features.h>
#include <nss.h>

#if !__GLIBC_PREREQ(2, 34)
#error "the static binaries need glibc 2.34 or later"
#endif

__attribute__((constructor)) static void load_no_modules(void) {
  __nss_configure_lookup("hosts", "files dns");
  // Rust looks the user up where HOME is not set.
  __nss_configure_lookup("passwd", "files");
}
