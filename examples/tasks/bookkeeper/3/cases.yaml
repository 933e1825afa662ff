includes are relative and may repeat: { args: check -f books/a.txt, files: { books/a.txt: "include sub/b.txt\ninclude sub/c.txt\n", books/sub/b.txt: "include c.txt\n", books/sub/c.txt: "2024-01-01 x\n a  1\n b\n" }, output: "ok: 2 transactions, 4 postings\n" }
an error in an included file: { args: check -f books/a.txt, files: { books/a.txt: "\n\ninclude b.txt\n", books/b.txt: "\n2024-01-01 x\n a  1\n" }, status: 1, error: "books/b.txt:2: too few postings" }
an include cycle: { args: check -f a.txt, files: { a.txt: "include b.txt\n", b.txt: "\ninclude a.txt\n" }, status: 1, error: "b.txt:2: include cycle" }
a missing include: { args: check, input: "include no such.txt\n", status: 1, error: "-:1: cannot include no such.txt" }
aliases replace a first segment once: { args: accounts, files: { n.txt: "alias c = k:cash\nalias k = wrong\n" }, input: "2024-01-01 x\n c  1\n z\ninclude n.txt\n2024-01-02 y\n c:tin  1\n cc  1\n z:c\n", output: "c\ncc\nk:cash:tin\nz\nz:c\n" }
a child is not opened by its parent: { args: check, input: "open 2024-01-01 a\n2024-01-01 x\n a  1\n a:b\n", status: 1, error: "-:4: account not open: a:b" }
the day of closing:
  - { args: check, input: "2024-01-05 x\n a  1\n b\nclose 2024-01-05 b\n", output: "ok: 1 transactions, 2 postings\n" }
  - { args: check, input: "2024-01-06 x\n a  1\n b\nclose 2024-01-05 b\n", status: 1, error: "-:3: account closed: b" }
assertions go by date: { args: check, input: "2024-01-02 y\n a  2 EUR = 3 EUR\n b\n2024-01-01 x\n a  1 EUR\n a  7 USD\n a:kid  5 EUR\n b\n", output: "ok: 2 transactions, 6 postings\n" }
a failed assertion outside the dates: { args: balance --to 2023-01-01, input: "2024-01-01 x\n a  2 EUR = 3 EUR\n b\n", status: 1, error: "-:2: assertion failed: expected 3.00 EUR, found 2.00 EUR" }
an assertion with no amount: { args: check, input: "2024-01-01 x\n a  = 3\n b  1\n", status: 1, error: "-:2: bad amount" }
print keeps tags and assertions: { args: print, input: "2024-01-01 x ; #z note #a=1 #a=2\n ; #lost\n a  2 GLD @ 3 EUR = 2 GLD ;#m\n b ; nothing#here\n", output: "2024-01-01 x  ; #a=2 #z\n  a  2.00 GLD @ 3.00 EUR = 2.00 GLD  ; #m\n  b  -6.00 EUR\n" }
tags are inherited:
  args: tags
  input: &trip |
    2024-06-01 * Night train ; #trip=oslo
      cost:rail  60 EUR
      cost:food  15 EUR ; #trip #meal
      bank
    2024-06-02 ! Lunch
      cost:food:out  8 ; #meal=noon
      costume  2
      cash
  output: "meal | 1\nmeal=noon | 1\ntrip | 1\ntrip=oslo | 2\n"
querying tags:
  - { args: accounts tag=trip=oslo, input: *trip, output: "bank\ncost:rail\n" }
  - { args: accounts tag=meal, input: *trip, output: "cost:food\ncost:food:out\n" }
under takes whole segments: { args: accounts under=cost and mark=pending, input: *trip, output: "cost:food:out\n" }
and binds more tightly: { args: accounts cash food and cur=EUR, input: *trip, output: "cash\ncost:food\n" }
parentheses and not: { args: "accounts not ( food or amt<0 ) and cur=", input: *trip, output: "costume\n" }
a description with a space: { args: [accounts, "desc=NIGHT T", and, "amt>=15.5"], input: *trip, output: "cost:rail\n" }
bad queries:
  - { args: accounts a and, status: 2, error: bad query }
  - { args: accounts ( a, status: 2, error: bad query }
  - { args: accounts mark=done, status: 2, error: bad query }
  - { args: accounts amt>ten, status: 2, error: bad query }
