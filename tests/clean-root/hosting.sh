#!/bin/sh
# docs/hosting.md, with loopback as the only network. The server starts as its unit starts it.
set -eux
unset http_proxy
ip link set lo up
canary --version
test -s /usr/share/man/man1/canary.1
canary init --config /etc/canary/canary.toml --zone canary.test --address 127.0.1.1 --allow-private

# shellcheck disable=SC2046 # a command and its arguments
setpriv --reuid canary --regid canary --clear-groups --no-new-privs \
  --bounding-set -all,+net_bind_service --inh-caps +net_bind_service --ambient-caps +net_bind_service \
  env HOME=/var/lib/canary $(sed -n 's/^ExecStart=//p' /usr/lib/systemd/system/canary.service) &
server=$!
curl -sf --retry 60 --retry-all-errors --retry-delay 1 http://127.0.0.1:8470/readyz

canary doctor
canary env add ci
canary check --env ci -- unshare --net sh
status=0 && canary check --env ci --probe native -- canary-probe || status=$?
test "$status" -eq 1
canary audit
kill "$server"
wait "$server"
