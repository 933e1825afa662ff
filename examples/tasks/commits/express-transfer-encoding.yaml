repository: https://github.com/expressjs/express
commit: 18e5985b8a9d5e8423db0a9121f22bdaecd5b120
request: >-
  `res.send` adds a Content-Length header even when I have set Transfer-Encoding, and HTTP clients reject a response
  that has both. Don't add Content-Length when a Transfer-Encoding is set, whatever its value.
