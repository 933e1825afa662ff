an unknown subcommand: { args: juggle, status: 2 }
a missing option: { args: wrap, input: "a\n", status: 2 }

wrap fills paragraphs:
  {
    args: wrap --width 9,
    input: "red  fox\nruns far\n\n\n \nold well-fed owl\n",
    output: "red fox\nruns far\n\nold\nwell-fed\nowl\n",
  }
wrap cuts long words: { args: wrap --width 4, input: "a bcdefghij k\n", output: "a\nbcde\nfghi\nj k\n" }
wrap justifies:
  { args: wrap --width 10 --justify, input: "a bb cc elephants go on\n", output: "a   bb  cc\nelephants\ngo on\n" }
wrap refuses no width: { args: wrap --width 0, input: "a\n", status: 3 }

table aligns:
  {
    args: table,
    input: "item,n,note\nfig,-1.5,ok\nquince,20,\n",
    output: "item   |    n | note\n-------+------+-----\nfig    | -1.5 | ok\nquince |   20 |\n",
  }
table with gaps and text:
  { args: table, input: "qty,code\n,7\n5,\"x,y\"\n", output: "qty | code\n----+-----\n    | 7\n  5 | x,y\n" }
table refuses a short row: { args: table, input: "a,b\n1\n", status: 3 }
table refuses no input: { args: table, status: 3 }

roman goes both ways: { args: roman, input: "1994\n\n mmxlix \n3999\nCD\n", output: "MCMXCIV\n2049\nMMMCMXCIX\n400\n" }
roman refuses a loose spelling: { args: roman, input: "5\nVX\n", status: 3 }
roman refuses 4000: { args: roman, input: "4000\n", status: 3 }

spell small numbers:
  {
    args: spell,
    input: "0\n13\n40\n-87\n905\n",
    output: "zero\nthirteen\nforty\nminus eighty-seven\nnine hundred five\n",
  }
spell skips empty scales:
  {
    args: spell,
    input: "2000019\n700000051000\n",
    output: "two million nineteen\nseven hundred billion fifty-one thousand\n",
  }
spell refuses 13 digits: { args: spell, input: "1000000000000\n", status: 3 }

base of whole numbers: { args: base --from 16 --to 36, input: "00FF\n-23\n-0\n", output: "73\n-z\n0\n" }
base cuts fractions:
  { args: base --from 10 --to 2, input: "0.1\n2.50\n3.0\n-0.001\n", output: "0.00011001\n10.1\n11\n0\n" }
base refuses a wrong digit: { args: base --from 8 --to 10, input: "78\n", status: 3 }
base refuses a prefix: { args: base --from 16 --to 10, input: "0x1f\n", status: 3 }
base refuses 37: { args: base --from 10 --to 37, input: "1\n", status: 3 }

rle encodes: { args: rle encode, input: "wwwwwwwwwwwwx  7\n\n\\\\\n", output: "12wx2 \\7\n\n2\\\\\n" }
rle decodes: { args: rle decode, input: "1a10b3\\4\\\\\n", output: "abbbbbbbbbb444\\\n" }
rle refuses a dangling count: { args: rle decode, input: "2a3\n", status: 3 }
rle refuses zero: { args: rle decode, input: "0a\n", status: 3 }

semver sorts:
  args: semver
  input: "1.10.0\n1.9.0\n1.9.0-rc.10\n1.9.0-rc.x\n1.9.0-rc\n1.9.0-rc.2\n"
  output: "1.9.0-rc\n1.9.0-rc.2\n1.9.0-rc.10\n1.9.0-rc.x\n1.9.0\n1.10.0\n"
semver ignores builds: { args: semver, input: "2.0.0+z-1\n2.0.0+a\n0.1.0\n", output: "0.1.0\n2.0.0+z-1\n2.0.0+a\n" }
semver finds the latest: { args: semver --latest, input: "1.2.0+b-1\n3.0.0-beta\n1.1.9\n", output: "1.2.0+b-1\n" }
semver refuses a leading zero: { args: semver, input: "1.0.0-rc.01\n", status: 3 }

cron steps:
  {
    args: [cron, "10-50/20 23 * * *", --after, "2030-12-31T23:30", --count, "2"],
    output: "2030-12-31T23:50\n2031-01-01T23:10\n",
  }
cron takes day or weekday:
  {
    args: [cron, "0 9 3 * 7", --after, "2024-01-01T00:00", --count, "3"],
    output: "2024-01-03T09:00\n2024-01-07T09:00\n2024-01-14T09:00\n",
  }
cron finds a leap day: { args: [cron, "5,6 */12 29 2 *", --after, "2024-03-01T00:00"], output: "2028-02-29T00:05\n" }
cron refuses a day that never comes: { args: [cron, "0 0 31 4 *", --after, "2024-01-01T00:00"], status: 3 }
cron refuses minute 60: { args: [cron, "60 * * * *", --after, "2024-01-01T00:00"], status: 3 }

