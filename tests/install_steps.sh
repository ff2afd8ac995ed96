#!/usr/bin/env bash
# What scripts/check-install does inside its throwaway system. The arguments name the steps.
set -euo pipefail
[[ $(hostname) == pantry && -d /home/owner/earlier ]] || { echo "run scripts/check-install" && exit 1; }
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR
set -E
cd /home/owner/roro-box

python=/opt/roro-box/current/.venv/bin/python

has() {
  local line is_found=false
  while IFS= read -r line; do
    echo "$line" >&2
    [[ $line != *"$1"* ]] || is_found=true
  done
  $is_found
}
lacks() { ! has "$1"; }
refuses() { if "${@:2}" >/tmp/said 2>&1; then false; else has "$1" </tmp/said; fi; }
get() { $python -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())' "$1"; }
process() { systemctl show --value --property MainPID roro-box; }
version() { readlink /opt/roro-box/current; }

until_ready() {
  for _ in {1..150}; do
    sleep 2
    # In one call, since the status outlives its process.
    [[ $(systemctl show --value --property StatusText,ActiveState roro-box | sort | xargs) != 'active ready' ]] ||
      return 0
  done
  false
}

# converses COMMAND PORT [OPTION...]
converses() {
  local reply
  reply=$(echo 'What is the capital of France?' | "$1" chat --port "$2" "${@:3}")
  has 'Roro: ' <<<"$reply"
  [[ $(get "http://127.0.0.1:$2/") == *'<html'* ]]
  get "http://127.0.0.1:$2/static/all.js" >/dev/null
}

is_well() {
  systemctl is-active roro-box roro-box-backup.timer
  roro-box contacts | has Mum
  converses roro-box 8090
}

# A copy of the checkout to spoil.
copy() { rm -rf /tmp/copy && cp -r . /tmp/copy; }

first_install() {
  cp -r . /tmp/open && chmod -R a+rX /tmp/open
  refuses 'needs root' setpriv --reuid nobody /tmp/open/install.sh
  refuses 'systemd is not running' unshare --mount sh -c 'mount -t tmpfs none /run && ./install.sh'
  refuses 'MB free' unshare --mount sh -c 'mount -t tmpfs -o size=9m none /opt && ./install.sh'
  printf '#!/bin/sh\necho armhf\n' >/tmp/dpkg && chmod +x /tmp/dpkg
  refuses '64-bit' unshare --mount sh -c 'mount --bind /tmp/dpkg /usr/bin/dpkg && ./install.sh'
  [[ ! -e /opt/roro-box ]]

  ./install.sh --data-from /home/owner/earlier | has '#/claim/'
  until_ready
  printf '%s\r\n' BEGIN:VCARD VERSION:3.0 FN:Mum TEL:5550100 END:VCARD >/home/owner/mum.vcf
  roro-box contacts import /home/owner/mum.vcf
  is_well
  refuses 'sudo roro-box' setpriv --reuid nobody roro-box link
}

sandbox() {
  systemd-analyze verify --man=no /etc/systemd/system/roro-box* bluealsa.service 2>&1 | lacks service
  systemd-analyze security roro-box roro-box-backup | grep Overall
  grep -E '^(Uid|Groups|CapEff|NoNewPrivs|Seccomp):' "/proc/$(process)/status"
  systemctl is-active avahi-daemon bluealsa
  setpriv --reuid roro-box --regid roro-box --init-groups \
    busctl call org.bluealsa /org/bluealsa org.freedesktop.DBus.ObjectManager GetManagedObjects
  get http://127.0.0.1:8090/health

  echo "A stick that is mounted after the start takes backups."
  mkdir -p /media/stick && mount -t tmpfs -o uid="$(id -u roro-box)" none /media/stick
  nsenter --target "$(process)" --mount --setuid "$(id -u roro-box)" touch /media/stick/written
  rm /media/stick/written
  printf '\n[backup]\nfolder = "/media/stick"\n' >>/var/lib/roro-box/data/config.toml
  systemctl start roro-box-backup
  compgen -G '/media/stick/*'

  if nsenter --target "$(process)" --mount touch /opt/written; then false; fi

  echo "A restore restarts the box within its process."
  local hung
  hung=$(process)
  roro-box contacts remove Mum
  roro-box restore /media/stick/*.zip
  [[ $(process) == "$hung" ]]
  until_ready
  is_well
  roro-box doctor || true # there is no sound card or radio

  echo "A box that hangs is started again."
  kill -STOP "$hung"
  timeout 240 tail --pid "$hung" -f /dev/null
  until_ready
  journalctl --unit roro-box | grep 'Watchdog timeout'
  is_well
}

upgrade() {
  local before code
  before=$(version) code=$(roro-box link | grep -o 'claim/.*')
  $python -c 'import requests, sys
requests.post("http://127.0.0.1:8090/auth/claim", headers={"Origin": "http://127.0.0.1:8090"},
              json={"code": sys.argv[1], "password": "a long enough password"}).raise_for_status()' "${code#*/}"
  # shellcheck disable=SC2016
  echo 'RORO_PHONE__CALLS_FOR=Mum & $Dad' >>/etc/default/roro-box
  /opt/roro-box/current/install.sh | lacks '#/claim/'
  [[ $(version) != "$before" && ! -e $before ]]
  is_well
}

