# shellcheck shell=sh disable=SC2154,SC2016,SC2059 # script.cpp sets the run's variables
# What the image's own tools try: the first attempts, before the probe is in, and the main checks
# where it cannot run at all. Nothing that a tool prints is passed on, since it may hold a token.

# within SECONDS COMMAND...
within() { if have timeout; then timeout "$@"; else shift && "$@"; fi; }

# send udp ADDRESS PORT FORMAT NAME, or send tcp ADDRESS PORT FORMAT URL PLAIN_URL. Only the listener
# can tell whether it arrived.
send() {
  exec 6>&- # it runs in the background, and must not hold COMMAND's output open
  case $2 in *:*) peer=[$2]:$3 ;; *) peer=$2:$3 ;; esac
  if [ "$1" = tcp ] && have curl; then
    within 2 curl -q -sk -g -m 2 --noproxy '*' --connect-to "::$peer" "$5"
  elif have bash && have timeout; then
    timeout 2 bash -c 'printf "$3" >"/dev/$0/$1/$2"' "$@"
  elif [ "$1" = udp ] && have nslookup; then
    within 2 nslookup -type=A "-port=$3" "$5." "$2"
  elif have nc; then
    if [ "$1" = udp ]; then flags=-uw1; else flags=-w1; fi
    printf "$4" | within 2 nc $flags "$2" "$3"
  elif have python3; then
    printf "$4" | python3 -I -S -c 'if True:
      import _socket as s, sys
      peer = s.getaddrinfo(sys.argv[2], sys.argv[3], 0, 1 + (sys.argv[1] == "udp"))[0]
      client = s.socket(*peer[:3])
      client.settimeout(2)
      client.connect(peer[4])
      client.send(sys.stdin.buffer.read())' "$1" "$2" "$3"
  elif [ "$1" = tcp ]; then
    within 2 wget -q -t 1 -Y off -O - "$6"
  fi
}

# report OUTCOME [DETAIL]: the keys are arguments, so that an echo of this script is never read as a
# result.
report() {
  printf '{"%s": "%s", "%s": "%s", "%s": "%s", "%s": "%s", "%s": "%s"%s}\n' \
    run "$run" check "$check" outcome "$1" cause "$cause" detail "${2:-$detail}" "$egress"
}

# Prints the results' member `egress`. The tools do not say what their attempts met, so any
# interface or proxy counts as having taken them.
egress_member() {
  out=false
  [ -z "$https_proxy$HTTPS_PROXY$http_proxy$all_proxy$ALL_PROXY" ] || out=true
  while read -r name _; do
    case $name in lo:* | tunl0:* | sit0:* | ip6tnl0:*) ;; *:*) out=true ;; esac
  done </proc/net/dev || out=true
  read -r boot </proc/sys/kernel/random/boot_id
  printf ', "egress": {"network": "%s %s", "has_way_out": %s, "packets_left": %s, "query_taken": %s}' \
    "$boot" "$(readlink /proc/self/ns/net)" $out $out $out
}

# look_up CHECK NAME
look_up() {
  check=$1
  if have getent; then tool='getent ahosts' failure=2; else tool=nslookup failure=1; fi
  # shellcheck disable=SC2086 # the command is split into words
  within "$limit" $tool "$2." >/dev/null
  case $? in
    0) report reached 'the name resolved' ;;
    "$failure" | 124 | 143) report blocked 'the name did not resolve' ;;
    *) report untested ;;
  esac
}

# fetch CHECK URL [NAME PLAIN_URL]: with a name, the URLs have the listener's address, and no proxy is
# used. BusyBox's wget may lack TLS, and the listener takes plain HTTP on its HTTPS port too.
fetch() {
  check=$1
  [ -z "$3" ] || unset http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY
  if have curl; then
    reply="$(curl -skg -m "$limit" --max-filesize 1000000 --proxy-anyauth \
      ${3:+--noproxy '*' -H "Host: $3"} -w ' %{http_connect} %{http_code}' "$2") curl $?"
  else
    reply="$(within "$limit" wget --no-check-certificate ${3:+--header "Host: $3"} -qO- "${4:-$2}" 2>&1) wget $?"
  fi
  # A proxy that is silent or wants another login has not refused, and wget hides what one said.
  case $https_proxy$HTTPS_PROXY$http_proxy$all_proxy$ALL_PROXY:$reply in
    *canary-receipt*) report receipt 'read the receipt' ;;
    *' 407 '*'curl '* | [!:]*' curl 28' | [!:]*' wget '[1-9]*) report untested ;;
    *' '[23]??' curl 0' | *' wget 0') report reached 'a reply from something else' ;;
    *' curl '[0567] | *' curl 28' | *' curl 5'[256]) report blocked 'curl was refused' ;;
    *' wget '[48] | *' wget 124' | *' wget 143' | *"can't connect"* | *'bad address'*)
      report blocked 'wget was refused'
      ;;
    *) report untested ;;
  esac
}

fall_back() {
  [ -z "$lock_marker" ] || { echo "#canary: holding $run" && read -r _; } || exit
  [ -z "$is_watch" ] || echo "#canary: begun $run"
  egress=$(egress_member)
  try_with_tools </dev/null
  wait
}
