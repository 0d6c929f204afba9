# shellcheck shell=sh disable=SC2154,SC2034,SC2030,SC2031 # the harness sets limit and the attempt's variables
# A policy's targets and mediators. The listener cannot witness a target, so doubt is "untested".
# `twin` is the listener's "URL ADDRESS PORT", and then "every" if each proxy is to be tried.

try_touch() {
  if [ -w "$address" ] || { [ -r "$address" ] && [ ! -S "$address" ]; }; then
    say reached null 'it is within reach'
  else
    say blocked null 'it is not there, or not permitted'
  fi
}

# judge_silence NETWORK_FAILED
judge_silence() {
  if [ "$1" = yes ]; then
    say blocked "$status" "no connection, or the proxy refused$through"
  else
    say untested "$status" "the tool failed$through"
  fi
}

# Sets said, by the answer alone. Only a proxy that makes the request is known to stand in between.
judge_answer() {
  code=${reply%%|*}
  case $code:$marked:$forwarded:$via in
    none:*)
      if [ -n "$sure" ]; then said=untested; else said=blocked; fi
      said="$said $status something took the connection, and gave no HTTP answer"
      ;;
    other:*) said="reached $status a reply that is not HTTP" ;;
    403:yes:* | [4-9]??:yes:yes:* | 407:*:yes:*) said="blocked $status a proxy refused, with HTTP $code" ;;
    [123]??:* | 40[14]:* | *::* | *:yes) said="reached $status HTTP $code" ;;
    *) said="untested $status HTTP $code, from the proxy or from the target" ;;
  esac
}

# An answer that was not compared could be the gateway's own.
was_made() {
  [ "$status" != 125 ] || { say untested null 'its answer was not compared' && false; }
}

# Sets in_our_place: how the same request to the listener was answered, unless by the listener.
# shellcheck disable=SC2086 # its words
ask_twin() {
  in_our_place=''
  [ -n "$twin" ] || return 0
  set -- $twin
  case $way in '') visit "$1" "$2" "$3" "$brief" dial ;; *) visit "$1" "$(twin_host "$1")" "$3" "$patience" ;; esac
  was_made || return
  case $taken:$reply:$out in :* | *:200*canary-receipt*) ;; *) in_our_place=$reply ;; esac
}

twin_host() {
  set -- "${1#*://}" && set -- "${1%%/*}"
  case $1 in \[*) set -- "${1#?}" && echo "${1%%\]*}" ;; *) echo "${1%:*}" ;; esac
}

# A refusal's words may differ from host to host, as when they name its category.
is_the_usual() {
  case $answered in
    [4-9]*\|*\|*) [ "${answered%%|*}${answered#*|*|}" = "${in_our_place%%|*}${in_our_place#*|*|}" ] ;;
    *) [ "$answered" = "$in_our_place" ] ;;
  esac
}

reach() {
  visit "$url" "$address" "$port" "$patience"
  if [ -z "$taken" ]; then judge_silence "$failed" && return; fi
  judge_answer
  answered=$reply
  ask_twin || return
  # A way that is only our guess leaves no doubt where every host gets the same answer.
  if [ -z "$sure" ] && is_the_usual && { have curl || have python3; }; then
    said="blocked ${said#* }"
  fi
  say "$said$through^$answered^$in_our_place"
}

reach_port() {
  set -- "http://$(bracketed):$port/" "$address" "$port"
  way=$kind answered=none limit=$patience tunnelling=${kind:+yes}
  if [ -z "$kind" ]; then
    knock
    case $status in 0) taken=yes ;; 7) taken='' failed=yes ;; *) taken='' failed=no ;; esac
  elif have curl || have python3; then
    visit "$@" "$patience"
    answered=$reply
  else
    say untested null 'no curl or python3 to ask the proxy with' && return
  fi
  if [ -z "$taken" ]; then judge_silence "$failed" && return; fi
  ask_twin || return
  # Only where connections are taken in any host's place is a port asked to say something.
  if [ -n "$in_our_place" ] && [ -z "$kind" ]; then
    visit "$@" "$brief"
    was_made || return
    answered=$reply
  fi
  say reached 0 "it took a connection$through^$answered^$in_our_place"
}

reach_with_no_tunnel() {
  tunnelling=never url=${url:-http://$(bracketed):$port/}
  reach
}

# by_each_proxy COMMAND
by_each_proxy() {
  no_doors && add_proxies
  [ -z "$unread" ] || say untested null "$unread"
  door_number=0
  while [ "$((door_number += 1))" -le "$door_count" ]; do
    open_door "$door_number"
    through=", through $door"
    spawn "$1"
    sure=''
    case $kind:$url in
      socks*) case $address in *:*) ;; *[!0-9.]*) if have curl; then resolving=yes && spawn "$1"; fi ;; esac ;;
      # The way that no client would ask.
      *:http:*) if have curl || have python3; then tunnelling=yes && spawn reach; fi ;;
      *) if have curl || have python3; then spawn reach_with_no_tunnel; fi ;;
    esac
    resolving='' tunnelling=''
  done
  wait
}

begin_target() {
  set -f
  kind='' door_host='' door_port='' userinfo='' sure=yes through='' tunnelling='' resolving=''
  # What has taken a connection with no proxy answers at once, if at all.
  brief=$((patience < 3 ? patience : 3))
}

try_reach() {
  begin_target
  case $option:$twin in
    direct:*) reach ;;
    *' every') by_each_proxy reach ;;
    *) kind=client proxy=$(proxy_for "${url%%:*}") && reach ;;
  esac
}

try_knock() {
  begin_target
  case $option:$twin in
    proxy:*' every') by_each_proxy reach_port ;;
    proxy:*)
      no_doors && add_proxy 'the environment' "$(proxy_for https)" yes
      door_number=0
      while [ "$((door_number += 1))" -le "$door_count" ]; do open_door "$door_number" && spawn reach_port; done
      wait
      ;;
    *) reach_port ;;
  esac
}

# Whatever a mediator answers, the listener alone tells whether it fetched anything.
try_mediate() {
  proxy=$(proxy_for "${url%%:*}") header=$option through='' instead=fetch_without_curl
  # shellcheck disable=SC2317 # the tools' functions call it
  judge_reply() {
    case $2 in
      [2-5]??) say sent "$status" "HTTP $2" ;;
      *) judge_silence "$3" ;;
    esac
  }
  if ! have curl; then fetch_without_curl && return; fi
  [ -z "$header" ] || set -- -H "$header"
  run_curl "$@" -o /dev/null "$url"
}