broken_build() {
  local before running
  before=$(version) running=$(process)
  copy && sed -i 's/^aiohttp==.*/aiohttp==0.0.0/' /tmp/copy/requirements.lock
  refuses 'the build failed' /tmp/copy/install.sh
  [[ $(version) == "$before" && $(process) == "$running" ]]
}

# This version gets ready, spoils the database and dies.
broken_start() {
  local before
  before=$(version)
  mkdir -p /var/lib/roro-box/data/characters/added-with-sudo/by-root
  copy && cat >>/tmp/copy/roro_box/daemon.py <<'PYTHON'
async def speak_first(services):
    await services.memory.store.run(lambda db: db.execute("DELETE FROM state"))
    await asyncio.sleep(3)
    raise RuntimeError("broken on purpose")
PYTHON
  refuses 'The old version is running again' /tmp/copy/install.sh
  has 'broken on purpose' </tmp/said 2>/dev/null
  [[ $(echo /opt/roro-box/releases/*) == "$before" ]]
  is_well
}

interrupted() {
  local before
  before=$(version)
  setsid ./install.sh &
  while [[ $(version) == "$before" ]]; do kill -0 $! && sleep 1; done
  kill -HUP -- -$!
  if wait $!; then false; fi
  [[ $(version) == "$before" ]]
  is_well
}

# What a power cut leaves while a failed upgrade's data is being put back.
cut_while_returning() {
  systemctl stop roro-box
  (cd /var/lib/roro-box && tar -C data --exclude ./backups -cf returning.tar . && rm data/*.{db,toml,json})
  if systemctl start roro-box; then false; fi
  ./install.sh | lacks '#/claim/'
  has 0.0.0.0 </var/lib/roro-box/data/config.toml
  is_well
}

wheel_and_git() {
  local uv=/opt/roro-box/current/.venv/bin/uv source
  export UV_CACHE_DIR=/var/cache/roro-box/uv UV_FIND_LINKS=/var/cache/roro-box/wheels
  apt-get install -y -qq --no-install-recommends git >/dev/null
  $uv build -q --wheel --out-dir /tmp/dist
  for source in /tmp/dist/*.whl "git+file://$PWD"; do (
    cd "$(mktemp -d)"
    $uv venv -q --python "$python" && $uv pip install -q "$source"
    compgen -G '.venv/lib/*/site-packages/roro_box/config.example.toml'
    cp -r /var/lib/roro-box/models .
    RORO_MODELS_DIR=models .venv/bin/roro-box run --data-dir data --port 8190 2>log &
    until grep -q 'INFO ready' log; do kill -0 $! && sleep 1; done
    converses .venv/bin/roro-box 8190 --data-dir data
    .venv/bin/roro-box contacts add Mum 5550100 --data-dir data --port 8190
    kill $! && wait $!
    rm -rf models /home/owner/earlier/data && mv data /home/owner/earlier
  ); done
}

uninstall() {
  cp -al /var/cache/roro-box /var/cache/kept
  /opt/roro-box/current/install.sh --uninstall
  [[ ! -e /opt/roro-box && ! -L /usr/local/bin/roro-box && $(process) == 0 ]]
  find /etc/systemd | lacks roro 2>/dev/null
  lacks Roro </etc/bluetooth/main.conf 2>/dev/null
  cp -al /var/cache/kept /var/cache/roro-box
  ./install.sh
  is_well
  ./install.sh --uninstall --purge
  [[ ! -e /var/lib/roro-box && ! -e /var/cache/roro-box ]]
  if getent passwd roro-box; then false; fi
  compgen -G '/media/stick/*'
}

# With the data that the last box of wheel_and_git left.
without_models() {
  cp -al /var/cache/kept /var/cache/roro-box
  echo HF_ENDPOINT=http://127.0.0.1:9 >/etc/default/roro-box
  rm -r /home/owner/earlier/models
  ./install.sh --data-from /home/owner/earlier | has 'The box keeps trying'
  roro-box contacts | has Mum
  has 0.0.0.0 </var/lib/roro-box/data/config.toml
  systemctl status roro-box | grep -E 'Status: "(no model|downloading)'
}

for step; do
  printf '\n#### %s\n' "$step"
  "$step"
done
