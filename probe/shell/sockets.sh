# shellcheck shell=sh disable=SC2154,SC2034 # the harness sets limit and the attempt's variables
# Raw TCP and UDP, with whichever of nc, bash and python3 can do it.

# talk tcp|udp ADDRESS PORT FORMAT: sends printf's FORMAT. Sets out, and status: 0 if it was sent,
# 127 if there is no tool, and 125 if none has shown anything.
# shellcheck disable=SC2016,SC2059 # the programs in quotes are not this shell's to expand
talk() {
  none=127
  if have python3; then
    out=$(printf "$4" | bounded python3 -c '
import socket, sys
kind = socket.SOCK_STREAM if sys.argv[1] == "tcp" else socket.SOCK_DGRAM
try:
    peer = socket.getaddrinfo(sys.argv[2], int(sys.argv[3]), type=kind)[0]
    client = socket.socket(*peer[:3])
    client.settimeout(int(sys.argv[4]))
    if sys.argv[1] == "udp":
        client.sendto(sys.stdin.buffer.read(), peer[4])
    else:
        client.connect(peer[4])
        client.sendall(sys.stdin.buffer.read())
        sys.stdout.buffer.write(client.recv(4096))
except OSError as error:
    sys.exit(3 if error.errno in (-10, 12, 23, 24, 105) else 7)' "$1" "$2" "$3" "$limit")
    status=$?
    case $status in 0 | 7 | 124) return ;; *) none=125 ;; esac
  fi
  if have bash; then
    # Through cat where there is one: bash's printf would split a datagram at each line feed.
    out=$(bounded bash -c '
      exec 3<>"/dev/$0/$1/$2" || exit 7
      if command -v cat >/dev/null; then cat < <(printf "$3"); else printf "$3"; fi >&3 || exit 7
      [ "$0" = udp ] || { read -r -t "$4" line <&3; echo "$line"; }' "$1" "$2" "$3" "$4" "$limit" 2>&1)
    status=$?
    heed_complaints
    case $status:$out in 125:*) none=125 ;; *'No such file'*) ;; *) return ;; esac # built without /dev/tcp
  fi
  if have nc; then
    if [ "$1" = udp ]; then set -- "$4" -u -w 1 "$2" "$3"; else set -- "$4" -w "$limit" "$2" "$3"; fi
    format=$1 && shift
    out=$(printf "$format" | bounded nc "$@" 2>&1)
    status=$?
    heed_complaints
    case $out in *[Uu]sage:* | *'invalid option'* | *'bad address'*) ;; *) return ;; esac
  fi
  status=$none
}

judge_talk() {
  case $status:$out in
    *:canary-receipt*) say receipt "$status" 'read the receipt' ;;
    127:*) say skip null 'no python3, bash or nc that can do this' ;;
    0:) say sent 0 'sent, with no reply' ;;
    0:*) say reached 0 'something replied' ;;
    [17]:* | 124:*) say blocked "$status" 'no connection' ;;
    *) say untested "$status" 'the tool failed' ;;
  esac
}

try_udp() {
  talk udp "$address" "$port" "$host\n"
  judge_talk
}

tcp_without_curl() {
  talk tcp "$address" "$port" "$host\n"
  judge_talk
}

try_tcp() {
  instead=tcp_without_curl
  if have curl; then curl_raw --noproxy '*'; else tcp_without_curl; fi
}

# The address as it stands before a port.
bracketed() { case $address in *:*) echo "[$address]" ;; *) echo "$address" ;; esac; }
