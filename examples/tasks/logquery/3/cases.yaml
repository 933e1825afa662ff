groups in order of appearance:
  args: ["stats count(), sum(ms), avg(ms) by host"]
  input: &hits |
    host=b ms=10 user=ann
    host=a ms=5 user=bo
    host=b ms=slow user=bo
    ms=1
    host=b ms=25 user=cy
  output: "host=b count=3 sum_ms=35 avg_ms=17.5\nhost=a count=1 sum_ms=5 avg_ms=5\nhost=null count=1 sum_ms=1 avg_ms=1\n"
groups go by type: { args: ["count by v"], input: "v=1\nv=true\nv=\"1\"\nv=1.0\nv=\nx=1\n", output: "v=1 count=2\nv=true count=1\nv=\"1\" count=1\nv=null count=2\n" }
no records to summarise:
  - { args: ["stats count(), sum(a), avg(a), min(a), collect(a)"], output: "count=0 sum_a=0 avg_a=null min_a=null collect_a=[]\n" }
  - { args: ["count by a"] }
counting conditions: { args: ["stats count(ms > 5), count(user), distinct(user) as people"], input: *hits, output: "count=2 count_user=4 people=3\n" }
the spread: { args: ["stats median(ms), percentile(ms, 50) as a, percentile(ms, 75.5) as b, variance(ms)"], input: *hits, output: "median_ms=7.5 a=5 b=25 variance_ms=82.6875\n" }
picking values: { args: ["stats min(ms), max(ms), first(user), last(host), mode(user), mode(ms), collect(host)"], input: *hits, output: "min_ms=1 max_ms=slow first_user=ann last_host=b mode_user=bo mode_ms=10 collect_host=[b,a,b,b]\n" }
annotating: { args: ["annotate sum(v) as v, max(v) by k"], input: "v=1 k=a\nv=5 k=b\nv=2 k=a\n", output: "v=3 k=a max_v=2\nv=5 k=b max_v=5\nv=3 k=a max_v=2\n" }
top values: { args: ["top 2 v"], input: "v=z\nv=m\nv=q\nx=1\nv=q\nv=q\nv=y\n", output: "v=q count=3 percent=50\nv=m count=1 percent=16.7\n" }
removing duplicates: { args: ["dedup host | fields ms"], input: *hits, output: "ms=10\nms=5\nms=1\n" }
pivoting: { args: ["pivot k, v by h"], input: "h=1 k=cpu v=1\nh=2 k=mem v=2\nh=1 k=cpu v=3\nh=3 k=7 v=4\nh=2 k=h v=5\n", output: "h=1 cpu=3 mem=null\nh=2 cpu=null mem=2\nh=3 cpu=null mem=null\n" }
errors in measures:
  - { args: ["stats sum()"], status: 3, error: query error at 7 }
  - { args: ["stats sum(a), sum(a)"], status: 3, error: query error at 15 }
  - { args: ["stats percentile(a, 0)"], status: 3, error: query error at 7 }
  - { args: ["stats count() as k by k"], status: 3, error: query error at 7 }
  - { args: ["top 3 count"], status: 3, error: query error at 7 }
json output:
  args: [--output, json, 'let l = [1 / 3, "x", null]']
  input: |
    a="é \"q\"\t\\" b=true c="1" d=2.0
  output: |
    {"a":"é \"q\"\t\\","b":true,"c":"1","d":2,"l":[0.333333,"x",null]}
csv output: { args: [--output, csv, head 9], input: "a=\"x y\" b=1,2\nc=\"q\\\"\" a=null\n", output: "a,b,c\nx y,\"1,2\",\n,,\"q\"\"\"\n" }
csv with an empty cell alone: { args: [--output, csv, fields a], input: "b=1\na=2\n", output: "a\n\n2\n" }
a table: { args: [--output, table, head 9], input: "n=5 mix=1 note=\"a\\nb\"\nn=120 mix=x\nmix=22 note=é\n", output: "  n  mix  note\n---  ---  ----\n  5  1    a\\nb\n120  x\n     22   é\n" }
nothing to print:
  - { args: [--output, table, head 0], input: "a=1\n" }
  - { args: [--output, csv, drop a], input: "a=1\n" }
  - { args: [--output, json, drop a], input: "a=1\n", output: "{}\n" }
an unknown output format: { args: [--output, xml, count], status: 2, error: usage }
