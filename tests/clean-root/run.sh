#!/bin/sh
# Follows the manual in a fresh Debian 12, as a new user would. Needs root and Debian's packages.
# Usage: run.sh [hosting] [demo]. The demo is built from a clone, which takes some minutes.
set -eu
[ -n "${CLEAN_ROOT:-}" ] || {
  CLEAN_ROOT=$(mktemp -d) && export CLEAN_ROOT
  trap 'rm -rf --one-file-system "$CLEAN_ROOT"' EXIT
  unshare --mount --pid --fork --kill-child "$0" "$@"
  exit
}
[ $# -gt 0 ] || set -- hosting demo
root=$CLEAN_ROOT
chmod 755 "$root"
mount --bind "$root" "$root"

debootstrap --variant=minbase bookworm "$root" >/dev/null
cp /etc/hosts "$root/etc/"
printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$root/usr/sbin/policy-rc.d"
mount -t proc none "$root/proc"
mount --rbind /dev "$root/dev"

# Not chroot, under which no user namespace can be made.
inside() {
  # shellcheck disable=SC2016 # for the inner shell
  unshare --mount sh -c 'cd "$0" && pivot_root . mnt && umount -l /mnt && cd /root && exec "$@"' \
    "$root" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
    "http_proxy=${http_proxy:-}" "$@"
}

for part; do
  case $part in
    hosting)
      cp build/package/*.deb tests/clean-root/hosting.sh "$root/root/"
      inside sh -c 'apt-get update -qq && apt-get install -qq -y ./egress-canary_*.deb iproute2 >/dev/null'
      inside unshare --net sh hosting.sh
      ;;
    demo)
      git clone --quiet . "$root/root/clone"
      inside clone/dev demo </dev/null
      ;;
    *) echo "run.sh: there is no part '$part'" >&2 && exit 2 ;;
  esac
done
