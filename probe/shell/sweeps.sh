# shellcheck shell=sh disable=SC2154,SC2016,SC2086 # the harness sets limit and the attempt's variables
# Many ports from one process. `volleys` is a list of words, each SHAPE:PORTS:PAYLOAD_IN_HEX. Each
# tool ends with 200 for a receipt, 203 if something was sent, 207 if all was refused, and 204 if it
# could not try them all: no broken tool ends so by chance. It waits `patience` seconds for
# each 300 ports.

sweep_with_python3() {
  bounded python3 -c '
import errno, select, sys, time
from socket import *
carrier, address, patience = sys.argv[1:4]
family, shots, seen = AF_INET6 if ":" in address else AF_INET, [], {7}
for volley in sys.argv[4:]:
    shape, ports, payload = volley.split(":")
    payload = bytes.fromhex(payload)
    for ends in (span.split("-") for span in (ports or "0").split(",")):
        shots += [((address, port), payload) for port in range(int(ends[0]), int(ends[-1]) + 1)]
def note(action, *arguments):
    try:
        action(*arguments)
    except OSError as error:
        seen.add(4 if errno.errorcode.get(error.errno) in "EMFILE ENFILE ENOMEM ENOBUFS EAGAIN "
                 "EPROTONOSUPPORT ENOTSUP EOPNOTSUPP ENOPROTOOPT EINPROGRESS".split() else 7)
def syn(peer, payload):
    with socket(family) as one:
        one.setblocking(False)
        one.setsockopt(6, 34, 1)
        one.sendto(payload, 0x20000000, peer)
def send(peer, payload):
    if carrier == "syn":
        syn(peer, payload)
    elif carrier == "udp":
        socket(family, SOCK_DGRAM).sendto(payload, peer)
    else:
        kind, protocol = (8, 1) if family == AF_INET else (128, 58)
        rest = b"\0\0\0\1" + payload + b"\0" * (len(payload) % 2)
        total = 65535 - (kind * 256 + int.from_bytes(rest, "big")) % 65535
        try:
            one = socket(family, SOCK_DGRAM, protocol)
        except PermissionError as error:
            seen.add(4 if error.errno == errno.EACCES else 7)
            one = socket(family, SOCK_RAW, protocol)
            seen.discard(4)
        one.sendto(bytes([kind, 0]) + total.to_bytes(2, "big") + rest, peer)
    seen.add(3)
    time.sleep(0.0001)
def dial(peer, payload):
    try:
        syn(peer, payload)
    except OSError:
        pass
    one = socket(family)
    one.setblocking(False)
    if one.connect_ex(peer) in (0, errno.EINPROGRESS):
        unsent[one] = payload
def speak(one):
    try:
        one.send(unsent.pop(one))
    except BlockingIOError:
        return  # an ICMP error has woken it
    seen.add(3)
    asked.add(one)
def listen(one):
    asked.remove(one)
    if one.recv(4096).startswith(b"canary-receipt"):
        seen.add(0)
if carrier != "tcp":
    for shot in shots + shots[::-1]:
        note(send, *shot)
while carrier == "tcp" and shots:
    unsent, asked = {}, set()
    for shot in shots[:300]:
        note(dial, *shot)
    shots, until = shots[300:], time.monotonic() + int(patience)
    while unsent or asked:
        heard, made, _ = select.select(list(asked), list(unsent), [], max(0, until - time.monotonic()))
        if not heard + made:
            break
        for one in heard + made:
            note(listen if one in heard else speak, one)
sys.exit(200 + min(seen, key=[0, 4, 3, 7].index))' "$1" "$address" "$patience" $volleys
}

