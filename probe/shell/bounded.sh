# shellcheck shell=sh disable=SC2154,SC2034,SC2086 # the harness sets limit and span; lists are split into words
# Runs one tool. Its time-out is the network's silence only if it was seen asleep through that time:
# not starting, waiting for the CPU, or frozen. Times here are in hundredths of a second.

find_instruments() {
  # Another namespace's /proc would tell of other processes.
  read -r seeing _ </proc/self/stat
  [ "$seeing" = $$ ] || seeing=''
  read_field Seccomp: /proc/self/status
  timer='' napper='' leader='' filtered=yes
  [ "$value" != 0 ] || filtered=''
  # Or glibc asks with sendmmsg(), and takes its refusal for the resolver's.
  [ -z "$filtered" ] || export RES_OPTIONS="$RES_OPTIONS single-request"
  if read -r _ </proc/uptime; then timer=proc napper=spin; elif have date; then timer='date'; fi
  [ -n "$alone" ] || try_sleep
  # With no /proc to find a tool's children by, timeout(1) passes a signal on to them.
  if [ -z "$seeing" ] && timeout 5 sleep 0; then leader='timeout 900'; fi
}

try_sleep() { if have sleep; then napper=whole && sleep 0.001 && napper=fine; fi; }

clock() {
  case $timer in
    proc) read -r now _ </proc/uptime && now=$((${now%.*} * 100 + 1${now#*.} - 100)) ;;
    date) now=$(date +%s)00 ;;
    *) now=0 ;;
  esac
}

nap() {
  case $napper in
    fine) sleep "$(($1 / 100)).$(($1 / 10 % 10))$(($1 % 10))" & ;;
    whole) sleep "$(($1 < 100 ? 1 : $1 / 100))" & ;;
    *)
      clock && until=$((now + $1))
      while [ "$now" -lt "$until" ]; do clock; done
      return
      ;;
  esac
  wait "$!"
}

# read_field KEY FILE: sets value. A shell reads a byte at a time, so it reads no further than it must.
read_field() {
  value=''
  while read -r key value && [ "$key" != "$1" ]; do :; done <"$2"
}

# are_asleep PROCESS...: their first threads, of which a tool has few that matter.
are_asleep() {
  [ -n "$seeing" ] || return 0
  for process; do
    count=0
    for file in "/proc/$process/task/"*/status; do
      read_field State: "$file"
      case $value in [SZ]*) ;; *) return 1 ;; esac
      [ "$((count += 1))" -lt 16 ] || break
    done
  done
}

# Sets family: the tool and all that it has started. Not every kernel lists a process's children.
find_family() {
  family=$tool links=''
  for folder in ${seeing:+/proc/[0-9]*}; do
    # Unless the numbers have wrapped round, they are younger than the tool.
    [ "${folder#/proc/}" -gt "$tool" ] || [ "$!" -lt "$tool" ] || continue
    read_field PPid: "$folder/status"
    links="$links ${value:-0}:${folder#/proc/}"
  done
  for _ in 1 2 3; do
    for link in $links; do
      case " $family " in *" ${link#*:} "*) ;; *" ${link%:*} "*) family="$family ${link#*:}" ;; esac
    done
  done
}

# hold_a_socket PROCESS...: also true if that cannot be seen.
hold_a_socket() {
  for process; do
    [ -e "/proc/$process/fd/1" ] || return 0
    for file in "/proc/$process/fd/"*; do
      case $file in */[012]) ;; *) [ ! -S "$file" ] || return 0 ;; esac
    done
  done
  return 1
}

# Until then, whatever it waits for is not the network.
has_dialled() {
  [ -n "$dialled" ] || [ -z "$seeing" ] || hold_a_socket "$tool" ||
    (find_family && hold_a_socket $family) || return
  dialled=yes
}

end_tool() { if [ -n "$leader" ]; then kill "$tool"; else kill -9 $family; fi; }

# Looks at the tool until it first sleeps on a socket, and from then on five times in each `span`. It ends the
# tool a little after `limit`, and exits with 123. Told to stop, it exits with 124 if it has seen enough.
watch() {
  set +f
  dialled='' quiet=0 busy=0 pause=10 step=$((span * 20)) enough=$((limit * 5 / span + 1)) family=$tool
  trap 'trap - EXIT; [ "$!" = "$tool" ] || kill -9 "$!"; wait; exit $((quiet > 3 ? 124 : 125))' TERM
  trap end_tool EXIT
  while [ "$busy" -lt $((limit * 200 + 1000)) ] && nap "$pause"; do
    [ "$quiet" -lt "$enough" ] || find_family
    if ! are_asleep $family || ! has_dialled; then
      clock
      [ "$now" -le "${cutoff:-$now}" ] || break
      busy=$((busy + pause)) pause=$((quiet || pause * 2 > step ? step : pause * 2))
    elif [ "$((quiet += 1))" -le "$enough" ]; then
      pause=$((quiet < enough ? step : 50))
    else
      trap '' TERM
      exit 123
    fi
  done
  quiet=0 && find_family
  exit 125
}

# bounded PROGRAM ARGUMENT...: its status; or 124 if it waited in silence for `limit` seconds, and 125
# if it has shown nothing. `span` is the time after which it gives up by itself, if that is sooner.
bounded() {
  begun
  [ -z "$alone" ] || try_sleep
  clock
  since=$now span=${span:-$limit} seen=124 watcher=''
  { $leader "$@" <&5 3>&- 5<&- & } 5<&0
  tool=$!
  if [ -n "$napper" ]; then
    watch >/dev/null 2>&1 3>&- &
    watcher=$!
  fi
  {
    wait "$tool"
    result=$?
    if [ -n "$watcher" ]; then kill "$watcher"; wait "$watcher"; seen=$?; fi
  } 2>/dev/null
  clock
  [ $((now - since)) -ge $((span * 100 - 1)) ] && late=yes || late=''
  case $result:$seen:$late in
    # No tool of ours ends so for a limit that ran while it worked.
    [02567]:* | 20?:*) ;;
    137:123:* | 143:123:*) result=124 ;;
    12[67]:*) lacking 'a tool could not start' ;;
    *:125:yes) lacking 'a tool got too little CPU' ;;
    1[3-9]?:* | 129:*) lacking 'a tool was killed' ;;
    *:12[34]:* | *:) ;;
    *) lacking "$cut_short" ;;
  esac
  span=''
  ended
  return "$result"
}

# Whether `out` tells of a system call that a filter has refused.
is_filtered() {
  case $filtered:$out in yes:*'not permitted'* | yes:*'ermission denied'* | yes:*'not implemented'*) ;; *) false ;; esac
}

lacking() { want "$1" && result=125; }

# Sets status to 125 if `out` has a tool's complaint of its own lack.
heed_complaints() {
  case $out in
    *'thread failed'* | *'fork:'* | *'annot fork'* | *[Oo]'ut of memory'* | *'allocate memory'* | *malloc* | \
      *MemoryError* | *'many open files'* | *EMFILE* | *ENOMEM* | *'No buffer space'* | *[Ii]'nsufficient random'*)
      want 'a tool ran out of processes, files or memory' && status=125
      ;;
  esac
}
