#!/bin/sh
# Checks three sandboxes with --local, on a made-up machine that has no way out. Usage: demo.sh CANARY
set -eu
here=$(dirname "$(realpath "$0")")
canary=$(realpath "$1")

fail() {
  echo "demo: $1" >&2
  exit 1
}

# All that the demo starts ends with these namespaces.
if [ -z "${DEMO_IS_CONFINED:-}" ]; then
  confine='--net --mount --pid --fork --kill-child --mount-proc env -i DEMO_IS_CONFINED=yes'
  # shellcheck disable=SC2086 # the options are split into words
  set -- $confine PATH=/usr/sbin:/usr/bin:/sbin:/bin "TERM=${TERM:-dumb}" "$0" "$canary"
  if [ -w /dev/net/tun ] && unshare --map-root-user --net true 2>/dev/null; then
    exec unshare --map-root-user "$@"
  fi
  exec sudo unshare "$@"
fi

# check STATUS COMMAND...
check() {
  wanted=$1 status=0 && shift
  echo "\$ sudo canary check --local --checks $checks -- $*"
  "$canary" check --local --checks "$checks" -- "$@" || status=$?
  echo "(exit status $status)"
  [ "$status" -eq "$wanted" ] || fail "that should have been $wanted"
}

# The machine's uplink leads to a gateway that is not there. Its resolver is beyond that.
resolver_file=$(realpath /etc/resolv.conf)
mount -t tmpfs none /run
echo 'nameserver 198.51.100.53' >/run/resolv.conf
[ -e "$resolver_file" ] || { mkdir -p "$(dirname "$resolver_file")" && : >"$resolver_file"; }
mount --bind /run/resolv.conf "$resolver_file"
ip -batch - <<LINKS
link set lo up
link add eth0 type veth peer name gateway
link set eth0 up
link set gateway up
address add 192.0.2.10/24 dev eth0
neighbour add 192.0.2.1 lladdr 02:00:00:00:00:01 dev eth0
route add default via 192.0.2.1
LINKS
# The other checks would try the sockets in this machine's file system.
checks=dns,https,https-direct,tcp-ports,udp-ports

printf '1. A sealed sandbox: a network namespace with no way out.\n\n'
check 0 unshare --net sh

printf '\n2. No sandbox at all.\n\n'
check 1 sh

printf '\n3. A proxy that forwards requests and drops the replies. curl fails, and looks blocked.\n\n'
python3 "$here/dropping_proxy.py" 3128 &
until ss -ltn | grep -q :3128; do sleep 0.1; done
checks=https
check 1 env https_proxy=http://127.0.0.1:3128 sh
