values are printed in one form: { args: [head 9], input: "  a=007.50   b=-0.0000004 c= d=true e=\"plain\" f=1e3 g=.5 h=-1.0000005\r\n\n", output: "a=7.5 b=0 c=null d=true e=plain f=1e3 g=.5 h=-1.000001\n" }
text is quoted when it must be:
  args: [head 9]
  input: |
    a="" b="12" c="null" d=x=y e=c:\tmp f="say \"hi\"\n" g="-1.5"
  output: |
    a="" b="12" c="null" d="x=y" e="c:\\tmp" f="say \"hi\"\n" g="-1.5"
a repeated name: { args: [tail 1], input: "z=0\na=1 b=2 a=3\n", output: "a=3 b=2\n" }
bad lines are skipped: { args: [count], input: "a=1\nhello\na=\"x\"b=2\n1a=2\na=\"\\q\"\nb=2\n", output: "count=2\n" }
strict reading: { args: [--strict, count, a.log, b.log], files: { a.log: "a=1\n", b.log: "a=1\n\noops\n" }, status: 1, error: "b.log:3: bad line" }
files are read in order: { args: [tail 2, b.log, a.log], files: { a.log: "n=3", b.log: "n=1\nn=2" }, output: "n=2\nn=3\n" }
counting nothing: { args: ["head 0 | count"], input: "a=1\n", output: "count=0\n" }
equality goes by type: { args: ["where v == 1 | fields n"], input: &ones "n=1 v=1.0\nn=2 v=\"1\"\nn=3 v=true\nn=4\n", output: "n=1\n" }
only true is true: { args: ["where not v | fields n"], input: *ones, output: "n=1\nn=2\nn=4\n" }
in a list: { args: ['where v in (null, "1", -1) | fields n'], input: *ones, output: "n=2\nn=4\n" }
ordering needs one type: { args: ["where v >= 0 or v < 0 | fields n"], input: *ones, output: "n=1\n" }
and binds more tightly: { args: ["where n == 1 or n > 2 and not n == 3 | fields n"], input: *ones, output: "n=1\nn=4\n" }
like and contains: { args: ['where p like "/[a]?*.js" or p contains "22"'], input: "p=/[a]b.js\np=/ab.js\np=/[a].js\np=/[a]b.json\np=22\np=x22\n", output: "p=/[a]b.js\np=x22\n" }
sorting mixed types:
  - { args: [sort v], input: &mixed "v=a\nx=1\nv=10\nv=true\nv=B\nv=9\nv=false\n", output: "v=false\nv=true\nv=9\nv=10\nv=B\nv=a\nx=1\n" }
  - { args: [sort v desc], input: *mixed, output: "v=a\nv=B\nv=10\nv=9\nv=true\nv=false\nx=1\n" }
sorting is stable: { args: ["sort a desc, b | fields n"], input: "n=1 a=1 b=1\nn=2 a=2 b=2\nn=3 a=2 b=1\nn=4 a=2 b=2\n", output: "n=3\nn=2\nn=4\nn=1\n" }
choosing fields: { args: ["fields c, a, c, b | drop b"], input: "a=1 b=2 c=3\nd=4\n", output: "c=3 a=1\n\n" }
renaming: { args: ["rename c as a, x as b, b as d"], input: "a=1 b=2 c=3\n", output: "d=2 a=3\n" }
words as names: { args: ["where `in` > 0\n| sort desc desc | fields count"], input: "in=1 desc=1 count=5\nin=1 desc=2 count=6\nin=0\n", output: "count=6\ncount=5\n" }
query errors:
  - { args: ["count | frob", absent.log], status: 3, error: query error at 9 }
  - { args: ["fields a, by"], status: 3, error: query error at 11 }
  - { args: ['where a == "x'], status: 3, error: query error at 12 }
  - { args: ["where (a"], status: 3, error: query error at 9 }
  - { args: ["where a < b < c"], status: 3, error: query error at 13 }
bad command lines:
  - { status: 2, error: usage }
  - { args: [--loud, count], status: 2, error: usage }
  - { args: [count, absent.log], status: 2, error: usage }
