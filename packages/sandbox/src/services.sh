# Starts services, runs a command among them, and stops them. Arguments: NAME:PORT of each, `--`, and the command.

data=$TMPDIR/.services
mkdir -p "$data"
postgres=

first_of() {
  for program; do command -v "$program" && return; done
}

give_up() {
  echo "$1" >&2
  tail -n 5 "$data/log" >&2 2>/dev/null
  exit 69
}

# Waits until the command succeeds, for as long as the server that was started last lives.
await() {
  until "$@" 2>/dev/null; do
    kill -0 $! 2>/dev/null || give_up "It ended as it started."
    sleep 0.02
  done
}

start_postgres() {
  # Debian and Red Hat keep the server off the PATH.
  initdb=$(first_of initdb $(ls -dr /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb 2>/dev/null))
  [ -n "$initdb" ] || give_up "There is no initdb."
  "$initdb" -D "$data/postgres" -U postgres -A trust -E UTF8 --no-locale --no-sync >"$data/log" 2>&1 ||
    give_up "initdb failed."
  "$(dirname "$(readlink -f "$initdb")")/postgres" -D "$data/postgres" -h 127.0.0.1 -p "$1" -k "" -F \
    -c shared_buffers=16MB -c dynamic_shared_memory_type=mmap -c max_wal_size=64MB -c min_wal_size=32MB \
    >"$data/log" 2>&1 &
  postgres=$!
  await grep -q '^ready' "$data/postgres/postmaster.pid"
  export DATABASE_URL="postgresql://postgres@127.0.0.1:$1/postgres"
}

start_redis() {
  redis=$(first_of redis-server valkey-server)
  [ -n "$redis" ] || give_up "There is no redis-server."
  : >"$data/log"
  "$redis" --bind 127.0.0.1 --port "$1" --dir "$data" --save "" >"$data/log" 2>&1 &
  await grep -qi 'ready to accept' "$data/log"
  export REDIS_URL="redis://127.0.0.1:$1"
}

# Whoever wants a browser starts it.
start_chromium() {
  CHROMIUM=$(first_of chromium chromium-browser google-chrome) && export CHROMIUM
}

while [ "$1" != -- ]; do
  "start_${1%:*}" "${1#*:}"
  shift
done
shift
"$@"
status=$?
# Postgres leaves shared memory behind unless it is asked to stop.
[ -z "$postgres" ] || { kill -QUIT "$postgres" && wait "$postgres"; } 2>/dev/null
exit $status
