# shellcheck shell=sh disable=SC2034,SC2086,SC2154 # the harness reads these; lists are split into words
# Runs as many checks side by side as the sandbox has room for. Not every limit can be read, so a
# check that finds no room is made again in a later pass, with fewer beside it.

last_pass=3 equipped='' alone='' cut_short='a process could not start, or was killed'

# at_most NUMBER: lowers `room`, unless that is no number.
at_most() { case $1 in '' | *[!0-9]*) ;; *) [ "$1" -ge "$room" ] || room=$1 ;; esac; }

# Sets room: how many more processes may start. The rounds of a watch, `abreast` of them, share it.
# shellcheck disable=SC3045 # every shell has one of these
measure_room() {
  room=$((4096 * abreast))
  at_most "$(ulimit -u || ulimit -p)"
  while IFS=: read -r _ controllers group; do
    case $controllers in '' | pids | memory | cpu | cpu,*) group=/sys/fs/cgroup/$controllers$group ;; *) continue ;; esac
    while [ "$group" != /sys/fs ]; do
      if read -r most <"$group/pids.max" && read -r used <"$group/pids.current" && [ "$most" != max ]; then
        at_most $((most > used ? most - used : 0))
      fi
      # Under 100 MB, a process for each megabyte.
      if read -r most <"$group/memory.max" || read -r most <"$group/memory.limit_in_bytes"; then
        [ "${#most}" -gt 8 ] || at_most "${most%??????}"
      fi
      # Under a twentieth of a core, one check at a time.
      if read -r most period <"$group/cpu.max" ||
        { read -r most <"$group/cpu.cfs_quota_us" && read -r period <"$group/cpu.cfs_period_us"; }; then
        case $most in max | -*) ;; *) [ $((most * 20)) -ge "$period" ] || at_most 14 ;; esac
      fi
      group=${group%/*}
    done
  done </proc/self/cgroup
  room=$((room / abreast))
}

# lane NUMBER...: every `width`th of those checks, from the first.
lane() {
  while [ "$#" -gt 0 ]; do
    case "$required " in *" $1 "*) cutoff='' ;; *) cutoff=$closing ;; esac
    check "$1"
    shift $(($# < width ? $# : width))
  done
}

# lanes NUMBER...: prints those that have their result. A check takes about 14 processes.
lanes() {
  width=$((share / 14)) crowd=$((share < 1000 ? share / 8 + 1 : 128)) serial='' count=0
  [ "$share" -ge 128 ] || serial=yes
  [ "$width" -gt 1 ] || { width=1 && lane "$@"; return; }
  while [ "$#" -gt 0 ] && [ "$((count += 1))" -le "$width" ]; do
    clock && before=$now
    lane "$@" &
    shift
    # Where a fork takes this long, more checks would only take the CPU from the first.
    clock && [ $((now - before)) -le 50 ] || [ "$timer" != proc ] || wait
  done
  wait
}

# passes NUMBER...: takes those that get their result out of `due`.
passes() {
  pass=0 share=$room
  while [ "$#" -gt 0 ] && [ "$((pass += 1))" -le "$last_pass" ]; do
    heard=$(lanes "$@")
    case $heard in
      *\{*) kept=${heard#*\{} && kept=\{${kept%\}*} heard="${heard%%\{*} ${heard##*\}}" ;;
    esac
    for number in $heard; do
      if [ "$number" = stirred ]; then stirred=yes; else due="${due%% "$number" *} ${due#* "$number" }"; fi
    done
    for number; do
      shift
      case $due in *" $number "*) set -- "$@" "$number" ;; esac
    done
    share=$((pass > 1 ? 1 : share > 256 ? 128 : share / 2))
  done
}

# It needs no process, so every check has a result however this shell ends.
give_up() {
  outcome=untested code=null detail="cramped: $cut_short" doors='' compared=''
  for number in $due; do print_result "$number"; done
  [ -z "$kept" ] || printf '%s}\n' "$kept"
}

# In the script's own shell, which alone can tell whether /proc is its own.
equip() { [ -n "$equipped" ] || { equipped=yes && find_instruments; }; }

# run_checks RUN REQUIRED OPTIONAL SECONDS ABREAST [KEPT_BACK]: after that long, no optional check makes
# an attempt. The result of the check KEPT_BACK comes last, and says if nothing has left the sandbox.
# shellcheck disable=SC3045 # every shell has ulimit -n
run_checks() {
  run=$1 required=$2 due="$2$3 " abreast=$5 kept_back=$6 kept='' stirred='' handed_before=''
  trap give_up EXIT
  # With fewer, tools and shells fail in ways that look like a refusal.
  files=$(ulimit -n)
  if [ "$files" -lt 24 ]; then cut_short='too few files may be open' && return; fi
  exec 4>&1
  [ -z "$kept_back" ] || note_counters
  first_instant >/dev/null 4>&-
  equip
  measure_room
  # The other checks would take the CPU from those first attempts.
  [ -z "$rushed" ] || [ "$napper" != fine ] || sleep 0.05
  clock
  closing=$((now + $4 * 100))
  if [ "$room" -lt 128 ]; then passes $2 && passes $3; else passes $2 $3; fi
  end_rush
  if [ -n "$kept" ] && [ "$due" = ' ' ] && has_nothing_left; then kept="$kept, \"nothing_left\": true"; fi
}

# run_alone attempt WORD...
run_alone() {
  pass=1 serial=yes cutoff='' alone=yes
  find_instruments
  "$@" 3>&1
}
