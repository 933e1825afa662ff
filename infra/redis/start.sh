# The password goes in on standard input, so that no list of processes shows it.
password=$(printf %s "${REDISCLI_AUTH:?set it to the password}" | sed 's/[\\"]/\\&/g')
exec redis-server /etc/planmesh/redis.conf - <<END
requirepass "$password"
END
