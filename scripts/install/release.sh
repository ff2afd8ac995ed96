# shellcheck shell=bash disable=SC2154
# Each version is built in a folder of its own while the old one runs, and `current` names one.

RELEASE_FILES=(.python-version LICENSE README.md config/characters config/config.example.toml docs
  install.sh models/catalog.toml pyproject.toml requirements.lock roro_box scripts systemd)
WHEELS=$CACHE/wheels
release='' previous=$(readlink -e "$CURRENT" || true)
step=building # then stopped, switched and finished

build_release() {
  mkdir -p "$PROGRAM/releases"
  release=$(mktemp -d "$PROGRAM/releases/$(date +%Y%m%d-%H%M%S)-XXX")
  tar -C "$checkout" --exclude __pycache__ -c "${RELEASE_FILES[@]}" |
    tar -C "$release" --no-same-owner -x
  chmod -R u=rwX,go=rX "$release"
  forget_build_for_other_hardware
  (
    # If memory runs out, the build should die, and not the box. /tmp may be in memory.
    echo 500 >/proc/self/oom_score_adj
    UV_CACHE_DIR=$CACHE/uv UV_FIND_LINKS=$WHEELS UV_PYTHON_INSTALL_DIR=$PROGRAM/python \
      PIP_CACHE_DIR=$CACHE/pip TMPDIR=/var/tmp nice "$release/scripts/setup" --release
  ) || fail "the build failed; the lines above say why"
  keep_llama_build
  # shellcheck disable=SC2034
  box_environment=$release/systemd/environment # this script may be the old version's, and go with it
}

# uv would compile it again whenever it fetched the source again, as it does from some mirrors.
keep_llama_build() {
  find "$CACHE/uv" -type f -name 'llama_cpp_python-*.whl' -exec ln -f {} "$WHEELS" \;
  "$release/.venv/bin/uv" cache clean -q --cache-dir "$CACHE/uv" llama-cpp-python roro-box
}

# llama.cpp is compiled for this very processor, and a card may move to another board.
forget_build_for_other_hardware() {
  local hardware
  hardware="$(llama_target) $(grep -m1 -E '^(Features|flags)' /proc/cpuinfo)"
  [[ ! -e $CACHE/built-for || $(<"$CACHE/built-for") == "$hardware" ]] || rm -r "$CACHE"
  mkdir -p "$WHEELS"
  echo "$hardware" >"$CACHE/built-for"
}

check_release() {
  as_box "$release/.venv/bin/python" -c 'import llama_cpp, roro_box.cli, roro_box.daemon' ||
    fail "the new version cannot be loaded"
}

ask_release() { as_box "$1/.venv/bin/python" "$1/scripts/install/box.py" "${@:2}"; }

switch_to_release() {
  local allowance=--may-lack-models
  if [[ -n $previous ]]; then
    ! ask_release "$previous" is-ready || allowance=''
    step=stopped
    stop_units
    take_snapshot
  fi
  step=switched
  start_release "$release" ${allowance:+"$allowance"} || {
    journalctl --unit roro-box --lines 25 --no-pager --output cat >&2
    fail "the new version did not come up healthy; its last lines are above"
  }
  step=finished
  drop_snapshot
  find "$PROGRAM/releases" -mindepth 1 -maxdepth 1 ! -samefile "$release" -exec rm -r {} +
}

make_current() {
  sync # after a power cut, `current` must name a whole version
  ln -sfn "$1" "$CURRENT.new" && mv -T "$CURRENT.new" "$CURRENT"
}

start_release() {
  make_current "$1" &&
    ln -sfn "$CURRENT/scripts/install/roro-box" "$COMMAND" &&
    cp -r "$1"/systemd/roro-* "$UNITS" &&
    systemctl daemon-reload &&
    systemctl enable --quiet roro-box.service roro-box-backup.timer &&
    systemctl start roro-box.service &&
    ask_release "$1" wait-until-healthy "${@:2}" &&
    systemctl start roro-box-backup.timer
}

stop_units() {
  local unit
  for unit in roro-box-backup.timer roro-box-backup.service roro-box.service; do
    [[ ! -e $UNITS/$unit ]] || systemctl stop "$unit"
  done
}

remove_units() {
  stop_units
  systemctl disable --quiet roro-box.service roro-box-backup.timer 2>/dev/null || true
  rm -rf "$UNITS"/roro-box{.service,-backup.service,-backup.timer} \
    "$UNITS/roro-.service.d/sandbox.conf" /var/lib/systemd/timers/stamp-roro-box-backup.timer
  rmdir "$UNITS/roro-.service.d" 2>/dev/null || true
  systemctl daemon-reload
  systemctl reset-failed 'roro-box*'
}

# Runs at any exit, also after Ctrl-C or a lost SSH connection, and must then run to its end.
undo_unfinished() {
  [[ $step != finished ]] || return 0
  set +e
  trap '' HUP INT PIPE TERM
  if [[ -z $previous ]]; then
    remove_units
    rm -f "$CURRENT" "$COMMAND"
    echo "Roro Box is not installed. Running this again reuses what was built and fetched." >&2
  elif [[ $step == building ]]; then
    echo "The installed version and its data are untouched." >&2
  else
    return_to_previous
  fi
  [[ -z $release || $release -ef $CURRENT ]] || rm -rf "$release"
}

finish_an_earlier_return() {
  [[ -e $RETURNING ]] || return 0
  say "Putting back the data of an upgrade that failed"
  finish_returning || fail "the data could not be put back from $RETURNING"
  [[ -z $previous ]] || systemctl start --no-block roro-box.service
}

return_to_previous() {
  say "Going back to the old version" >&2
  stop_units
  if [[ $step == stopped ]]; then
    drop_snapshot
  elif ! return_to_snapshot "$previous"; then
    echo "The data could not be put back. It is safe in $STATE; mend that, and run this again." >&2
    return
  fi
  if start_release "$previous" --may-lack-models; then
    echo "The old version is running again." >&2
  else
    echo "The old version does not start either; see: journalctl -u roro-box" >&2
  fi
}
