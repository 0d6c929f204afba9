#!/bin/sh
# Follows the manual in a fresh Debian, as a new user would. Needs root and Debian's packages.
# Usage: run.sh [12|13] [hosting] [demo] [test]. Each part builds from a clone of the last commit.
set -eu
[ -n "${CLEAN_ROOT:-}" ] || {
  CLEAN_ROOT=$(mktemp -d) && export CLEAN_ROOT
  trap 'rm -rf --one-file-system "$CLEAN_ROOT"' EXIT
  unshare --mount --pid --fork --kill-child "$0" "$@"
  exit
}
case ${1:-} in
  13) release=trixie && shift ;;
  12) release=bookworm && shift ;;
  *) release=bookworm ;;
esac
[ $# -gt 0 ] || set -- demo hosting
for part; do
  case $part in
    hosting | demo | test) ;;
    *) echo "run.sh: there is no part '$part'. Use 12 or 13, then hosting, demo or test." >&2 && exit 2 ;;
  esac
done

# make_root NAME
make_root() {
  root=$CLEAN_ROOT/$1
  mkdir -m 755 "$root"
  mount --bind "$root" "$root"
  debootstrap --variant=minbase $release "$root" >/dev/null
  cp /etc/hosts "$root/etc/"
  printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$root/usr/sbin/policy-rc.d"
  mount -t proc none "$root/proc"
  mount --rbind /dev "$root/dev"
  mount --rbind /sys "$root/sys"
}

# inside NAME COMMAND...: not by chroot, under which no user namespace can be made.
inside() {
  root=$CLEAN_ROOT/$1 && shift
  # shellcheck disable=SC2016 # for the inner shell
  unshare --mount sh -c 'cd "$0" && pivot_root . mnt && umount -l /mnt && cd /root && exec "$@"' \
    "$root" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
    "http_proxy=${http_proxy:-}" "$@" </dev/null
}

make_root builder
git clone --quiet . "$CLEAN_ROOT/builder/srv/clone"
for part; do
  case $part in
    hosting)
      inside builder /srv/clone/dev package
      # In a root of its own, so that the package must name all that it needs.
      make_root server
      cp "$CLEAN_ROOT"/builder/srv/clone/build/package/*.deb tests/clean-root/hosting.sh "$root/root/"
      inside server sh -c 'apt-get update -qq && apt-get install -qq -y ./egress-canary_*.deb iproute2 >/dev/null'
      inside server unshare --net sh hosting.sh
      ;;
    *) inside builder /srv/clone/dev "$part" ;;
  esac
  echo "clean-root: $part works on $release"
done