calc is exact:
  { args: calc, input: "0.1 + 0.2\n2+3*4\n8/4/2\n-(1 - 8) / -2\n9-3-2\n", output: "3/10\n14\n1\n-7/2\n4\n" }
calc keeps names: { args: calc, input: "rate = 1/3\nrate = rate * 2\nrate + 1\n", output: "1/3\n2/3\n5/3\n" }
calc refuses a division by zero: { args: calc, input: "1\n1/(2-2)\n", status: 3 }
calc refuses an unknown name: { args: calc, input: "x + 1\n", status: 3 }
calc refuses leftovers: { args: calc, input: "1 2\n", status: 3 }

diff removes before it adds:
  {
    files: { o: "a\nb\nc\n", n: "a\nx\nc\nd\n" },
    args: diff o n,
    output: "  a\n- b\n+ x\n  c\n+ d\n2 added, 1 removed\n",
  }
diff breaks a tie:
  { files: { o: "a\nb\n", n: "b\na\n" }, args: diff o n, output: "- a\n  b\n+ a\n1 added, 1 removed\n" }
diff from an empty file: { files: { o: "", n: "z\n" }, args: diff o n, output: "+ z\n1 added, 0 removed\n" }
diff refuses a missing file: { files: { o: "a\n" }, args: diff o n, status: 3 }

ini types values:
  {
    args: ini,
    input: "; c\nz = -12\nb=true\nq = \"7\"\nu = a=b\ne =\n",
    output: "{\"b\":true,\"e\":\"\",\"q\":\"7\",\"u\":\"a=b\",\"z\":-12}\n",
  }
ini nests and reopens:
  {
    args: ini,
    input: "[s.t]\nk=1\n[a]\n[s]\nj=1.5\n[s.t]\nm=2\n",
    output: "{\"a\":{},\"s\":{\"j\":\"1.5\",\"t\":{\"k\":1,\"m\":2}}}\n",
  }
ini refuses a repeated key: { args: ini, input: "k=1\nk=2\n", status: 3 }
ini refuses a key as a section: { args: ini, input: "k=1\n[k.x]\n", status: 3 }

flatten keeps the order:
  {
    args: flatten,
    input: '{"z": [1, {"ok": true}], "a": null, "e": {}, "l": []}',
    output: "$.z[0] = 1\n$.z[1].ok = true\n$.a = null\n$.e = {}\n$.l = []\n",
  }
flatten quotes odd keys:
  { args: flatten, input: '{"a b": "é", "1x": {"_y": 2.5}}', output: "$[\"a b\"] = \"é\"\n$[\"1x\"]._y = 2.5\n" }
flatten of a scalar: { args: flatten, input: "3", output: "$ = 3\n" }
flatten refuses broken JSON: { args: flatten, input: "{", status: 3 }

toposort takes the first ready name: { args: toposort, input: "a: m\nz:\nb: a\nb: c\n", output: "c\nm\na\nb\nz\n" }
toposort refuses a cycle: { args: toposort, input: "x:\na: b\nb: a\n", status: 3 }
toposort refuses a line with no colon: { args: toposort, input: "a b\n", status: 3 }

cidr merges:
  { args: cidr, input: "10.0.1.0/24\n9.9.9.9\n10.0.0.0/24\n10.0.0.77\n", output: "9.9.9.9/32\n10.0.0.0/23\n" }
cidr splits a range:
  { args: cidr, input: "192.0.2.3-192.0.2.8\n", output: "192.0.2.3/32\n192.0.2.4/30\n192.0.2.8/32\n" }
cidr refuses host bits: { args: cidr, input: "10.0.0.1/24\n", status: 3 }

workdays steps:
  {
    args: workdays,
    input: "2024-03-01 + 1\n2024-03-03 - 1\n2024-03-02 + 0\n2024-02-26 + 10\n",
    output: "2024-03-04\n2024-03-01\n2024-03-02\n2024-03-11\n",
  }
workdays skips holidays:
  {
    args: workdays --holiday 2024-12-25 --holiday 2024-12-26 --holiday 2024-12-28,
    input: "2024-12-24 + 1\n2024-12-23 .. 2024-12-30\n",
    output: "2024-12-27\n4\n",
  }
workdays refuses a backward span: { args: workdays, input: "2024-03-05 .. 2024-03-04\n", status: 3 }
workdays refuses a wrong date: { args: workdays, input: "2023-02-29 + 1\n", status: 3 }

settle shares odd cents:
  { args: settle, input: "ida 10 max lea ida\n", output: "max pays ida 3.34\nlea pays ida 3.33\n" }
settle chooses again each time:
  { args: settle, input: "p 6 x\nq 4 x\nq 1.0 y\np 2 y\n", output: "x pays p 8.00\ny pays q 3.00\nx pays q 2.00\n" }
settle with nothing owed: { args: settle, input: "a 2.50 b\nb 2.5 a\n", output: "settled\n" }
settle refuses three decimals: { args: settle, input: "a 1.005 b\n", status: 3 }
