# Becomes the command, and leaves a watchdog in its process group. Descriptor 3 closes when the parent asks for a
# stop or dies. The watchdog then asks the group to end, and after five seconds makes it.
(
  trap '' TERM
  read -r _
  kill -TERM 0
  kill -CONT 0
  tenths=0
  while [ $tenths -lt 50 ] && kill -0 $$; do
    sleep 0.1
    tenths=$((tenths + 1))
  done
  kill -KILL 0
) <&3 >/dev/null 2>&1 &
exec "$@" 3<&-
