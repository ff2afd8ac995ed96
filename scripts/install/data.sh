# shellcheck shell=bash
# The service's user and its data. The user does all writing there, so that no link can lead root
# astray.

SNAPSHOT=$STATE/before-upgrade.tar
RETURNING=$STATE/returning.tar # the snapshot while it is put back; the box will not start on half

make_user() {
  id "$BOX_USER" &>/dev/null ||
    useradd --system --user-group --home-dir "$STATE" --shell /usr/sbin/nologin "$BOX_USER"
  # The D-Bus policies of BlueALSA and BlueZ admit audio and bluetooth; plugdev is for adb.
  local group groups=(audio bluetooth plugdev)
  ! is_pi || groups+=(video) # to ask the firmware about low voltage
  ! has_gpu || groups+=(video render)
  for group in "${groups[@]}"; do
    ! getent group "$group" >/dev/null || usermod --append --groups "$group" "$BOX_USER"
  done
  # Data from another card has another user's number, and a file copied in with sudo is root's.
  [[ ! -d $STATE ]] || chown -R "$BOX_USER:" "$STATE/" || true # a disk in it may have no owners
  install -d -m 700 -o "$BOX_USER" -g "$BOX_USER" "$STATE"
  as_box mkdir -p "$DATA"
}

copy_data_from() {
  [[ ! -d $1/models ]] || tar -C "$1" -ch models | as_box tar -C "$STATE" -x
  [[ -d $1/data ]] || return 0
  local incoming=$STATE/incoming # so that half a copy is never taken for the data
  as_box rm -rf "$incoming"
  as_box mkdir "$incoming"
  tar -C "$1/data" -ch . | as_box tar -C "$incoming" -x
  sync
  as_box mv -T "$incoming" "$DATA"
}

# A new version may change the database in ways that the old one cannot read.
take_snapshot() { as_box tar -C "$DATA" --exclude ./backups -cf "$SNAPSHOT" .; }

return_to_snapshot() {
  as_box mv "$SNAPSHOT" "$RETURNING" && make_current "$1" && finish_returning
}

finish_returning() {
  sync
  # What cannot be removed must not keep the rest from coming back.
  as_box find "$DATA/" -mindepth 1 -maxdepth 1 ! -name backups -exec rm -rf {} + || true
  as_box tar -C "$DATA" -xpf "$RETURNING" && sync && rm "$RETURNING"
}

drop_snapshot() { rm -f "$SNAPSHOT"; }
