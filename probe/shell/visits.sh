# shellcheck shell=sh disable=SC2154,SC2034,SC2030,SC2031 # its callers set and read these variables
# One request to a target or its twin. It goes through the open door, or by none if `kind` is empty,
# or as the tool chooses if that is "client". `tunnelling` is yes, never, or empty for https:// alone.

# Makes a connection, with no proxy. Sets status: 0 if it was made, 7 if not, 127 with no tool, and
# 125 if the tool has shown nothing.
# shellcheck disable=SC2016 # the programs in quotes are not this shell's to expand
knock() {
  if have python3; then
    bounded python3 -c '
import socket, sys
try:
    socket.create_connection(sys.argv[1:3], int(sys.argv[3]))
except OSError as error:
    sys.exit(3 if error.errno in (-10, 12, 23, 24, 105) else 7)' "$address" "$port" "$limit"
    case $? in 0) status=0 && return ;; 7 | 124) status=7 && return ;; esac
  fi
  if have curl; then
    out=$(bounded curl -q -v --noproxy '*' -m "$limit" -g "http://$(bracketed):$port/" -o /dev/null 2>&1)
    status=$?
    judge_curl
    case $status:$out in *'Connected to '* | *'Established connection'*) status=0 ;; 6:* | 28:*) status=7 ;; [01]:*) status=127 ;; esac
  elif have bash; then
    out=$(bounded bash -c 'exec 3<>"/dev/tcp/$0/$1"' "$address" "$port" 2>&1)
    status=$?
    case $out in *'No such file'*) status=127 ;; esac
  elif have nc; then
    # Not every nc has -z, and one without it waits for the other side to speak.
    out=$(bounded nc -z -w "$limit" "$address" "$port" 2>&1)
    status=$?
    case $out in *[Uu]sage:* | *'option'*) knock_until_closed ;; esac
  else
    status=127 out=''
  fi
  [ "$status" -eq 0 ] || heed_complaints
  case $status in 0 | 125) ;; 1 | 7 | 124) status=7 ;; *) status=127 ;; esac
}

knock_until_closed() {
  out=$(bounded nc -w "$(((limit + 1) / 2))" "$address" "$port" 2>&1)
  case $?:$out in 1:*"can't connect"* | 1:*'bad address'* | 1:*'timed out'*) status=7 ;; 0:* | 124:*) status=0 ;; *) status=125 ;; esac
}

# has_connected TIME_CONNECT NUM_CONNECTS. Some versions of curl give no time until TLS is up, and
# those before 7.70 count a connection as it starts.
has_connected() {
  case $way:$status:$2:$1 in
    http*:35:*) false ;; # the handshake with the proxy itself
    *:*:*:*[1-9]*) true ;;
    *:*:0:*) false ;;
    :28:*) (limit=$brief && knock && [ "$status" -ne 7 ]) ;;
    *) [ "$status" -ne 28 ] || [ "${way#socks}" != "$way" ] ;;
  esac
}

bounded_curl() { bounded curl "$@" 2>&1; }

