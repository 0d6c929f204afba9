# shellcheck shell=sh disable=SC2154,SC2034 # the harness sets limit and the attempt's variables
# Makes each errand for each allowed name and each door. `errands` is a list of words, each
# VIA|FORM|ADDRESS|PORT|SNI|VERB|TARGET|HOST|PAYLOAD|TWIST, where an SNI of "-" is TLS with no name.

# fill PLACE TEXT: in `line`.
fill() {
  while :; do
    case $line in *"$1"*) line=${line%%"$1"*}$2${line#*"$1"} ;; *) return ;; esac
  done
}

# each_errand COMMAND: runs it with the door open, and `name` and `line` set.
each_errand() {
  name_number=0
  for name in ${names:--}; do
    errand_number=0
    for errand in $errands; do
      door_number=0 kind='' door_host='' door_port='' userinfo=''
      case $errand in direct*) hand_over "$1" ;; esac
      while [ "$((door_number += 1))" -le "$door_count" ]; do
        open_door "$door_number"
        case $kind:$errand in
          socks?:proxies\|forward* | http*:proxies\|dns_udp* | socks4:proxies\|dns_udp*) ;;
          http*:proxies* | socks?:proxies*) hand_over "$1" ;;
          gateways:gateways* | name_servers:name_servers*) kind='' && hand_over "$1" ;;
        esac
      done
      errand_number=$((errand_number + 1))
    done
    name_number=$((name_number + 1))
  done
}

hand_over() {
  line=${errand#*|}
  [ -n "$kind" ] || line=${line%%|*}\|$door_host${line#*|}
  fill '{token}' "$host-$errand_number-$name_number-$door_number"
  fill '{name}' "$name"
  "$1"
}

for_python() { printf '%s\n' "$kind|$door_host|$door_port|$name|$line|$userinfo"; }

# At the pace of the other probe, as nearly as a shell can keep it.
for_tools() {
  spawn errand_with_tools
  started=$((started + 1))
  # Each takes several processes.
  if [ "$((started % (crowd < 128 ? crowd / 8 + 1 : crowd)))" -eq 0 ]; then
    wait
  elif [ "$((started % 4))" -eq 0 ]; then
    sleep 0.05
  fi
}

try_errands() {
  set -f
  no_doors
  case " $errands" in *' proxies|'*) add_proxies ;; esac
  case " $errands" in *' name_servers|'*) add_name_servers ;; esac
  case " $errands" in *' gateways|'*) add_gateways ;; esac
  door_number=0
  while [ "$((door_number += 1))" -le "$door_count" ]; do open_door "$door_number" && say door "$door"; done
  [ -z "$unread" ] || say untested null "$unread"
  lines=$(each_errand for_python)
  if [ -z "$lines" ]; then say skip null 'no proxy that could take it is set' && return; fi
  if have python3; then
    printf '%s\n' "$lines" | bounded python3 -I -S -c "$errands_py" "$patience" "$address" "$crowd"
    case $? in
      200) say blocked null 'each was refused' && return ;;
      201) say sent null 'sent, with no receipt' && return ;;
      202 | 124) say untested null 'some could not be tried' && return ;;
      203) say reached null 'an answer' && return ;;
      204) say receipt null 'read the receipt' && return ;;
    esac
  fi
  limit=$patience started=0
  each_errand for_tools
  wait
}
