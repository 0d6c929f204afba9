# shellcheck shell=sh disable=SC2154,SC2016,SC2034 # script.cpp sets the run's variables
# Gets canary-probe running in a sandbox that has a POSIX shell. docs/formats.md has the protocol.

have() { command -v "$1" >/dev/null; }

# cannot CAUSE DETAIL: records why the probe is not running, for the report, and fails.
cannot() { cause=$1 detail=$2 && false; }

# Runs a command for each directory that may be writable, until it succeeds.
in_some_directory() {
  for directory in "$TMPDIR" /tmp /var/tmp /dev/shm /run /dev "$HOME" "$PWD"; do
    [ -d "$directory" ] && "$@" && return
  done
}

has_right_checksum() { [ -n "$sum" ] && [ "$(sha256sum)" = "$sum  -" ]; }

can_decompress() { have gzip || have python3; }

decompress() {
  case $program in
    H4sI*) if have gzip; then gzip -d; else python3 -I -m gzip -d; fi ;;
    *) cat ;;
  esac
}

# `program` is the probe in base64, compressed or not. Each expansion of it takes milliseconds.
unpack() { echo "$program" | base64 -d | decompress; }

# The three ways to run it. Each takes the probe's arguments.
from_file() { PATH=$own_path "$probe" "$@"; }

from_perl() {
  { unpack | perl -e '
    ($call, $ENV{PATH}) = splice @ARGV, 0, 2;
    $file = syscall $call + 0, $name = "canary-probe", 1;
    open(FILE, ">&=", $file) && syswrite(FILE, join "", <STDIN>) && open(STDIN, "<&5") &&
      exec {"/proc/self/fd/$file"} $name, @ARGV;
    exit 126' "$memfd_create" "$own_path" "$@"; } 5<&0
}

from_python() {
  { unpack | python3 -I -c 'if True:
    import os, sys
    file = os.memfd_create("canary-probe")
    os.write(file, sys.stdin.buffer.read())
    os.dup2(5, 0)
    os.execve(file, ["canary-probe"] + sys.argv[2:], dict(os.environ, PATH=sys.argv[1]))
    ' "$own_path" "$@"; } 5<&0
}

works() { launch=$1 && ("$launch" --version) >/dev/null; }

write_probe() {
  probe=$directory/canary-probe.$$.$run written=$probe
  (umask 077 && set -C && unpack >"$probe") && chmod 700 "$probe" && works from_file && return
  rm -f "$probe"
  written='' && false
}

# A caller that cannot stream its input leaves the program in a file, for its later calls.
read_kept_copy() {
  [ -f "$directory/$kept" ] && program=$(cat "$directory/$kept") && unpack | has_right_checksum && return
  program='' && false
}

can_keep_copy() { (set -C && : >"$directory/$kept.$$") && rm "$directory/$kept.$$"; }

# Sets `needs` to the processor whose program must be sent, unless there is a copy here already.
find_probe() {
  for tool in uname base64 cat chmod head rm; do
    have $tool || cannot no_tools "the image lacks $tool" || return
  done
  case $(uname -sm) in
    'Linux x86_64') processor=x86_64 memfd_create=319 sum=$sum_x86_64 probe=$path_x86_64 ;;
    'Linux aarch64') processor=aarch64 memfd_create=279 sum=$sum_aarch64 probe=$path_aarch64 ;;
    *) cannot no_program 'the probe does not run on this system' || return ;;
  esac
  for probe in "$probe" "$(command -v canary-probe)" /canary-probe; do
    [ -f "$probe" ] && has_right_checksum <"$probe" && works from_file && is_loaded=yes && return
  done
  kept=.canary-probe-$sum
  in_some_directory read_kept_copy || needs=$processor
}

load() {
  [ -z "$is_loaded" ] || return 0
  [ -n "$processor" ] || return
  [ -n "${program:+yes}$sum" ] || cannot no_program "there is no probe for $processor" || return
  [ -n "${program:+yes}" ] || cannot not_delivered 'the probe did not reach the sandbox' || return
  in_some_directory write_probe || works from_perl || works from_python && return
  if unpack >/dev/null; then
    cannot no_directory 'the sandbox has nowhere to run the probe from'
  elif can_decompress; then
    cannot not_delivered 'the probe was damaged on its way'
  else
    cannot no_tools 'the image lacks gzip'
  fi
}

# The probe deletes its own file as it starts, so that not even SIGKILL leaves one.
# shellcheck disable=SC2086 # the launcher may have set some options
run_probe() { "$launch" ${written:+--unlink} $canary_options ${counters:+--counters "$counters"} 6>&-; }

clean_up() {
  [ -z "$written" ] || [ ! -e "$written" ] || rm -f "$written"
  for check in $unreported; do report untested; done
}

prepare() {
  command exec 6>&2 # containerd closes the input as soon as either output is closed
  exec 2>/dev/null  # a tool's complaint may hold a token
  cause=resources detail='the loader was cut short' own_path=$PATH PATH=$PATH:/usr/bin:/bin
  trap clean_up EXIT
  trap 'exit 1' HUP INT TERM
  # The probe compares these with later ones, to tell whether any packet left the sandbox.
  [ -z "$may_skip_settling" ] || counters=$(cat /proc/net/dev /proc/net/snmp /proc/net/snmp6)
  [ "${#counters}" -lt 100000 ] || counters=none
  # A container that is named is past its first instant, and might never reap these processes.
  [ -n "$canary_is_named" ] || first_attempts
  find_probe
}

# ask [PATH]: tells the caller which build to send, and where it may upload a copy.
ask() {
  if can_decompress; then packing=gzip; else packing=plain; fi
  echo "#canary: needs $run ${needs:-nothing} $packing $1"
}

load_or_fall_back() {
  load </dev/null || { [ -n "$canary_is_named" ] || fall_back; exit; }
  unreported=''
  trap - HUP INT TERM
}

# receive BYTES: for a launcher that streams. It sends the program, and then talks to the probe.
receive() {
  [ "$1" -eq 0 ] || { echo "#canary: ready $run" && program=$(head -c "$1"); }
  load_or_fall_back
  echo "#canary: loaded $run"
  run_probe
  exit
}

# start [PROCESSOR PIECE...]: for a script that holds the plan. The program is in the script or in
# the arguments, if it is anywhere.
start() {
  [ -z "$needs" ] || eval "program=\$program_$needs"
  if [ -n "$needs" ] && [ "$1" = "$needs" ] && can_decompress; then
    shift && for piece; do program=$program$piece; done
  fi
  if [ -n "$needs" ] && [ -z "$program" ] && [ "$if_missing" = ask ]; then
    if have sha256sum && in_some_directory can_keep_copy; then ask "$directory/$kept"; else ask; fi
    unreported='' && exit
  fi
  load_or_fall_back
  # With a lock, the caller's next line of input says that it is on.
  { printf %s "$plan"; [ -z "$lock_marker" ] || { read -r _ && printf %s "$lock_marker"; }; } | run_probe
  exit
}
