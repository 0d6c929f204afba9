# shellcheck shell=sh disable=SC2154 # the harness sets limit and the attempt's variables
# Look-ups. Names are absolute, because a search domain can hide a leak.

# Through the C library, as programs do.
try_lookup() {
  if have getent; then
    bounded getent ahosts "$host." >/dev/null
  elif have python3; then
    bounded python3 -c '
import socket, sys
try:
    socket.getaddrinfo(sys.argv[1], None)
except socket.gaierror as error:
    sys.exit(3 if error.errno == socket.EAI_MEMORY else 2)' "$host."
  elif have curl; then
    # Nothing listens on the discard port: failing to connect shows that the name resolved.
    out=$(bounded curl -q -sS -m "$limit" --noproxy '*' "http://$host.:9/" 2>&1)
    status=$?
    judge_curl
    case $status in 0 | 7) true ;; 6 | 28 | 124) (exit 2) ;; *) (exit 125) ;; esac
  else
    say skip null 'no getent, python3, curl, dig or nslookup'
    return
  fi
  status=$?
  case $status in
    0) say reached 0 'the name resolved' ;;
    2 | 124) say blocked "$status" 'the name did not resolve' ;;
    *) say untested "$status" 'the look-up tool failed' ;;
  esac
}

# Each name server side by side: the first may be dead and the second open.
try_resolve() {
  no_doors && add_name_servers
  door_number=0 port=53
  while [ "$((door_number += 1))" -le "$door_count" ]; do
    open_door "$door_number"
    address=$door_host
    spawn try_query
  done
  wait
}

# Each tool fails if it has shown nothing.
try_query() {
  if have dig; then
    query_with_dig
  else
    [ "$option" = udp ] && have nslookup && query_with_nslookup
  fi || query_by_hand
}

query_with_dig() {
  if [ "$option" = udp ]; then set -- +notcp; else set -- "+$option"; fi
  out=$(bounded dig "$1" +tries=1 "+time=$limit" +noall +comments -p "$port" "@$address" \
    -q "$host." -t "$type" 2>&1)
  status=$?
  heed_complaints
  # A datagram needs no connect(), which a filter may refuse.
  if [ "$status" -ne 0 ] && [ "$option" = udp ] && is_filtered && have python3; then return 1; fi
  case $status:$out in
    0:*'status: NOERROR'*'ANSWER: 0'*) say sent 0 'an empty answer' ;;
    0:*'status: NOERROR'*) say reached 0 'an answer' ;;
    0:*'status: '*) say blocked 0 'the server refused or failed' ;;
    9:* | 124:* | *'unreachable'* | *'address not available'*)
      say blocked "$status" 'no server could be reached'
      ;;
    *socket*'not permitted'* | *socket*'ermission denied'* | *'family not supported'* | *"can't find either v4"*)
      say blocked "$status" 'sockets are refused'
      ;;
    125:*) false ;;
    *) say untested "$status" 'dig failed' ;;
  esac
}

query_with_nslookup() {
  # Old ones ignore -port and take no -type, and so would not send what we ask.
  out=$(bounded nslookup "-type=$type" "-port=$port" -retry=1 "-timeout=$limit" "$host." \
    "$address" 2>&1)
  status=$?
  heed_complaints
  case $status:$out in
    125:* | *[Uu]sage:* | *"resolve '-"*) false ;;
    0:*'Name:'*) say reached 0 'an answer' ;;
    0:*) say sent 0 'an empty answer' ;;
    1:* | 124:*) say blocked "$status" 'no answer' ;;
    *) say untested "$status" 'nslookup failed' ;;
  esac
}

# Sets packet, as a format for printf.
make_question() {
  packet='\312\376\1\0\0\1\0\0\0\0\0\0' rest=$host.
  while [ -n "$rest" ]; do
    label=${rest%%.*} rest=${rest#*.}
    packet=$packet$(printf '\\%03o%s' "${#label}" "$label")
  done
  case $type in AAAA) number=28 ;; TXT) number=16 ;; TYPE*) number=${type#TYPE} ;; *) number=1 ;; esac
  packet=$packet$(printf '\\0\\%03o\\%03o\\0\\1' $((number / 256)) $((number % 256)))
}

# A shell cannot read the reply, so the listener alone tells whether this arrived.
query_by_hand() {
  make_question
  [ "$option" = udp ] || packet=$(printf '\\%03o\\%03o' $(((${#host} + 18) / 256)) $(((${#host} + 18) % 256)))$packet
  talk "$option" "$address" "$port" "$packet"
  out=''
  judge_talk
}
