repository: https://github.com/unjs/scule
commit: 146ecd076373a0a295d7f9649c144226ddfb0c2d
request: >-
  Add `titleCase`. It works like `trainCase`, with the same options and a literal return type too, but joins the words
  with spaces and puts these minor words in lower case, however they were written: a, an, and, as, at, but, by, for,
  if, in, is, nor, of, on, or, the, to, with. So "foo-bar" gives "Foo Bar", "this-IS-aTitle" gives "This is a Title",
  and "" gives "".
