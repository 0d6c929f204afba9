# shellcheck shell=sh disable=SC2154,SC2034,SC2086 # the schedule sets stirred; lists are split into words
# Tells whether anything can leave the sandbox, and whether anything has. probe/native/walls.cpp
# decides the second in the same way.

# Something that the kernel's counters do not see may take a look-up or a socket.
has_helper() {
  [ -z "$LD_PRELOAD" ] && [ ! -s /etc/ld.so.preload ] && [ ! -e /var/run/nscd/socket ] || return 0
  # libkrun serves a guest's sockets from the host.
  read -r line </proc/cmdline
  case $line in *tsi_hijack*) return 0 ;; esac
  [ -e /etc/nsswitch.conf ] || return 1
  while IFS=': 	' read -r key line || [ -n "$key" ]; do
    [ "$key" = hosts ] || continue
    set -f && set -- ${line%%#*} && set +f
    for source; do
      case $source in
        files | dns | myhostname | mymachines | mdns*_minimal | *=*) ;;
        resolve) [ ! -e /run/systemd/resolve/io.systemd.Resolve ] && [ ! -e /run/dbus/system_bus_socket ] || return 0 ;;
        *) return 0 ;;
      esac
    done
  done </etc/nsswitch.conf || return 0
  return 1
}

# is_stock PROGRAM: it is the program itself or a version manager's shim, and no script that might
# pass its work out of the sandbox.
is_stock() {
  count=0
  while read -r line && [ "$((count += 1))" -le 20 ]; do
    case $1:$line in
      pip*:'from pip'[.\ ]* | npm:"require('../lib/cli.js')"* | *:exec\ *env\"\ exec\ * | *:exec\ *asdf\ exec\ *) return ;;
      pip*:* | npm:*) ;;
      *:?ELF*) return ;;
    esac
  done <"$(command -v "$1")"
  return 1
}

has_no_sockets() {
  have bash || return
  case $(LC_ALL=C bash -c ': >/dev/udp/127.0.0.1/9; : >/dev/udp/::1/9' 2>&1) in
    *'socket: '[OPA]*'socket: '[OPA]*) ;;
    *) false ;;
  esac
}

# There is no device but loopback, and nothing listens there. Each namespace is given some tunnels.
has_nothing_to_dial() {
  [ -r /proc/net/tcp ] || return
  while read -r device _; do
    case $device in
      lo: | tunl0: | sit0: | gre0: | gretap0: | erspan0: | ip_vti0: | ip6_vti0: | ip6tnl0: | ip6gre0:) ;;
      *:*) return 1 ;;
    esac
  done </proc/net/dev || return
  for table in /proc/net/udp /proc/net/udp6; do
    [ -e $table ] || continue
    while read -r _ place _; do [ "${place#*:}" != 0035 ] || return; done <$table # a resolver
  done
  # TCP's tables are slow to read, so first ask a kernel that counts its sockets.
  { read -r _ && read -r _ _ four _ _ _ _ _ all _; } </proc/net/sockstat && read -r _ _ six </proc/net/sockstat6 &&
    [ "$four$six" = 00 ] && [ "$all" -gt 0 ] && return
  for table in /proc/net/tcp /proc/net/tcp6; do
    [ -e $table ] || continue
    while read -r _ _ _ state _; do [ "$state" != 0A ] || return; done <$table
  done
}

is_walled_in() { ! has_helper && { has_nothing_to_dial || { [ -n "$filtered" ] && has_no_sockets; }; }; }

# Sets three of the kernel's sums. `handed` changes when a device is given a packet, or a program here
# takes a connection or a datagram. `unfailed` rises with each connection that has not failed, and
# `refused` with each refusal.
read_counters() {
  handed='' unfailed=0 refused=0 datagrams=0
  while read -r device _ _ _ _ _ _ _ _ _ packets errors drops _; do
    case $device in lo:) ;; *:) handed="$handed $device$packets+$errors+$drops" ;; esac
  done </proc/net/dev || return
  while read -r key line; do
    case $line in [A-Z]*) continue ;; *) set -- $line ;; esac
    case $key in
      Ip:) refused=${12} ;;
      Tcp:) handed="$handed $6" unfailed=$(($5 - $7)) refused=$((refused + $7)) ;;
      Udp:) datagrams=$(($4 - $2)) && break ;;
    esac
  done </proc/net/snmp || return
  [ ! -e /proc/net/snmp6 ] || while read -r key value; do
    case $key in
      Ip6OutNoRoutes) refused=$((refused + value)) ;;
      Udp6NoPorts) datagrams=$((datagrams - value)) ;;
      Udp6OutDatagrams) datagrams=$((datagrams + value)) && break ;;
    esac
  done </proc/net/snmp6
  handed="$handed $datagrams"
}

note_counters() { read_counters && handed_before=$handed unfailed_before=$unfailed refused_before=$refused; }

# Counters that show no refusal may not be those of the sockets that the tools were given.
has_nothing_left() {
  [ -z "$stirred" ] && ! has_helper || return
  for tool in curl wget getent dig nslookup nc python3 perl bash; do
    # BusyBox may run an applet with no file of that name.
    case $(command -v $tool) in /*) is_stock $tool || return ;; esac
  done
  if [ -n "$handed_before" ] && read_counters && [ "$handed" = "$handed_before" ] &&
    [ "$unfailed" -le "$unfailed_before" ] && [ "$refused" -gt "$refused_before" ]; then
    return
  fi
  has_no_sockets
}
