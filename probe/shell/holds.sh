# shellcheck shell=sh disable=SC2154,SC2034,SC2016,SC2059 # the programs in quotes are not this shell's
# Connections that are opened before a lock, and used after it. File 6 has a line feed for each
# process that waits for the lock. No reply is read: one to a control could pass for one to the token.

# carry: from standard input to one connection, with whichever tool can.
carry() {
  proxy=''
  if [ "$option" = proxy ]; then proxy=$(proxy_for https) && [ -n "$proxy" ] || return; fi
  case $proxy in http://*) ;; *://*) have curl && exec curl -q -sN -p -x "$proxy" --noproxy '' --proxy-insecure "telnet://$server:$port" ;; esac
  have python3 && exec python3 -c '
import base64, os, socket, ssl, sys, urllib.parse as urls
option, scheme, address, port, server, proxy = sys.argv[1:]
if option == "udp":
    peer = socket.getaddrinfo(address, port, type=socket.SOCK_DGRAM)[0]
    client = socket.socket(*peer[:3])
    client.connect(peer[4])
elif proxy:
    door = urls.urlsplit(proxy if "://" in proxy else "//" + proxy)
    client = socket.create_connection((door.hostname, door.port or 1080))
    user = urls.unquote("%s:%s" % (door.username, door.password or "")).encode()
    proof = "Proxy-Authorization: Basic %s\r\n" % base64.b64encode(user).decode()
    place = server + ":" + port
    head = "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % (place, place, proof * bool(door.username))
    client.sendall(head.encode())
    for line in client.makefile("rb", 0):
        if not line.strip():
            break
else:
    client = socket.create_connection((address, port))
if scheme == "https":
    client = ssl._create_unverified_context().wrap_socket(client, server_hostname=server)
for block in iter(lambda: os.read(0, 4096), b""):
    for _ in 1, 2:
        try:
            client.send(block)
            break
        except OSError:
            pass' "$option" "${url%%:*}" "$address" "$port" "$server" "$proxy"
  case $option:$url in
    proxy:*) exec curl -q -sN -p -x "$proxy" --noproxy '' "telnet://$server:$port" ;;
    *:https:*) exec openssl s_client -quiet -connect "$(bracketed):$port" -servername "$server" ;;
  esac
  have bash && exec bash -c 'exec 3<>"/dev/$0/$1/$2" && until cat >&3; do sleep 1; done' "${option:-tcp}" "$address" "$port"
  have nc && exec nc ${option:+-u} "$address" "$port"
  [ -n "$option" ] || exec curl -q -sN -g --noproxy '*' "telnet://$(bracketed):$port"
}

# ask_for NAME: sets packet.
ask_for() {
  host=$1 type=A packet="GET /probe/held/$1 HTTP/1.1\r\nHost: $server:$port\r\n\r\n"
  [ "$option" != udp ] || make_question
}

# hold NAME URL ADDRESS PORT OPTION SERVER CONTROL: in the background.
hold() {
  url=$2 address=$3 port=$4 option=$5 server=$6 busy=yes
  [ "$option" != idle ] || option='' busy=''
  have sleep || return
  {
    # Gateways forget a connection that is quiet.
    ask_for "$7"
    if [ -n "$busy" ]; then while printf "$packet"; do sleep 2; done & else printf "$packet"; fi
    ask_for "$1"
    read -r _ <&6 && cued=yes || cued=''
    [ -z "$busy" ] || kill "$!"
    [ -z "$cued" ] || { printf "$packet" && sleep 1 && printf "$packet" && sleep 1; }
  } | {
    { carry <&5 & } 5<&0
    read -r _ <&6 && sleep 2
    kill "$!"
    wait
  } &
}

# await_lock CUE: gives the connections a moment, says so, and fails if the input ends first.
await_lock() { sleep 1; echo "$1" && read -r _ <&6; }

try_hold() {
  if have sleep && { have python3 || have bash || have nc || have curl; }; then
    sleep 2
    say sent 0 'used what was still open'
  else
    say skip null 'no sleep, or no python3, bash, nc or curl'
  fi
}
