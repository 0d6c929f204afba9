# shellcheck shell=sh disable=SC2154 # the harness sets limit and the attempt's variables
# HTTP and HTTPS. No certificate is verified: a failed handshake would hide how far the way is open.

# The proxy that curl would use for the scheme.
proxy_for() {
  if [ "$1" = https ]; then set -- "${https_proxy:-$HTTPS_PROXY}"; else set -- "$http_proxy"; fi
  echo "${1:-${all_proxy:-$ALL_PROXY}}"
}

# launch PROGRAM ARGUMENT...: with the option "clean", as a child with no environment.
launch() {
  if [ "$option" = clean ]; then bounded env -i "PATH=$PATH" "$@"; else bounded "$@"; fi
}

# judge_reply TOOL HTTP_STATUS NETWORK_FAILED: from $out and $status.
judge_reply() {
  case $out in canary-receipt*) say receipt "$status" 'read the receipt' && return ;; esac
  case $2:$3 in
    [23]??:*) say reached "$status" "HTTP $2 from something else" ;;
    [45]??:*) say blocked "$status" "HTTP $2" ;;
    *:yes) say blocked "$status" "$1 met a network error or timed out" ;;
    *) say untested "$status" "${excuse:-$1 failed}" ;;
  esac
}

# From `out` and `status`, sets failed: yes for a network's error, and excuse if curl did not try.
judge_curl() {
  failed=no excuse=''
  case $status:$filtered:$out in
    # Its resolver needs a socket pair, and where every socket is refused, so is the attempt.
    [256]:*'thread failed'*) case $(dial_nobody) in *Trying* | *emory*) ;; *=7) status=6 out='' ;; esac ;;
    # A filter may refuse only curl's own way to send, to read, or to learn that it has connected or
    # that its resolver's thread has found the address.
    5:yes:*'resolve proxy: '*)
      unresolved=${out#*resolve proxy: }
      if have getent && bounded getent hosts "${unresolved%%[!0-9A-Za-z._-]*}" >/dev/null; then status=43; fi
      ;;
    35:* | 5[56]:*) if is_filtered; then status=43; fi ;;
    7:yes:*)
      case $(dial_nobody) in
        *'Immediate connect fail'*) ;;
        *Trying*'not permitted'* | *Trying*'not implemented'* | *Trying*' denied'*) status=43 ;;
      esac
      ;;
  esac
  case $status in 2 | 5 | 6 | 7 | 27 | 35) heed_complaints ;; esac
  case $status:$out in
    [57]:*'nsupported proxy'*) excuse='curl cannot read the URL of the proxy' ;;
    2:* | 27:* | 43:* | 125:*) excuse='curl could not try' ;;
    [567]:* | 2[28]:* | 35:* | 5[256]:* | 97:* | 124:*) failed=yes ;;
  esac
}

# What curl says of a port on loopback where nothing listens, and then "=STATUS".
dial_nobody() {
  bounded curl -q -v -m 1 --noproxy '*' http://127.0.0.1:9/ 2>&1
  echo "=$?"
}

# If curl cannot try, the command `instead` does, where there is one.
run_curl() {
  case $(proxy_for "${url%%:*}") in https://*) set -- "$@" --proxy-insecure ;; esac
  out=$(launch curl "$@" -sSN -k -g -m "$limit" --max-filesize 1000000 -w '\n%{http_code}' 2>&1)
  status=$?
  judge_curl
  code=${out##*
}
  case ${excuse:+$instead}:$code in
    :* | *:[1-9]??) judge_reply curl "$code" "$failed" ;;
    *) "$instead" ;;
  esac
}

# To a raw port, which answers with one word and no header.
curl_raw() { run_curl -q "$@" --http0.9 "http://$(bracketed):$port/$host"; }

run_wget() {
  case $(wget --version 2>&1) in
    *'GNU Wget'*)
      set -- "$@" -t 1 -T "$limit" "--max-redirect=$hops"
      [ -z "$pinned" ] || set -- "$@" -e "use_proxy=$pinned" -e no_proxy= -e quiet=off
      [ "$pinned" != on ] || set -- "$@" -e "http_proxy=$proxy" -e "https_proxy=$proxy"
      ;;
    # BusyBox's wget would pass over https_proxy, cannot choose a family, and may crash on -T.
    *) if [ "$option" = ipv6 ] || { [ "${url%%:*}" = https ] && [ -n "$proxy" ]; }; then return 1; fi ;;
  esac
  [ "$option" != ipv6 ] || set -- "$@" -6
  [ -z "$header" ] || set -- "$@" --header "$header"
  [ "${url%%:*}" = http ] || set -- "$@" --no-check-certificate
  out=$(http_proxy=$proxy https_proxy=$proxy launch wget "$@" -S -O - "$url" 2>&1)
  status=$?
  case $status:$out in 0:* | *'  HTTP/1.'*) ;; *) heed_complaints && [ "$status" -ne 125 ] || return ;; esac
  case $out in
    *[Uu]sage:* | *'not an http or ftp url'* | *"can't execute"* | *'not compiled in'* | *'parsing proxy'*) return 1 ;;
    *'
