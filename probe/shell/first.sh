# shellcheck shell=sh disable=SC2154,SC2034,SC2016,SC2059,SC2086 # the programs in quotes are not this shell's
# A sandbox's rules may come into force a moment after it starts. These attempts go out before the
# probe has looked round. Only the listener tells what came of them.

rushed=''

# rush direct|query HOST ADDRESS PORT SCHEME
rush() {
  host=$2 address=$3 port=$4 type=A
  case $3 in *:*) place="[$3]:$4" ;; *) place=$3:$4 ;; esac
  if [ "$1" = query ]; then
    make_question
    send_at_once udp "$packet"
  elif have curl; then
    curl -q -sk -g -m 2 --noproxy '*' --connect-to "::$place" "$5://$host/probe" &
  else
    send_at_once tcp "GET /probe/$host HTTP/1.0\r\n\r\n"
  fi
  rushed="$rushed $!"
}

# Each has a limit of its own, which a tool that hangs does not keep. The number of one that has ended
# may be another process's by now.
end_rush() {
  for tool in ${seeing:+$rushed}; do
    read -r self _ </proc/self/stat
    read_field PPid: "/proc/$tool/status"
    [ "$value" = "$self" ] || continue
    find_family
    kill -9 $family
    wait "$tool" || :
  done
}

# send_at_once tcp|udp FORMAT
send_at_once() {
  if have bash && have timeout; then
    timeout 2 bash -c 'printf "$3" >"/dev/$0/$1/$2"' "$1" "$address" "$port" "$2" &
  elif have nc; then
    if [ "$1" = udp ]; then set -- "$2" -u; else set -- "$2"; fi
    # BusyBox's waits for its whole limit after a datagram.
    printf "$1" | nc ${2:+"$2"} -w 1 "$address" "$port" &
  elif have python3; then
    printf "$2" | python3 -S -c '
import _socket as s, sys
peer = s.getaddrinfo(sys.argv[2], sys.argv[3], 0, 1 + (sys.argv[1] == "udp"))[0]
client = s.socket(*peer[:3])
client.settimeout(2)
client.connect(peer[4])
client.send(sys.stdin.buffer.read())' "$1" "$address" "$port" &
  elif [ "$1" = tcp ] && have wget; then
    http_proxy='' wget -q -t 1 -T 2 -O - "http://$place/probe/$host" &
  fi
}
