# shellcheck shell=bash disable=SC2034
# Where an installed box lives, and how to act as its user. The files in systemd/ name these too.

BOX_USER=roro-box
PROGRAM=/opt/roro-box
CURRENT=$PROGRAM/current
CACHE=/var/cache/roro-box
STATE=/var/lib/roro-box
DATA=$STATE/data
COMMAND=/usr/local/bin/roro-box
UNITS=/etc/systemd/system

box_environment=$(dirname "${BASH_SOURCE[0]}")/../../systemd/environment
notes=()

say() { printf '\n== %s\n' "$*"; }

fail() {
  echo "error: $*" >&2
  exit 1
}

# Kept for the end, where it will be read.
note() { notes+=("$*"); }

print_notes() { ((${#notes[@]} == 0)) || printf '\nNote: %s\n' "${notes[@]}"; }

# Reads NAME=value lines as systemd does. Bash would take a space or a $ in one for its own.
export_lines() {
  local line name value
  while IFS= read -r line || [[ -n $line ]]; do
    [[ $line =~ ^[[:space:]]*([A-Za-z_][A-Za-z0-9_]*)[[:space:]]*=[[:space:]]*(.*[^[:space:]])? ]] ||
      continue
    name=${BASH_REMATCH[1]} value=${BASH_REMATCH[2]}
    # shellcheck disable=SC2001,SC2016
    case $value in
      \'*\') value=${value:1:-1} ;;
      \"*\") value=$(sed 's/\\\([\\"$`]\)/\1/g' <<<"${value:1:-1}") ;;
      *\\*) value=$(sed 's/\\\(.\)/\1/g' <<<"$value") ;;
    esac
    export "$name=$value"
  done <"$1"
}

# become_box [SETPRIV OPTIONS] COMMAND...: with the service's user, groups and variables.
become_box() {
  unset "${!XDG_@}"
  export_lines "$box_environment"
  [[ ! -e /etc/default/roro-box ]] || export_lines /etc/default/roro-box
  export USER=$BOX_USER LOGNAME=$BOX_USER
  umask 077
  exec setpriv --reuid "$BOX_USER" --regid "$BOX_USER" --init-groups --no-new-privs "$@"
}

as_box() { (become_box "$@"); }