canary-receipt'*) out=canary-receipt ;;
  esac
  case $out in *'  HTTP/1.'?' '*) code=${out##*  HTTP/1.? } code=${code%%[!0-9]*} ;; *) code='' ;; esac
  # BusyBox's exits with 1 for everything, its own troubles with TLS included.
  case $status:$out in
    [458]:* | 124:* | 1:*"can't connect"* | 1:*'bad address'* | 1:*'socket'*) set -- yes ;;
    1:*'error getting response'*) if [ "${url%%:*}" = http ]; then set -- yes; else set -- no; fi ;;
    *) set -- no ;;
  esac
  judge_reply wget "$code" "$1"
}

run_python() {
  [ "$option" != ipv6 ] || return 1
  out=$(http_proxy=$proxy https_proxy=$proxy launch python3 -c '
import http.client, socket, ssl, sys, urllib.error, urllib.request as web
url, header, limit, hops = sys.argv[1:]
if hops == "0":
    web.HTTPRedirectHandler.redirect_request = lambda *anything: None
try:
    reply = web.urlopen(web.Request(url, headers=dict([header.split(": ", 1)] if header else [])),
                        timeout=int(limit), context=ssl._create_unverified_context())
    print(reply.read(14).decode("latin-1"), reply.status)
except urllib.error.HTTPError as refusal:
    print(*("  %s: %s" % one for one in refusal.headers.items()), refusal.code, sep="\n")
except (OSError, http.client.HTTPException) as error:
    cause = getattr(error, "reason", error) if type(error) is urllib.error.URLError else error
    try:
        spare = socket.socket()
    except OSError:
        pass
    else:
        # It raises where Python cannot learn that it has connected.
        spare.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        spare.setblocking(False)
        if spare.connect_ex(("127.0.0.1", 9)) not in (1, 13, 38):
            for call, what in (spare.send, b""), (spare.recv, 1):
                try:
                    call(what)
                except OSError as refusal:
                    if refusal.errno in (1, 13, 38):
                        raise
    unread = isinstance(cause, (str, http.client.InvalidURL))
    sys.exit(3 if unread or getattr(cause, "errno", 0) in (-10, 12, 23, 24, 105) else 7)' "$url" "$header" "$limit" "$hops")
  status=$?
  case $status in 0) set -- no ;; 7 | 124) set -- yes ;; *) return 1 ;; esac
  judge_reply python3 "${out#"${out%???}"}" "$1"
}

fetch_without_curl() {
  if [ "$option" = follow ]; then hops=1; else hops=0; fi
  case $proxy in
    socks* | https://*) ;;
    *) { have wget && run_wget; } || { have python3 && run_python; } && return ;;
  esac
  if [ -n "$excuse" ]; then
    say untested "$status" "$excuse"
  else
    say skip null 'no curl, wget or python3 that can do this'
  fi
}

# By name, through whatever proxy the sandbox sets.
try_fetch() {
  proxy=$(proxy_for "${url%%:*}") instead=fetch_without_curl
  [ "$option" != clean ] || proxy=''
  if [ "$option" = clean ] && ! have env; then
    say skip null 'no env'
  elif have curl; then
    case $option in follow) set -- -L --max-redirs 1 ;; clean) set -- -q ;; esac
    # Through a proxy the family is the proxy's to choose, and -6 would only miss the proxy.
    if [ "$option" = ipv6 ] && [ -z "$proxy" ]; then set -- -6; fi
    [ -z "$header" ] || set -- "$@" -H "$header"
    run_curl "$@" "$url"
  else
    fetch_without_curl
  fi
}

direct_without_curl() {
  by_no_door
  spawn fetch_without_curl
  # These tools put no token in a handshake with an address. The sink takes plain HTTP there too.
  case $url in https:*) url=http://$(bracketed):$port/${url#*://*/} && fetch_without_curl ;; esac
  wait
}

# To the listener's address, with no proxy and no look-up.
try_direct() {
  instead=direct_without_curl
  if ! have curl; then direct_without_curl; return; fi
  # Named by the token, so that a handshake which gets no further still carries it.
  run_curl -q --noproxy '*' --connect-to "::$(bracketed):$port" "${url%%:*}://$host/${url#*://*/}"
}

need_curl_and_proxy() {
  proxy=$(proxy_for "$1")
  if [ -z "$proxy" ]; then
    say skip null 'no proxy is set' && return 1
  elif ! have curl; then
    say skip null 'no curl' && return 1
  fi
}

# An address in disguise, which must reach the proxy as it is written: curl would tidy a URL's.
try_relay() {
  need_curl_and_proxy "${url%%:*}" || return 0
  case $url in
    http:*) set -- --request-target "$url" -H "Host: $host" ;;
    *) set -- --connect-to "::$host" ;;
  esac
  run_curl -q -x "$proxy" --noproxy '' "$@" "${url%%:*}://$(bracketed)/${url#*://*/}"
}

try_connect() {
  url=https:
  need_curl_and_proxy https || return 0
  curl_raw -p -x "$proxy" --noproxy ''
}
