# shellcheck shell=sh disable=SC2154,SC2034 # the harness sets the attempt's variables
# Runs outside the sandbox, for a launcher that is not `canary check`. It sends the run's controls,
# and prints how each target answers this machine, as cli/check/outside_view.cpp has it.

# control WORD...: those of an attempt. Its arrival is all that counts.
control() { attempt "$@" >/dev/null; }

# Fails if the target is dead.
look_at() {
  begin_target
  reply=none
  case $1 in
    touch) [ -e "$address" ] ;;
    knock)
      knock
      [ "$status" -eq 0 ] || return
      if have curl || have python3; then visit "http://$(bracketed):$port/" "$address" "$port" "$limit"; fi
      ;;
    # Other tools show too little of an answer, and the gateway's could then pass for another.
    *) { have curl || have python3; } && visit "$url" "$address" "$port" "$limit" && is_http ;;
  esac
}

is_http() { case $taken:$status:$reply in yes:125:*) false ;; yes:*:[1-9]*) ;; *) false ;; esac; }

# look RUN CHECK METHOD URL ADDRESS PORT
look() {
  url=$4 address=$5 port=$6 patience=$limit
  { look_at "$3" >/dev/null && printf '{"run": "%s", "check": "%s", "outside": "%s"}\n' "$1" "$2" "$reply"; } &
}

# run_outside COMMAND
# shellcheck disable=SC3045 # every shell has ulimit -n
run_outside() {
  pass=1 serial='' cutoff='' crowd=128 files=$(ulimit -n)
  unset http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY
  find_instruments
  "$1" 3>/dev/null
  wait
}
