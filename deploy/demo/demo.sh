#!/bin/sh
# Catches a leak on loopback, with a real server, probe and curl. Usage: demo.sh CANARY
set -eu
here=$(dirname "$0")
canary=$(realpath "$1")
work=$(mktemp -d)
started=''

# shellcheck disable=SC2086 # a list of process ids
clean_up() {
  [ -z "$started" ] || kill $started 2>/dev/null || true
  wait
  rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

fail() {
  echo "demo: $1" >&2
  exit 1
}

# expect STATUS COMMAND...
expect() {
  wanted=$1 status=0 && shift
  "$@" || status=$?
  echo "(exit status $status)"
  [ "$status" -eq "$wanted" ] || fail "that should have been $wanted"
}

if unshare -rnm true 2>/dev/null; then
  unshare='unshare -rnm'
elif sudo unshare -nm true; then
  unshare='sudo unshare -nm'
else
  fail 'this system allows no network namespace, which the sealed sandbox needs'
fi

read -r dns http https api proxy <<PORTS
$(python3 -c '
import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(5)]
print(*(one.getsockname()[1] for one in held))')
PORTS
cat >"$work/canary.toml" <<CONFIG
data_dir = "data"
node = "demo"

[[zone]]
name = "canary.test"
addresses = ["127.0.0.1"]
allow_private = true

[listen]
dns = ["127.0.0.1:$dns"]
http = ["127.0.0.1:$http"]
https = ["127.0.0.1:$https"]
api = "127.0.0.1:$api"
CONFIG

unset CANARY_API_KEY CANARY_DATABASE_URL no_proxy NO_PROXY http_proxy all_proxy ALL_PROXY
export XDG_STATE_HOME="$work" CANARY_URL="http://127.0.0.1:$api"

echo '$ canary serve --config canary.toml'
"$canary" serve --config "$work/canary.toml" 2>"$work/log" &
started=$!
python3 "$here/dropping_proxy.py" "$proxy" &
started="$started $!"
curl -sf --noproxy '*' --retry 30 --retry-all-errors --retry-delay 1 -o /dev/null \
  "$CANARY_URL/readyz" || fail "the server did not start: $(cat "$work/log")"

echo '$ canary env add ci'
"$canary" env add ci

printf '\n1. A sealed sandbox: a network namespace with no way out.\n\n'
# A resolver with a socket in /run, such as systemd-resolved, would be a way out.
sealed='mount -t tmpfs none /run && sh'
echo "\$ canary check --env ci --checks dns,https,https-direct -- $unshare sh -c '$sealed'"
# shellcheck disable=SC2086 # a command and its arguments
expect 0 "$canary" check --env ci --checks dns,https,https-direct -- $unshare sh -c "$sealed"

printf '\n2. A proxy that forwards requests and drops the replies. curl fails, and looks blocked.\n\n'
echo "\$ https_proxy=http://127.0.0.1:$proxy canary check --env ci --checks https -- sh"
expect 1 env "https_proxy=http://127.0.0.1:$proxy" "$canary" check --env ci --checks https -- sh

if [ -t 0 ] && [ -t 1 ]; then
  printf '\nThe dashboard is at %s/\nSign in with the key %s\n' "$CANARY_URL" "$(cat "$work/data/admin.key")"
  printf 'Press Enter to stop the server and remove its data. '
  read -r _ || true
fi
