repository: https://github.com/spf13/cast
commit: b7bd89a1ed9685385d57c034007b28d42c6a2fbb
request: >-
  Casting an empty `json.Number` to a number returns an error. It should give 0 and no error, for every numeric type,
  the unsigned ones included.
