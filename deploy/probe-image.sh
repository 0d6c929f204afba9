#!/bin/sh
# Writes an image that holds the static probe and nothing else, for `docker load`, `podman load` or
# `ctr images import`. Its tag is egress-canary-probe:VERSION, by default with this checkout's version.
# Needs umoci and skopeo, and no root, daemon or registry.
set -eu

# fail CAUSE REMEDY
fail() { printf 'probe-image.sh: %s\n%s\n' "$1" "$2" >&2 && exit 2; }

[ $# -eq 3 ] || [ $# -eq 4 ] ||
  { echo 'Usage: probe-image.sh PROBE x86_64|aarch64 OUTPUT [VERSION]' >&2 && exit 2; }
probe=$1 processor=$2 output=$3 version=${4:-}

# The machine's number is that of the ELF header.
case $processor in
  x86_64) architecture=amd64 machine=3e ;;
  aarch64) architecture=arm64 machine=b7 ;;
  *) fail "there is no probe for $processor." 'Name x86_64 or aarch64.' ;;
esac
[ "$(od -An -j18 -N1 -tx1 "$probe" 2>/dev/null)" = " $machine" ] ||
  fail "$probe is not a program for $processor." "Name the file canary-probe-linux-$processor."
for tool in umoci skopeo; do
  command -v $tool >/dev/null || fail "$tool is missing." "Install Debian's package of that name."
done
[ -n "$version" ] || version=$(sed -n 's/^project(.* VERSION \([^ )]*\).*/\1/p' \
  "$(dirname "$0")/../CMakeLists.txt" 2>/dev/null) ||
  fail 'this is not a checkout, so the version is unknown.' 'Give it as a fourth argument.'

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# With fixed times, the same probe gives the same image.
created=1980-01-01T00:00:00Z
install -m 755 "$probe" "$work/canary-probe"
tar --create --file "$work/layer.tar" --owner=0 --group=0 --numeric-owner --mtime=$created \
  --directory "$work" canary-probe

image=$work/layout:probe
umoci init --layout "$work/layout"
umoci new --image "$image"
umoci raw add-layer --image "$image" --history.created $created "$work/layer.tar"
umoci config --image "$image" --no-history --created $created --os linux \
  --architecture "$architecture" --config.entrypoint /canary-probe --config.user 65532:65532
# The policy is on signatures, which an image made a moment ago does not have.
skopeo --insecure-policy copy --quiet "oci:$image" \
  "docker-archive:$work/image.tar:egress-canary-probe:$version"
mv "$work/image.tar" "$output"