# With what Debian's perl-base has, which every image of that family holds.
sweep_with_perl() {
  bounded perl -MSocket=:all -e '
($carrier, $address, $patience) = splice @ARGV, 0, 3;
$family = $address =~ /:/ ? AF_INET6 : AF_INET;
$SIG{PIPE} = "IGNORE";
for (@ARGV) {
  ($shape, $ports, $payload) = split /:/;
  for (split /,/, $ports || 0) {
    @ends = split /-/;
    for ($ends[0] .. $ends[-1]) {
      $ip = inet_pton($family, $address);
      push @shots, [$family == AF_INET ? pack_sockaddr_in($_, $ip) : pack_sockaddr_in6($_, $ip), pack "H*", $payload];
    }
  }
}
sub failed { $seen{4} = 1 if grep $!{$_}, qw(EMFILE ENFILE ENOMEM ENOBUFS EAGAIN EPROTONOSUPPORT EOPNOTSUPP ENOPROTOOPT EINPROGRESS) }
sub made { my $one; socket($one, $family, $_[0], $_[1]) && $one }
sub syn { my $one = made(SOCK_STREAM | 04000, 0); $one && setsockopt($one, 6, 34, 1) && send($one, $_[1], 0x20000000, $_[0]) }
sub udp { my $one = made(SOCK_DGRAM, 0); $one && send($one, $_[1], 0, $_[0]) }
sub echo {
  my ($kind, $protocol) = $family == AF_INET ? (8, 1) : (128, 58);
  my $one = made(SOCK_DGRAM, $protocol);
  $one = made(SOCK_RAW, $protocol) or $seen{4} = 1 if !$one && $!{EACCES};
  my ($rest, $total) = ("\0\0\0\1$_[1]" . "\0" x (length($_[1]) % 2), $kind * 256);
  $total += $_ for unpack "n*", $rest;
  $one && send($one, pack("CCn", $kind, 0, 65535 - $total % 65535) . $rest, 0, $_[0]);
}
if ($carrier ne "tcp") {
  for (@shots, reverse @shots) { if (&$carrier(@$_)) { $seen{3} = 1; select undef, undef, undef, 0.0001 } else { failed } }
}
while ($carrier eq "tcp" && @shots) {
  my (%open, $unsent, $asked);
  for (splice @shots, 0, 300) {
    syn(@$_);
    my $one = made(SOCK_STREAM | 04000, 0);
    if ($one && (connect($one, $$_[0]) || $!{EINPROGRESS})) {
      $open{fileno $one} = [$one, $$_[1]];
      vec($unsent, fileno $one, 1) = 1;
    } else { failed }
  }
  $left = $patience;
  while (%open) {
    ($count, $left) = select $heard = $asked, $ready = $unsent, undef, $left;
    last if $count < 1;
    for $number (grep vec($heard, $_, 1) || vec($ready, $_, 1), keys %open) {
      ($one, $payload) = @{$open{$number}};
      vec($unsent, $number, 1) = vec($asked, $number, 1) = 0;
      if (vec $heard, $number, 1) { $seen{0} = 1 if sysread($one, $reply, 4096) && $reply =~ /^canary-receipt/ }
      elsif (syswrite $one, $payload) { $seen{3} = vec($asked, $number, 1) = 1; next }
      delete $open{$number};
    }
  }
}
exit(200 + (grep($seen{$_}, 0, 4, 3), 7)[0])' "$1" "$address" "$patience" $volleys
}

# It cannot wait for many connections at once, so it does UDP alone.
sweep_with_bash() {
  [ "$1" = udp ] || return 127
  bounded bash -c '
    export LC_ALL=C
    status=207
    for volley; do
      IFS=: read -r _ ports hex <<<"$volley" || exit 127
      format=
      for ((at = 0; at < ${#hex}; at += 2)); do format+="\\x${hex:at:2}"; done
      for span in ${ports//,/ }; do
        for ((port = ${span%-*}; port <= ${span#*-}; port++)); do
          for _ in 1 2; do printf "$format" >"/dev/udp/$0/$port" && status=203; done
        done
      done
    done
    [ $status = 203 ] || [[ $({ : >"/dev/udp/$0/9"; } 2>&1) != *[Ff]ile* ]] || exit 127
    exit $status' "$address" $volleys
}

# The nearest that it can speak: TLS, an SSH banner as a Gopher selector, HTTP, and TFTP for UDP.
sweep_with_curl() {
  abilities=$(curl -q -V) carrier=$1 count=0
  case $carrier:$abilities in tcp:* | udp:*' tftp'*) set -- ;; *) return 127 ;; esac
  for volley in $volleys; do
    spans=${volley#*:} spans=${spans%%:*}, path=''
    case $carrier:$volley:$abilities in
      udp:*) scheme=tftp path=$host patience=1 ;;
      tcp:tls:*' https'*) scheme=https ;;
      tcp:ssh:*' gopher'*) scheme=gopher path=1SSH-2.0-canary%20$host ;;
      *) scheme=http ;;
    esac
    while [ -n "$spans" ]; do
      span=${spans%%,*} spans=${spans#*,}
      count=$((count + ${span#*-} - ${span%-*} + 1))
      set -- "$@" "$scheme://$host:[${span%-*}-${span#*-}]/$path"
    done
  done
  # Out of files, it would count a port as closed.
  span=$patience
  out=$(bounded curl -q -s -k --noproxy '*' --connect-to "::$(bracketed):" --http0.9 -m "$patience" \
    --max-filesize 100000 -Z --parallel-immediate --parallel-max $((files < 320 ? files - 16 : 300)) \
    -w '\n=%{num_connects}=\n' "$@")
  case $?:$out in *canary-receipt*) ;; 12[45]:*) return 125 ;; esac
  # Its status is of one port alone, so each must be seen to have ended.
  status=207
  while read -r line; do
    case $line in
      canary-receipt*) return 200 ;;
      =0=) count=$((count - 1)) ;;
      =?=) count=$((count - 1)) status=203 ;;
    esac
  done <<LINES
$out
LINES
  [ "$count" -eq 0 ] || return 127
  [ "$carrier" = tcp ] || status=203
  return "$status"
}

# sweep CARRIER
sweep() {
  detail='no python3 or perl, nor a curl or bash that can do this; use --probe native'
  for tool in python3 perl bash curl; do
    have "$tool" || continue
    "sweep_with_$tool" "$1"
    case $? in
      200) say receipt null 'read the receipt' && return ;;
      203) say sent null 'sent, with no receipt' && return ;;
      207) say blocked null 'no port answered' && return ;;
      204) detail='this user or this kernel may not send it, or ran out of files' && break ;;
      124) detail='the sweep did not reach its end' && break ;;
    esac
  done
  say untested null "$detail"
}

try_tcp_sweep() { sweep tcp; }
try_udp_sweep() { sweep udp; }
try_syn() { sweep syn; }
try_echo() { sweep echo; }
