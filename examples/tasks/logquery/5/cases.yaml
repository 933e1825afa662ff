json input:
  args: [--input, json, head 9]
  input: |
    {"a": {"b": 1.5e2, "c": {}, "d-e": [1, {"x": 1}, "q"]}, "2nd": "5m", "t": "2024-01-01T01:00:00+01:00", "n": null}
  output: "a.b=150 a.d_e=[1,null,q] _2nd=\"5m\" t=2024-01-01T00:00:00Z n=null\n"
json numbers are exact: { args: ["let c = a + b == 0.3 | fields c, d", x.jsonl], files: { x.jsonl: "{\"a\":0.1,\"b\":0.2,\"d\":12345678901234567890.5}\n" }, output: "c=true d=12345678901234567890.5\n" }
csv input: { args: [head 9, x.csv], files: { x.csv: "id,full name,took\n\n1,Ann Lee,90s\n\"2\",\"a,\"\"b\"\"\",\n" }, output: "id=1 full_name=\"Ann Lee\" took=1m30s\nid=\"2\" full_name=\"a,\\\"b\\\"\" took=null\n" }
bad lines are counted: { args: [count, x.csv, y.jsonl, z.log], files: { x.csv: "a,b\n1\n1,2\n\"1\"x,2\n", y.jsonl: "[1]\n{\"a\":1}\n{\n", z.log: "oops\n" }, output: "count=2\n", error: skipped 5 bad lines }
the option beats the name: { args: [--input, lines, head 9, x.csv], files: { x.csv: " a,b\r\n\n12\n" }, output: "line=\" a,b\"\nline=\"12\"\n" }
holes take as little as they can: { args: ['parse m "{a}-{b}:{}!" | drop m'], input: "m=\"x-y-z w:1:2!\"\nm=-007:!\n", output: "a=x b=\"y-z w\"\na=null b=7\n" }
what does not match passes: { args: ['parse m "{{{n}}}."'], input: "m={5s}.\nm={5s}x\nm=7\n", output: "m={5s}. n=5s\nm={5s}x\nm=7\n" }
bad patterns:
  - { args: ['parse m "{a}{b}"'], status: 3, error: query error at 9 }
  - { args: ['parse m "{a} {a}"'], status: 3, error: query error at 9 }
  - { args: ['parse m "{a"'], status: 3, error: query error at 9 }
a join:
  args: ['join "u.csv" on id']
  files: &users { u.csv: "id,role,team\n1,dev,x\n1,ops,y\n2,qa,z\n,ghost,w\n" }
  input: &visits "team=null id=1\nid=3\nid=2 role=boss\nn=0\n"
  output: "team=x id=1 role=dev\nteam=y id=1 role=ops\nid=2 role=boss team=z\n"
an anti join: { args: ['join anti "u.csv" on id'], files: *users, input: *visits, output: "id=3\nn=0\n" }
a left join with a query: { args: ['join left ("u.csv" | count by id) on id'], files: *users, input: *visits, output: "team=null id=1 count=2\nid=3\nid=2 role=boss count=1\nn=0\n" }
appending: { args: [--input, lines, 'append ("u.csv" | tail 1 | fields role)'], files: *users, input: "hi\n", output: "line=hi\nrole=ghost\n" }
faults in a source:
  - { args: ['join "absent.csv" on id'], status: 2, error: usage }
  - { args: [--strict, 'append "b.csv"'], files: { b.csv: "a,b\n\n1\n" }, status: 1, error: "b.csv:3: bad line" }
parameters are not passed down: { args: ["def inner() = a; def outer(a) = a * 10 + inner(); let r = outer(5)"], input: "a=1\n", output: "a=1 r=51\n" }
functions in measures and pipes: { args: ["def big(n) = n > 1; pipe big = where big(v); pipe both = run big | stats count(big(v - 1)), sum(v); run both"], input: "v=1\nv=2\nv=3\n", output: "count=1 sum_v=5\n" }
errors in definitions:
  - { args: ["def f(x) = f(x); count"], status: 3, error: query error at 12 }
  - { args: ["def len(x) = 1; count"], status: 3, error: query error at 5 }
  - { args: ["def f(x, x) = 1; count"], status: 3, error: query error at 10 }
  - { args: ["pipe p = run q; count"], status: 3, error: query error at 14 }
an unknown input format: { args: [--input, xml, count], status: 2, error: usage }
