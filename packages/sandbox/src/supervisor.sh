# The first process of a container. Arguments: the size of the archive on standard input, and the marker.
# Standard output is: marker, the command's output, marker, a line with its exit status or `memory`, and an archive
# of the collected files.

# `kill -1` below is safe only in a process namespace of our own.
[ $$ = 1 ] || exit 125

head -c "$1" | tar -xmf - -C / || exit 125
marker=$2
. /tmp/.home/launch.sh
cd /workspace || exit 125

# The runner holds standard input open for as long as it lives.
exec 3<&0 </dev/null
(
  read -r _
  while :; do
    kill -9 -1
    sleep 1
  done
) <&3 >/dev/null 2>&1 &
exec 3<&-

printf '\001%s\002' "$marker"
(
  # When memory runs out, the kernel picks the command first.
  { echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
  launch
)
status=$?
exec 2>/dev/null
kill -9 -1
for events in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
  while read -r event count; do
    [ "$event" = oom_kill ] && [ "$count" != 0 ] && status=memory
  done <"$events"
done
printf '\001%s\002%s\n' "$marker" "$status"
export TAR_OPTIONS=--no-unquote
[ $# = 0 ] || exec tar -cf - --no-recursion "$@"
