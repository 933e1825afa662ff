precedence: { args: ["let a = 10 - 4 - 3, b = 2 + 12 / 2 * 3, c = -(1 + 2) * - -2, d = x+1 > 1"], input: &one "x=1\n", output: "x=1 a=3 b=20 c=-6 d=true\n" }
exact arithmetic: { args: ["let a = 0.1 + 0.2 == 0.3, b = 1 / 7 * 7 == 1, c = -1 / 3, d = 99999999999999999999 + x"], input: *one, output: "x=1 a=true b=true c=-0.333333 d=100000000000000000000\n" }
remainders: { args: ["let a = 7 % -3, b = 5.5 % 2, c = 1 % 0, d = 1 / 0"], input: *one, output: "x=1 a=-2 b=1.5 c=null d=null\n" }
mixed types give null: { args: ['let a = true + 1, b = "a" * 2, c = -"a", d = "a" + "b", e = [1] + [2], f = y + 1'], input: *one, output: "x=1 a=null b=null c=null d=ab e=[1,2] f=null\n" }
let works in turn: { args: ["let c = a + b, a = c * 2 # twice | head 0\n| drop b"], input: "a=1 b=2\n", output: "a=6 c=3\n" }
unequal needs a value:
  - { args: ["where s != 200"], input: &statuses "s=200\ns=404\ns=null\nx=1\ns=ok\n", output: "s=404\ns=ok\n" }
  - { args: ["where null != s | count"], input: *statuses, output: "count=3\n" }
  - { args: ["where not s == 200 | count"], input: *statuses, output: "count=4\n" }
indexes: { args: ['let a = "héllo"[1], b = [4, 5][-2], c = [4][1], d = [4, 5][0.5], e = -[4][0]'], input: *one, output: "x=1 a=é b=4 c=null d=null e=-4\n" }
printing lists: { args: ['let a = [], b = ["a b", null, [1.50, true]]'], input: *one, output: "x=1 a=[] b=\"[a b,null,[1.5,true]]\"\n" }
comparing lists: { args: ["let a = [1, [2]] == [1.0, [2]], b = [1] == [true], c = [0, 1] contains x, d = [1] contains true, e = [1] < [2]"], input: *one, output: "x=1 a=true b=false c=true d=false e=false\n" }
expanding: { args: ["let v = if(n == 1, [7, 8], if(n == 2, [], v)) | expand v"], input: "v=0 n=1\nv=0 n=2\nv=0 n=3\n", output: "v=7 n=1\nv=8 n=1\nv=0 n=3\n" }
text functions: { args: ['let a = upper("aé"), b = len(trim(" a b\t")), c = replace("aaa", "aa", "b"), d = replace("ab", "", "-"), e = lower(x)'], input: *one, output: "x=1 a=Aé b=3 c=ba d=ab e=null\n" }
slices and padding: { args: ['let a = slice("abcdef", 1, -2), b = slice("abc", 5), c = slice([1, 2, 3], -9, 2), d = pad("ab", -4), e = pad("abc", 2)'], input: *one, output: "x=1 a=bcd b=\"\" c=[1,2] d=\"  ab\" e=abc\n" }
split and join: { args: ['let a = split("a,,b", ","), b = join(split("xyz", ""), "-"), c = join([1, null, "q"], "")'], input: *one, output: "x=1 a=[a,,b] b=x-y-z c=1nullq\n" }
rounding: { args: ["let a = round(2.5), b = round(-0.125, 2), c = round(250, -2), d = floor(-1.5), e = ceil(-1.5), f = abs(-2), g = round(1, 0.5)"], input: *one, output: "x=1 a=3 b=-0.13 c=300 d=-2 e=-1 f=2 g=null\n" }
conversions: { args: ['let a = number("-01.50"), b = number("1e3"), c = number(true), d = text(false), e = text(y), f = type(y), g = type([])'], input: *one, output: "x=1 a=-1.5 b=null c=1 d=\"false\" e=null f=\"null\" g=list\n" }
has and coalesce: { args: ['let a = has("n"), b = has("m"), c = coalesce(n, m, false, 1), d = if(1, 2, 3)'], input: "n=\n", output: "n=null a=true b=false c=false d=3\n" }
sorted and unique: { args: ['let a = sorted([null, [2], "a", [1], 3, true]), b = unique([2, 1, 2, true, 1])'], input: *one, output: "x=1 a=[true,3,a,[2],[1],null] b=[2,1,true]\n" }
errors in calls:
  - { args: ["let a = nope(1)"], status: 3, error: query error at 9 }
  - { args: ["where 1 + len(a, b)"], status: 3, error: query error at 11 }
  - { args: ["let a == 1"], status: 3, error: query error at 7 }
