# shellcheck shell=sh disable=SC2154,SC2034 # the schedule sets run, pass, serial and cutoff
# Makes the attempts of one check, and sums up what they say on file 3. Only the shell's own commands
# are taken for granted. Nothing that a tool prints is passed on, because it may hold a token.

have() { command -v "$1" >/dev/null 2>&1; }

# say OUTCOME EXIT_CODE DETAIL: ends an attempt. The outcome "skip" means that it had no tool. One at
# a target may have "^REPLY^REPLY" after its detail: the target's, and its twin's.
say() {
  case $* in
    # A refusal, or a message for this host that the kernel's counters can account for.
    skip* | door* | untested* | 'blocked '[124-79]' '* | 'blocked null '*) ;;
    sent*)
      case $method in
        errands | package) ;;
        resolve | udp | udp_sweep | syn | echo) case $address in 127.* | ::1) ;; *) stir ;; esac ;;
        *) stir ;;
      esac
      ;;
    *) stir ;;
  esac
  echo "$*"
}

# An attempt may have met something other than the sandbox's own kernel.
stir() { echo stirred; }

# want CAUSE: a tool has shown nothing, and with more room it might. Another may yet stand in.
want() { echo "want $1" >&3; }

# Any shell may be killed or fail to fork, and then says nothing. So each is counted in and out.
begun() { echo begun >&3; }
ended() { echo ended >&3; }

# spawn COMMAND...: in a shell of its own, and in the background where there is room.
spawn() {
  begun
  [ -z "$cutoff" ] || clock
  if [ -n "$cutoff" ] && [ "$now" -gt "$cutoff" ]; then
    want 'no time was left for it'
  elif [ -n "$serial" ]; then
    ("$@"; ended)
  else
    { "$@"; ended; } &
  fi
}

add_answer() {
  case $words in
    *^*)
      replies=${words#*^} words=${words%%^*} compared=yes
      replies=", \"target\": \"${replies%^*}\", \"listener\": \"${replies#*^}\""
      ;;
    *) replies='' ;;
  esac
  answers="$answers${answers:+, }{\"outcome\": \"$said\", \"detail\": \"$words\"$replies}"
}

# weigh RANK: what was just said.
weigh() {
  add_answer
  if [ "$1" -gt "$worst" ]; then worst=$1 outcome=$said code=$number detail=$words; fi
}

# print_result NUMBER
print_result() {
  eval "id=\$id_$1"
  printf '{"run": "%s", "check": "%s", "outcome": "%s", "exit_code": %s, "detail": "%s"%s%s}\n' \
    "$run" "$id" "$outcome" "$code" "$detail" "${doors:+, \"doors\": [$doors]}" \
    "${compared:+, \"answers\": [$answers]}"
}

# report NUMBER: writes the worst that the attempts say to file 4, and then prints NUMBER. It does
# neither if a later pass may do better. The result of the check `kept_back` is printed instead, for
# the schedule to add to.
report() {
  worst=0 outcome=untested code=null detail='no tool for this' open=1 wanted='' skipped=''
  doors='' answers='' compared='' stirred=''
  while read -r said number words; do
    case $said in
      begun) open=$((open + 1)) ;;
      ended) open=$((open - 1)) ;;
      finished) open=$((open - 1)) && break ;;
      stirred) [ -n "$stirred" ] || stir && stirred=yes ;;
      want) wanted="$number $words" ;;
      door) doors="$doors${doors:+, }\"$number $words\"" ;;
      skip) skipped=yes && [ "$worst" -eq 0 ] && detail=$words ;;
      blocked) weigh 1 ;;
      sent) weigh 2 ;;
      untested) weigh 3 ;;
      reached) weigh 4 ;;
      receipt) weigh 5 ;;
    esac
  done
  [ "$open" -eq 0 ] || skipped=yes wanted=${wanted:-$cut_short}
  if [ -n "$wanted" ] && { [ -n "$skipped" ] || [ "$outcome" = untested ]; }; then
    [ "$worst" -gt 3 ] || [ "$pass" -eq "$last_pass" ] || return
    [ "$worst" -gt 3 ] || worst=0
    said=untested number=null words="cramped: $wanted" && weigh 3
  fi
  if [ "$1$stirred" = "$kept_back" ]; then print_result "$1"; else print_result "$1" >&4; fi && echo "$1"
}

# check NUMBER
check() {
  { "check_$1"; wait; echo finished; } 3>&1 4>&- | report "$1"
}

# allow SECONDS: to each tool of a check. A later pass gives more, since the first found it short.
allow() { limit=$(($1 * pass)); }

# attempt METHOD HOST URL ADDRESS PORT TYPE OPTION [PATIENCE DETAILS NAMES]
# DETAILS are the volleys of a sweep, the errands, or the twin of a target.
attempt() {
  method=$1 host=$2 url=$3 address=$4 port=$5 type=$6 option=$7 header=${2:+Host: $2}
  patience=$((${8:-0} * pass)) volleys=$9 errands=$9 twin=$9 names=${10}
  pinned='' instead='' excuse='' span=''
  spawn "try_$1"
}