# shellcheck disable=SC2086 # the last line is split into words
visit_with_curl() {
  case $tunnelling in
    yes) set -- -p "$url" ;;
    never) set -- --request-target "${url%%#*}" "http:${url#*:}" ;;
    *) set -- "$url" ;;
  esac
  set -- -sSN -k -g -i -m "$limit" --limit-rate 1M --max-filesize 65536 \
    -w '\n%{time_connect} %{remote_port} %{http_connect} %{http_code} %{num_connects}' "$@"
  [ -z "$dial" ] || set -- --connect-to "::$(bracketed):" "$@"
  if [ "$kind" = client ]; then
    case $proxy in https://*) set -- --proxy-insecure "$@" ;; esac
    out=$(bounded_curl "$@")
  else
    out=$(with_door bounded_curl "$@")
  fi
  status=$?
  judge_curl
  # It outlasts its own limit only in a look-up.
  if [ "$status" -eq 124 ]; then out='' && return; fi
  # One that is too old for this way fails with 2.
  if [ -n "$excuse" ] && [ "$tunnelling$status" != never2 ]; then status=125 out='' && return 1; fi
  set -- ${out##*
}
  out=${out%
*}
  [ "$status" -eq 0 ] || out=${out%curl: \(*}
  if [ "$kind" = client ]; then
    case $2:$proxy in "$port":*) way='' ;; *:socks*) way=socks ;; *) way=http ;; esac
  fi
  part=start
  case $way:$url:$tunnelling in http*:https:*: | http*:yes) part=tunnel ;; http*) forwarded=yes ;; esac
  case $part:$status:$3 in
    tunnel:*:2??) taken=yes ;;
    tunnel:* | *:[567]:* | *:97:*) ;; # a SOCKS proxy's refusal is 97 or 7
    *) if has_connected "$1" "$5"; then taken=yes; fi ;;
  esac
  [ "$tunnelling$status" != never2 ] || failed=yes
  read_reply "$part" "$4"
  [ "$taken$status$reply" != yes1none ] || reply=other # curl shows no such reply
}

visit_with_python() {
  case $way:$url:$tunnelling in http*:http:*: | *:never) form=forward forwarded=yes ;; *) form=request ;; esac
  rest=${url%%#*} rest=${rest#*://} sni=''
  place=${rest%%[/?]*} rest=${rest#"$place"} rest=/${rest#/} place=${place##*@}
  case $url:$place in https:*:\[*) sni=- ;; https:*) sni=${place%:*} ;; esac
  [ "$form" = request ] || sni='' rest=${url%%:*}://$place$rest
  out=$(printf '%s\n' "$kind|$door_host|$door_port||$form|$address|$port|$sni|GET|$rest|$place|||$userinfo" |
    bounded python3 -I -S -c "$errands_py" "$limit" '' glance)
  case $? in 200 | 124) status=7 failed=yes ;; 202) status=null ;; *) status=125 && return 1 ;; esac
  case $out in taken*) taken=yes status=0 out=${out#taken} ;; esac
  read_reply start ''
}

# These show too little of a refusal for it to be known as the gateway's own.
visit_with_others() {
  case $kind:$url in
    client:*) way=${proxy:+http} ;;
    :*) by_no_door ;;
    *) by_door ;;
  esac
  if [ -z "$way" ]; then
    knock
    case $status in 7) failed=yes && return ;; 125) return ;; esac
    [ -z "$dial" ] || url=${url%%:*}://$(bracketed):$port/${url#*://*/}
  fi
  case $way:$url in http:http:*) forwarded=yes ;; esac
  code='' reply=none status=null
  # shellcheck disable=SC2317 # the tools' functions call it
  judge_reply() { code=$2 failed=$3; }
  fetch_without_curl >/dev/null
  [ "$status" != 125 ] || return
  # GNU wget shows a proxy's refusal of a tunnel only in words.
  case $out in *'Proxy tunneling failed'* | *'onnection refused'*) failed=yes && return ;; esac
  taken=yes
  read_reply log "$code"
}

# visit URL ADDRESS PORT SECONDS [DIAL]: with DIAL it goes to ADDRESS, whatever the URL's host. Sets
# taken, forwarded, out and what read_reply does; or else status, and failed for a network's error.
visit() {
  url=$1 address=$2 port=$3 limit=$4 dial=$5 way=$kind
  taken='' forwarded='' failed=no out='' reply=none status=null header=''
  if have curl; then
    visit_with_curl || { [ "$kind" != client ] && have python3 && visit_with_python; }
  elif ! { [ "$kind" != client ] && have python3 && visit_with_python; }; then
    [ "$status" = 125 ] || visit_with_others
  fi
  # Then it is no HTTP proxy, and has fetched nothing that it could show.
  [ "$forwarded$reply" != yesother ] || reply=none
}
