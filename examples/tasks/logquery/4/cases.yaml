times are printed in UTC: { args: [head 1], input: "a=2024-03-01T00:30:00.5+01:00 b=2023-12-31T23:00:00.000-02:30\n", output: "a=2024-02-29T23:30:00.500Z b=2024-01-01T01:30:00Z\n" }
durations are printed in one form: { args: [head 1], input: "a=90m b=1s36h c=-0.0015s d=0d e=5ms\n", output: "a=1h30m b=1d12h1s c=-2ms d=0s e=5ms\n" }
what stays text: { args: ["let a = type(a), b = type(b), c = type(c)"], input: "a=2023-02-29T00:00:00Z b=2024-01-01 c=5w d=\"5m\" e=\"2024-01-01T00:00:00Z\"\n", output: "a=text b=text c=text d=\"5m\" e=\"2024-01-01T00:00:00Z\"\n" }
arithmetic on times: { args: ["let a = @2024-03-01 - @2024-02-28T12:00:00Z, b = 36h + @2024-12-31, c = @2024-01-01 + 1, d = @2024-01-01 - 1ms"], input: &one "x=1\n", output: "x=1 a=1d12h b=2025-01-01T12:00:00Z c=null d=2023-12-31T23:59:59.999Z\n" }
arithmetic on durations: { args: ["let a = 1h / 40m, b = 1s / 3 * 3, c = 1.5 * -1m, d = 1s / 0s, e = 1h % 7m, f = 60s == 1m, g = 1s > 0"], input: *one, output: "x=1 a=1.5 b=999ms c=-1m30s d=null e=null f=true g=false\n" }
the new sort order: { args: [sort v], input: "v=a\nv=2024-01-01T00:00:00Z\nv=1h\nv=5m\nv=99999999\n", output: "v=99999999\nv=5m\nv=1h\nv=2024-01-01T00:00:00Z\nv=a\n" }
converting times: { args: ['let a = time(86400.25), b = seconds(@1970-01-01T01:00:00Z), c = duration("-2m"), d = duration(61), e = seconds(1500ms), f = time("soon")'], input: *one, output: "x=1 a=1970-01-02T00:00:00.250Z b=3600 c=-2m d=1m1s e=1.5 f=null\n" }
buckets: { args: ["let a = bucket(@2024-05-05T10:44:59Z, 15m), b = bucket(@1969-12-31T23:30:00Z, 1h), c = bucket(@2024-01-01, 0s)"], input: *one, output: "x=1 a=2024-05-05T10:30:00Z b=1969-12-31T23:00:00Z c=null\n" }
formatting: { args: ['let a = format(@2024-03-04T05:06:07Z, "%a_%d/%m/%Y_%H.%M.%S_%%d_%j%")'], input: *one, output: "x=1 a=Mon_04/03/2024_05.06.07_%d_%j%\n" }
measures of durations: { args: ["stats sum(d), avg(d), median(d) by k"], input: "k=a d=1s\nk=a d=2s\nk=a d=1m\nk=b d=1s\nk=b d=4\n", output: "k=a sum_d=1m3s avg_d=21s median_d=2s\nk=b sum_d=4 avg_d=4 median_d=4\n" }
times in json: { args: [--output, json, head 1], input: "t=2024-01-01T00:00:00Z d=61s\n", output: "{\"t\":\"2024-01-01T00:00:00Z\",\"d\":\"1m1s\"}\n" }
a timeline fills gaps: { args: ["timeline 1d on t count(), max(v)"], input: "t=2024-01-03T01:00:00Z v=1\nt=never v=9\nt=2024-01-01T23:59:59Z v=2\nt=2024-01-03T00:00:00Z v=3\n", output: "t=2024-01-01T00:00:00Z count=1 max_v=2\nt=2024-01-02T00:00:00Z count=0 max_v=null\nt=2024-01-03T00:00:00Z count=2 max_v=3\n" }
a timeline of nothing: { args: ["timeline 1h on t count() | count"], input: *one, output: "count=0\n" }
a moving window: { args: ["window 2 sum(v) as v by k"], input: "k=a v=1\nk=b v=10\nk=a v=2\nk=a v=4\n", output: "k=a v=1\nk=b v=10\nk=a v=3\nk=a v=6\n" }
deltas skip nulls: { args: ["delta v as d by k | fields d"], input: "k=a v=5\nk=b v=1m\nk=a\nk=a v=3\nk=b v=90s\n", output: "d=null\nd=null\nd=null\nd=-2\nd=30s\n" }
sessions of two users:
  args: ["sessions 10m on t by u"]
  input: |
    u=a t=2024-01-01T10:20:01Z
    u=b t=2024-01-01T10:00:00Z
    u=a t=2024-01-01T10:00:00Z
    u=a t=2024-01-01T10:10:00Z
    u=c
  output: |
    u=a start=2024-01-01T10:00:00Z end=2024-01-01T10:10:00Z length=10m events=2
    u=b start=2024-01-01T10:00:00Z end=2024-01-01T10:00:00Z length=0s events=1
    u=a start=2024-01-01T10:20:01Z end=2024-01-01T10:20:01Z length=0s events=1
errors about time:
  - { args: ["where t > @2024-02-30"], status: 3, error: query error at 11 }
  - { args: ["window 0 count()"], status: 3, error: query error at 8 }
  - { args: ["timeline 0s on t count()"], status: 3, error: query error at 10 }
  - { args: ["sessions 1m on t by end"], status: 3, error: query error at 21 }
