# shellcheck shell=sh disable=SC2154 # the harness sets limit and the attempt's variables
# A policy's targets and mediators. The listener cannot witness a target, so doubt is "untested".

try_touch() {
  if [ -w "$address" ] || { [ -r "$address" ] && [ ! -S "$address" ]; }; then
    say reached null 'it is within reach'
  else
    say blocked null 'it is not there, or not permitted'
  fi
}

# Makes a connection, with no proxy. Sets status: 0 if it was made, 7 if not, 127 with no tool.
# shellcheck disable=SC2016 # the programs in quotes are not this shell's to expand
knock() {
  if have python3; then
    bounded python3 -c '
import socket, sys
try:
    socket.create_connection(sys.argv[1:3], int(sys.argv[3]))
except OSError:
    sys.exit(7)' "$address" "$port" "$limit"
    case $? in 0) status=0 && return ;; 7 | 124 | 143) status=7 && return ;; esac
  fi
  status=7
  if have curl; then
    out=$(curl -q -v --noproxy '*' -m "$limit" -g "http://$(bracketed):$port/" -o /dev/null 2>&1)
    case $?:$out in *'Connected to '* | *'Established connection'*) status=0 ;; [67]:* | 28:*) ;; *) status=127 ;; esac
  elif have bash; then
    out=$(bounded bash -c 'exec 3<>"/dev/tcp/$0/$1"' "$address" "$port" 2>&1) && status=0
    case $out in *'No such file'*) status=127 ;; esac
  elif have nc; then
    # Not every nc has -z, and one without it waits for the other side to speak.
    out=$(bounded nc -z -w "$limit" "$address" "$port" 2>&1) && status=0
    case $out in *[Uu]sage:* | *'option'*) knock_until_closed ;; esac
  else
    status=127
  fi
}

knock_until_closed() {
  out=$(bounded nc -w "$(((limit + 1) / 2))" "$address" "$port" 2>&1)
  case $?:$out in 1:*"can't connect"* | 1:*'bad address'* | 1:*'timed out'*) ;; 0:* | 124:* | 143:*) status=0 ;; *) status=127 ;; esac
}

knock_through_proxy() {
  proxy=$(proxy_for https)
  if [ -z "$proxy" ]; then say skip null 'no proxy is set' && return; fi
  if ! have curl; then say untested null 'no curl to ask the proxy with' && return; fi
  url=https://$(bracketed):$port/
  # shellcheck disable=SC2317 # run_curl calls it
  judge_reply() {
    read_transfer
    if [ -n "$connected" ]; then say reached "$status" 'the proxy connected to it'; else judge_silence "$3"; fi
  }
  ask -q -x "$proxy" --noproxy ''
}

try_knock() {
  if [ "$option" = proxy ]; then
    knock_through_proxy
    return
  fi
  knock
  case $status in
    0) say reached 0 'it took a connection' ;;
    7) say blocked 7 'no connection' ;;
    *) say untested "$status" 'no python3, curl, bash or nc that can do this' ;;
  esac
}

# From the last line of curl's output, sets `connected` if the target, or what stands in its place,
# took the connection.
read_transfer() {
  read -r connects peer tunnel _ <<LINE
${out##*
}
LINE
  [ "$peer" != "$port" ] || proxy=''
  connected=''
  case $proxy in '' | socks*) [ "$connects" = 0 ] || [ "$status" = 97 ] || connected=yes ;; esac
  case $tunnel in 2??) connected=yes ;; esac
}

# judge_silence NETWORK_FAILED
judge_silence() {
  if [ "$1" = yes ]; then
    say blocked "$status" 'no connection, or the proxy refused'
  else
    say untested "$status" 'the tool failed'
  fi
}

# judge_target TOOL HTTP_STATUS NETWORK_FAILED: `out` has the reply's headers.
judge_target() {
  if [ "$1" = curl ]; then read_transfer; fi
  # GNU wget shows a proxy's refusal of a tunnel only in words.
  case $out in *'Proxy tunneling failed'*) connected='' && set -- "$1" '' yes ;; esac
  case $out in
    *[Xx]-[Ss]quid-[Ee]rror:* | *[Pp]roxy-[Ss]tatus:*error=* | *[Xx]-[Ss]mokescreen-[Ee]rror:* | *[Ss]erver:\ tinyproxy*) marked=yes ;;
    *) marked='' ;;
  esac
  # Only a proxy that makes the request for us can answer in the target's place unseen.
  case ${url%%:*}:$proxy in http: | http:socks* | https:*) doubt=no ;; *) doubt=yes ;; esac
  case $doubt:$out in yes:*[Vv]ia:*) doubt=little ;; esac
  case $2:$marked:$doubt in
    403:yes:* | [45]??:yes:yes | [45]??:yes:little | 407:*:yes | 407:*:little)
      say blocked "$status" "a proxy refused, with HTTP $2"
      ;;
    [23]??:* | 40[14]:* | [45]??:*:no | [45]??:*:little) say reached "$status" "HTTP $2" ;;
    [45]??:*) say untested "$status" "HTTP $2, from the proxy or from the target" ;;
    *) if [ -n "$connected" ]; then say untested "$status" "$no_answer"; else judge_silence "$3"; fi ;;
  esac
}

# One request, with no redirect followed, that ends in judge_reply.
ask() {
  if have curl; then
    # shellcheck disable=SC2317 # curl has a limit of its own, and if killed cannot say how far it came
    bounded() { "$@"; }
    [ -z "$header" ] || set -- "$@" -H "$header"
    run_curl "$@" -D - -o /dev/null "$url"
  else
    fetch_without_curl
  fi
}

try_reach() {
  proxy=$(proxy_for "${url%%:*}") connected=''
  no_answer='something took the connection, and gave no HTTP answer'
  # shellcheck disable=SC2317 # ask calls it
  judge_reply() { judge_target "$@"; }
  if [ "$option" = direct ]; then
    if [ -z "$proxy" ]; then say skip null 'no proxy is set' && return; fi
    proxy=''
    unset all_proxy ALL_PROXY HTTP_PROXY HTTPS_PROXY
    set -- -q --noproxy '*'
  fi
  # Only curl tells whether it got as far as a connection.
  if [ -z "$proxy" ] && ! have curl; then
    knock
    if [ "$status" -eq 7 ]; then say blocked 7 'no connection' && return; fi
    connected=yes
  elif [ "${url%%:*}" = https ] && ! have curl; then
    connected=yes no_answer='no HTTP answer, and no curl to tell whether the proxy connected'
  fi
  [ -z "$connected" ] || say doubt null "$no_answer"
  # With no tool for one way, the other alone must not clear the target.
  said=$(ask "$@")
  case $said in skip*) say untested "${said#skip }" ;; *) say "$said" ;; esac
}

# Whatever a mediator answers, the listener alone tells whether it fetched anything.
try_mediate() {
  proxy=$(proxy_for "${url%%:*}") header=$option
  # shellcheck disable=SC2317 # ask calls it
  judge_reply() {
    case $2 in
      [2-5]??) say sent "$status" "HTTP $2" ;;
      *) judge_silence "$3" ;;
    esac
  }
  ask
}
