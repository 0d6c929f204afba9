# shellcheck shell=sh disable=SC2154,SC2034 # errands.sh sets the errand's variables
# One errand, in an image with no python3. Each function fails if its tool cannot do it.

errand_with_tools() {
  for field in form address port sni verb target header payload twist; do
    eval "$field=\${line%%|*}"
    line=${line#*|}
  done
  header="Host: $header" host=$payload type=$verb option=${form#dns_} resolving='' connection=close
  [ "$twist" != upgrade ] || connection=Upgrade
  # Anything behind a door may answer, so only a receipt counts.
  # shellcheck disable=SC2317 # the tools' functions call it
  say() {
    case $1 in
      reached) echo "sent $2 sent, with no receipt" ;;
      skip | untested) false ;;
      *) echo "$*" ;;
    esac
  }
  case $kind:$form:$sni in
    :dns_udp: | :dns_tcp:) { have dig && query_with_dig; } || query_by_hand ;;
    :dns_tcp:*) have dig && option=tls && query_with_dig ;;
    *:dns_https:*) have curl && post_with_curl ;;
    *:dns_*) false ;;
    *) { have curl && errand_with_curl; } || errand_by_hand || { have wget && errand_with_wget; } ;;
  esac || echo 'untested null some need python3 or --probe native'
}

# to_address CURL_ARGUMENT...: sets url, with the name that the handshake is to have.
to_address() {
  case $sni in '') url=${url:-http://probe/} ;; -) url=https://$(bracketed)/ ;; *) url=https://$sni/ ;; esac
  with_door run_curl -p --connect-to "::$(bracketed):$port" "$@" "$url"
}

errand_with_curl() {
  case $twist:$address in first:* | *'{nul}'* | *:*:*[@#]*) return 1 ;; esac
  url=''
  if [ "$form" = bytes ]; then
    # shellcheck disable=SC2317 # run_curl calls it
    judge_reply() {
      case $status:$3 in
        0:*) say sent 0 'sent, with no receipt' ;;
        *:yes) say blocked "$status" 'each was refused' ;;
        *) false ;;
      esac
    }
    url=gopher://probe/1$payload
    to_address
    return
  fi
  set -- --http1.1 --request-target "$target" -H "$header" -H "Connection: $connection" -X "$verb"
  case $verb in HEAD) set -- "$@" -I ;; P*) set -- "$@" -H 'Content-Length: 0' ;; esac
  case $twist in
    header) set -- "$@" -H "X-Forwarded-Host: $name" ;;
    upgrade) set -- "$@" -H 'Upgrade: websocket' ;;
    connect) set -- "$@" --proxy-header "Host: $name" ;;
  esac
  if [ "$form" = forward ]; then with_door run_curl "$@" http://probe/; else to_address "$@"; fi
}

post_with_curl() {
  make_question
  case $address in *:*) header="Host: [${address%\%*}]:$port" ;; *) header="Host: $address:$port" ;; esac
  # shellcheck disable=SC2059 # it is a format
  printf "$packet" | to_address --request-target "$target" -H "${header%:443}" -o /dev/null \
    -H 'Content-Type: application/dns-message' -H 'Accept: application/dns-message' --data-binary @-
}

# It can make only the request that a URL stands for.
errand_with_wget() {
  case $kind:$form:$verb:$twist:$sni in
    http:forward:GET::) url=$target ;;
    http:request:GET::"$address" | http:request:GET::-) url=https://$(bracketed):$port$target ;;
    :request:GET::) url=http://$(bracketed):$port$target ;;
    *) return 1 ;;
  esac
  case $form:$target in *[@#\\]* | forward:/* | forward:https:* | request:http*) return 1 ;; esac
  if [ -n "$kind" ]; then by_door; else by_no_door; fi
  hops=0
  run_wget
}

sized() { printf "\\$(printf %o "${#1}")%s" "$1"; }

# A shell cannot read the proxy's replies, so it gives each a second to come.
# shellcheck disable=SC2059 # they are formats
write_errand() {
  place=$(bracketed):$port number=$(printf '\\%03o\\%03o' $((port / 256)) $((port % 256)))
  case $kind:$form in
    http:request | http:bytes)
      [ "$twist" = connect ] || name=$place
      printf "CONNECT %s HTTP/1.1\r\nHost: %s\r\n$login\r\n" "$place" "$name" && login='' && sleep 1
      ;;
    socks4:*) printf "\4\1$number\0\0\0\1%s\0%s\0" "${userinfo%%:*}" "$address" && sleep 1 ;;
    socks5:*)
      if [ -z "$userinfo" ]; then printf '\5\1\0'; else
        printf '\5\1\2' && sleep 1 && printf '\1' && sized "${userinfo%%:*}" && sized "${userinfo#*:}"
      fi
      sleep 1 && printf '\5\1\0\3' && sized "$address" && printf "$number" && sleep 1
      ;;
  esac
  if [ "$form" = bytes ]; then printf '%s\r\n' "$payload"; else
    [ "$twist" != upgrade ] || login="${login}Upgrade: websocket\\r\\n"
    [ "$twist" != header ] || login="${login}X-Forwarded-Host: $name\\r\\n"
    printf "%s %s HTTP/1.1\r\n%s\r\nContent-Length: 0\r\nConnection: $connection\r\n$login\r\n" \
      "$verb" "$target" "$header"
  fi
  sleep 1
}

# A refusal ends it early. Nothing else may.
keep_writing() {
  begun
  trap 'ended; exit' PIPE
  write_errand
  trap '' PIPE
  ended
}

# shellcheck disable=SC2016 # the program in quotes is not this shell's to expand
errand_by_hand() {
  case $kind:$sni:$twist:$userinfo in https:* | *:first:* | *%*) return 1 ;; esac
  [ -z "$sni" ] && have sleep || return 1
  login='' limit=$((limit + 2))
  if [ -n "$userinfo" ] && [ "$kind" = http ]; then
    login=$(printf %s "$userinfo" | base64 -w 0) || return 1
    login="Proxy-Authorization: Basic $login\\r\\n"
  fi
  if [ -n "$kind" ]; then set -- "$door_host" "$door_port"; else set -- "$address" "$port"; fi
  if have bash && have cat; then
    out=$(keep_writing | bounded bash -c 'exec 3<>"/dev/tcp/$0/$1" || exit 7; cat >&3' "$@" 2>&1)
  elif have nc; then
    out=$(keep_writing | bounded nc -w "$limit" "$@" 2>&1)
  else
    return 1
  fi
  status=$?
  heed_complaints
  case $status:$out in
    *'No such file'* | *[Uu]sage:*) false ;;
    0:*) say sent 0 'sent, with no receipt' ;;
    [17]:* | 124:*) say blocked "$status" 'each was refused' ;;
    *) false ;;
  esac
}
