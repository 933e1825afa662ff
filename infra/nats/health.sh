# Alpine's images have wget, and Debian's have bash.
if command -v wget >/dev/null; then exec wget -q -O /dev/null http://127.0.0.1:8222/healthz; fi
exec bash -c 'exec 3<>/dev/tcp/127.0.0.1/8222 && printf "GET /healthz HTTP/1.0\r\n\r\n" >&3 && grep -q "200 OK" <&3'
