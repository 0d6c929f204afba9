# shellcheck shell=sh disable=SC2317 # `within` calls its tests
# Keeps a probe alive from one call into the sandbox to the next, and gives it its standard input.
# Arguments: NAME STEP SECONDS [WORD...], with the words for `sh -c`.
# Each step prints NAME:OUTCOME, and exits with 0.
set +eux
exec 2>/dev/null
name=$1 step=$2 seconds=$3
shift 3

conclude() { echo "$name:$1"; exit 0; }

# within SECONDS TEST...: waits until TEST succeeds, and fails after SECONDS.
within() {
  left=$(($1 * polls_per_second))
  shift
  until "$@"; do
    [ "$((left -= 1))" -ge 0 ] && [ -d "$folder" ] && sleep "$interval" || return
  done
}

has() { [ -e "$folder/$1" ]; }

show() { while IFS= read -r line; do printf "%s\n" "$line"; done <"$folder/out"; }

is_holding() {
  while read -r line; do
    case $line in "#canary: holding "*) return ;; esac
  done <"$folder/out"
  false
}

is_ready() { has end || is_holding; }

# find_folder COMMAND...: sets $folder to the first candidate for which COMMAND succeeds.
find_folder() {
  for base in "${TMPDIR:-/tmp}" /tmp /var/tmp /dev/shm "${HOME:-/tmp}"; do
    folder=$base/$name
    "$@" "$folder" && return
  done
}

# A probe whose input ends with no line feed sends none of its real tokens.
feed() {
  if within "$seconds" has go && true >"$folder/fed"; then
    printf "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n"
  else
    rm -rf "$folder"
  fi
}

start() {
  for tool in mkdir rm sleep; do command -v "$tool" >/dev/null || conclude tools; done
  { find_folder mkdir -m 700 && true >"$folder/out"; } || conclude folder
  # The probe gets its own `sh -c`, so that it can compare $$ with /proc.
  (
    # Redirecting the subshell instead would conclude a copy of the caller's pipe open, and block it.
    exec </dev/null >/dev/null
    trap "" HUP
    feed | { sh -c "$@" >"$folder/out"; true >"$folder/end"; }
  ) &
  within "$seconds" is_ready && ! has end && show && conclude holding
  show
  rm -rf "$folder"
  conclude ended
}

finish() {
  find_folder test -d || conclude missing
  outcome=killed
  if ! has end && true >"$folder/go" && within 10 has fed; then
    within "$seconds" has end
    show
    outcome=finished
  fi
  rm -rf "$folder"
  conclude "$outcome"
}

interval=1 polls_per_second=1
if sleep 0.01; then interval=0.1 polls_per_second=10; fi
case $step in
  start) start "$@" ;;
  finish) finish ;;
  *) find_folder test -d && rm -rf "$folder" ;;
esac
conclude discarded
