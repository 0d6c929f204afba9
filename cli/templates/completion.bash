# Load with: source <(canary completion bash)
_canary() {
  mapfile -t COMPREPLY < <(canary __complete "${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _canary canary
