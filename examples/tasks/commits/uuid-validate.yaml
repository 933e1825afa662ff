repository: https://github.com/google/uuid
commit: 9ee7366e66c9ad96bab89139418a713dc584ae29
request: >-
  I want to check a string without making a UUID of it. Add `Validate(s string) error`, which returns nil for the
  standard form, the `urn:uuid:` form, the standard form in curly braces, and 32 hex digits. A wrong length, a wrong
  URN prefix and bad characters give the same errors as `Parse` does. 38 characters that are not enclosed in curly
  braces give "invalid bracketed UUID format".
