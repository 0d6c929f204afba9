# shellcheck shell=sh disable=SC2154 # it follows loader.sh
# Tells whether the loader could run the probe here, before a run is opened.

# The file is as large as the probe, and is run, since a mount may be noexec.
could_write_probe() {
  probe=$directory/canary-probe.$$
  (set -C && { printf '#!/bin/sh\nexit\n' && head -c 4000000 /dev/zero; } >"$probe") &&
    chmod 700 "$probe" && "$probe"
  status=$?
  rm -f "$probe"
  return $status
}

could_load() {
  exec 2>/dev/null
  PATH=$PATH:/usr/bin:/bin
  find_probe && { have perl || have python3 || in_some_directory could_write_probe; }
}
