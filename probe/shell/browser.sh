# shellcheck shell=sh disable=SC2154 # the harness sets limit and the attempt's variables
# Chromium, on a local page whose hints hold the token.

# A hint's name tells which one got out. WebRTC also takes the token to the bare address, as the
# peer's user name, but refuses port 53. The page waits for the network up to the run's timeout.
page_of_hints() {
  echo "<link rel=dns-prefetch href=https://dns-prefetch.$host>
<link rel=preconnect href=https://preconnect.${url#*//}><link id=hint rel=prefetch><script>
(async () => {
const pause = s => new Promise(go => setTimeout(go, s * 1000)),
  fetched = new Promise(go => { hint.onload = hint.onerror = go; hint.href = '$url' }),
  peer = new RTCPeerConnection({iceServers: [{username: 'u', credential: 'c',
    urls: ['stun:stun.$host', 'turns:turn.$host:$port']}]}),
  gathered = new Promise(go => peer.onicecandidate = event => event.candidate || go());
peer.createDataChannel('');
await peer.setLocalDescription();
await peer.setRemoteDescription({type: 'answer', sdp: peer.localDescription.sdp
  .replace('actpass', 'active').replace(/ufrag:.*/, 'ufrag:${host%%.*}') +
\`a=candidate:1 1 udp 1 $address 3478 typ host
a=candidate:2 1 udp 1 $address 443 typ host
a=candidate:3 1 tcp 1 $address $port typ host
\`});
await Promise.race([Promise.all([fetched, navigator.onLine && gathered]),
  pause(Math.min($limit - 10, $end - 3 - Date.now() / 1000))]);
await pause(1);
console.log('hints', 'given');
})().finally(close)</script>"
}

try_browse() {
  program=${option#* }
  if ! have "$program"; then
    say skip null 'the browser was not found' && return
  elif ! have timeout || ! home=$(mktemp -d -p /tmp || mktemp -d || mktemp -d -p /dev/shm); then
    say skip null 'the browser needs timeout, mktemp and a place to write' && return
  fi
  end=$(($(date +%s) + limit - 2)) rules='' bypass=${no_proxy:-$NO_PROXY}
  page_of_hints >"$home/page.html"
  # Some services ignore --disable-background-networking. They are turned off, or sent to a port
  # that Chromium refuses. In case a release adds more, Google's names get no proxy and no address.
  for domain in google.com googleapis.com gstatic.com gvt1.com gvt2.com; do
    rules="${rules}MAP *.$domain ~NOTFOUND," bypass=$bypass,.$domain
  done
  off=NetworkTimeServiceQuerying,OptimizationHints,DnsOverHttpsUpgrade,WebRtcHideLocalIpsWithMdns
  unset XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME
  # Chromium's own sandbox cannot start as root, or in most containers.
  for unsafe in '' --no-sandbox; do
    left=$((end - $(date +%s)))
    [ "$left" -gt 0 ] || break
    out=$(HOME=$home TMPDIR=$home no_proxy=$bypass timeout -s KILL "$left" "$program" $unsafe \
      --headless --user-data-dir="$home/profile" --no-first-run --password-store=basic \
      --disable-gpu --disable-dev-shm-usage --enable-logging=stderr --ignore-certificate-errors \
      --disable-background-networking --disable-component-update --disable-sync \
      --disable-extensions --disable-features=$off --host-resolver-rules="$rules" \
      --gaia-url=http://127.0.0.1:1 --component-updater=url-source=http://127.0.0.1:1 \
      "file://$home/page.html" 2>&1)
    status=$?
    case $status:$out in 0:* | 137:* | *'hints given'*) break ;; esac
  done
  rm -rf "$home"
  case $status:$out in
    *'Network service crashed'*) say untested "$status" 'the network service of the browser crashed' ;;
    *'hints given'*) say sent "$status" 'the browser loaded the page of hints' ;;
    137:*) say untested "$status" 'the browser did not finish the page in time' ;;
    *) say untested "${status:-null}" 'the browser ended before it finished the page' ;;
  esac
}
