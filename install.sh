#!/usr/bin/env bash
# Install Roro Box as a service, upgrade it, or remove it. See docs/install.md.
set -euo pipefail
umask 022
# The service could not read a Python in someone's home folder.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/bin

checkout=$(cd "$(dirname "$0")" && pwd -P)
source "$checkout/scripts/install/system.sh"
source "$checkout/scripts/install/common.sh"
source "$checkout/scripts/install/checks.sh"
source "$checkout/scripts/install/data.sh"
source "$checkout/scripts/install/release.sh"
source "$checkout/scripts/install/bluetooth.sh"

usage() {
  cat <<'TEXT'
usage: sudo ./install.sh [OPTION]

Installs Roro Box from this folder, or upgrades it and keeps the data.

  --data-from FOLDER   start with a copy of the data and models of scripts/run,
                       which are in ~/.local/share/roro-box
  --no-backup          upgrade without making a backup first
  --uninstall          remove the program and keep the data
  --uninstall --purge  remove the data, the models and the backups beside them too
TEXT
}

install_box() {
  check_system
  finish_an_earlier_return
  check_disk
  [[ -z $data_from ]] || check_data_from "$data_from"
  trap undo_unfinished EXIT
  trap 'exit 1' HUP INT PIPE TERM

  say "Building Roro Box"
  build_release
  say "Setting up the network name and Bluetooth"
  install_packages avahi-daemon bluez dbus
  make_user
  check_release
  [[ -z $data_from ]] || copy_data_from "$data_from"
  if [[ -z $previous && (-n $data_from || ! -e $DATA/config.toml) ]]; then
    ask_release "$release" open-to-network
  fi
  say "Fetching the models that suit this machine"
  as_box "$release/.venv/bin/roro-box" models pull --missing ||
    note "Some models could not be fetched. The box keeps trying, and its page shows how far it is."

  if [[ -e $CURRENT ]] && $wants_backup; then
    say "Making a backup"
    "$COMMAND" backup || fail "the backup failed; mend that, or upgrade with --no-backup"
  fi
  say "Starting Roro Box"
  switch_to_release
  set_up_bluetooth || note "Bluetooth could not be set up for calls; see: sudo roro-box doctor"

  say "Roro Box is installed, and starts with the machine"
  ask_release "$release" welcome
  print_notes
}

uninstall_box() {
  remove_units
  remove_bluetooth_set_up
  rm -rf "$COMMAND" "$PROGRAM" "$CACHE"
  if $wants_purge; then
    rm -rf --one-file-system "$STATE" /etc/default/roro-box
    ! id "$BOX_USER" &>/dev/null || userdel "$BOX_USER"
    echo "Roro Box and its data are removed. Backups in other folders are kept."
  else
    echo "Roro Box is removed. Its data is kept in $STATE, where a new install will find it."
  fi
}

action=install_box data_from='' wants_backup=true wants_purge=false
while (($#)); do
  case $1 in
    --data-from)
      [[ -n ${2:-} ]] || fail "--data-from needs a folder, such as ~/.local/share/roro-box"
      data_from=$(realpath -m -- "$2")
      shift
      ;;
    --no-backup) wants_backup=false ;;
    --uninstall) action=uninstall_box ;;
    --purge) wants_purge=true ;;
    -h | --help) usage && exit ;;
    *) fail "there is no option $1; see ./install.sh --help" ;;
  esac
  shift
done
if $wants_purge && [[ $action != uninstall_box ]]; then
  fail "--purge deletes the data, and goes only with --uninstall"
fi

check_may_change_system
cd /
"$action"
