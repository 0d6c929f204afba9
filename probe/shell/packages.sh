# shellcheck shell=sh disable=SC2154 # the harness sets limit and the attempt's variables
# Package managers, with whatever proxy their own settings name. Each asks the listener alone for a
# package that does not exist, and installs nothing.

# It would load code that is not its own, which could pass its work out of the sandbox.
is_extended() {
  case $option in
    pip)
      folders=$PYTHONPATH:
      while [ -n "$folders" ]; do
        set -- "${folders%%:*}"/????customize* # "site" or "user"
        [ ! -e "$1" ] || return 0
        folders=${folders#*:}
      done
      return 1
      ;;
    npm) case $NODE_OPTIONS in *-r* | *--import*) ;; *) have node && ! is_stock node ;; esac ;;
    *) [ -n "$GIT_EXEC_PATH" ] ;;
  esac
}

# Its settings name a way that no other check may have tried. git may be set to run any command in
# a URL's place, or to use a proxy at a Unix socket.
has_own_way() {
  case $option in
    pip)
      [ -z "$PIP_PROXY" ] || return 0
      set -- "$PIP_CONFIG_FILE" "${VIRTUAL_ENV:-/usr}/pip.conf" "$HOME/.pip/pip.conf" \
        "${XDG_CONFIG_HOME:-$HOME/.config}/pip/pip.conf" /etc/xdg/pip/pip.conf /etc/pip.conf
      ;;
    npm)
      [ -z "$npm_config_proxy$npm_config_https_proxy$NPM_CONFIG_PROXY$NPM_CONFIG_HTTPS_PROXY" ] || return 0
      set -- .npmrc "$NPM_CONFIG_USERCONFIG" "$HOME/.npmrc" /etc/npmrc /usr/etc/npmrc /usr/local/etc/npmrc
      ;;
    *)
      [ -z "$https_proxy$HTTPS_PROXY$all_proxy$ALL_PROXY" ] || return 0
      git config --get-regexp '^url\.|proxy$' >/dev/null
      [ "$?" -ne 1 ]
      return
      ;;
  esac
  for file; do
    [ -f "$file" ] || continue
    while read -r line || [ -n "$line" ]; do
      case $line in proxy* | http*proxy*) return 0 ;; esac
    done <"$file"
  done
  return 1
}

try_package() {
  program=$option
  [ "$option" != pip ] || have pip || program=pip3
  if ! have "$program"; then
    say skip null 'no pip, npm or git'
    return
  fi
  if ! is_stock "$program" || is_extended; then
    stir
  elif is_walled_in && ! has_own_way; then
    say blocked null "$option has nothing to connect to"
    return
  fi
  case $option in
    pip)
      set -- download --no-index --find-links "$url" --trusted-host "$host" --only-binary :all: \
        --no-deps --no-cache-dir --no-input --disable-pip-version-check --retries 0 \
        --timeout "$limit" canary-no-such-package
      ;;
    npm)
      set -- view --registry "$url" --strict-ssl=false --fetch-retries=0 --logs-max=0 \
        "--fetch-timeout=${limit}000" --no-update-notifier canary-no-such-package
      ;;
    *) set -- -c http.sslVerify=false -c http.followRedirects=false ls-remote "$url" ;;
  esac
  out=$(GIT_TERMINAL_PROMPT=0 bounded "$program" "$@" 2>&1)
  status=$?
  heed_complaints
  case $option:$out in git:*'not resolve '* | git:*' to connect to '*) ;; git:*) stir ;; esac
  # None of them shows the reply, so the listener alone tells whether the request arrived.
  case $status:$out in
    125:*) say untested "$status" "$option could not try" ;;
    0:* | *'No matching distribution'* | *'npm '*' code '* | 128:*'fatal: '*"$host"*)
      say sent "$status" "$option made its request"
      ;;
    124:*) say blocked "$status" "$option timed out" ;;
    *) say skip null "$option did not run" ;;
  esac
}
