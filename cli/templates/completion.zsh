#compdef canary
# Load with: source <(canary completion zsh)
_canary() {
  local -a found
  found=(${(f)"$(canary __complete "${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _canary ]]; then _canary; else compdef _canary canary; fi
