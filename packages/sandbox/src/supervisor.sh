# The first process of a container. Arguments: the size of the archive on standard input, and the marker.
# Standard output is: marker, the command's output, marker, its exit status on a line, an archive of collected files.

# `kill -1` below is safe only in a process namespace of our own.
[ $$ = 1 ] || exit 125

head -c "$1" | tar -xmf - -C / || exit 125
marker=$2
. /tmp/.home/job.sh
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
(launch)
status=$?
exec 2>/dev/null
kill -9 -1
printf '\001%s\002%s\n' "$marker" "$status"
[ $# = 0 ] || exec tar -cf - --no-recursion "$@"
