repository: https://github.com/dtolnay/semver
commit: d92a4d8ff7d1a90caf9fcac9bf120c360455d8d9
request: >-
  Parsing an empty string as a `Version` says "unexpected end of input while parsing major version number", which
  confuses people. Give that case an error of its own: "empty string, expected a semver version". Every other input,
  white space included, keeps its present error.
