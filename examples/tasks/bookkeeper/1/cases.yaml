check counts:
  args: check
  input: &books |
    2024-02-10 ! Rent
      expenses:home:rent  700
      assets:bank
    2024-02-01   *   Pay day ; early
      assets:bank    1,500.5

      ; between postings
      income:job
    2024-02-10 Corner shop
      expenses:food  9.25
      expenses:home  0.75
      assets:petty cash  -10
  output: "ok: 3 transactions, 7 postings\n"
an empty journal:
  - { args: balance, output: "---\n0.00  total\n" }
  - { args: check, output: "ok: 0 transactions, 0 postings\n" }
balance is aligned: { args: balance, input: *books, output: "  800.50  assets:bank\n  -10.00  assets:petty cash\n    9.25  expenses:food\n    0.75  expenses:home\n  700.00  expenses:home:rent\n-1500.50  income:job\n---\n    0.00  total\n" }
patterns come before depth: { args: balance RENT --depth 1 food, input: *books, output: "709.25  expenses\n---\n709.25  total\n" }
a tree: { args: balance --tree expenses, input: *books, output: "710.00  expenses\n  9.25    food\n700.75    home\n700.00      rent\n---\n710.00  total\n" }
a parent that sums to zero: { args: balance --tree, input: "2024-01-01 x\n a:b  1\n a:c\n", output: " 0.00  a\n 1.00    b\n-1.00    c\n---\n 0.00  total\n" }
empty accounts:
  - { args: balance, input: &zero "2024-01-01 x\n a  -0\n b\n", output: "---\n0.00  total\n" }
  - { args: balance --empty, input: *zero, output: "0.00  a\n0.00  b\n---\n0.00  total\n" }
accounts sort by segment: { args: accounts, input: "2024-01-01 x\n a b  1\n a:z  1\n a-c  1\n B  1\n a\n", output: "B\na\na:z\na b\na-c\n" }
register is by date: { args: register assets, input: *books, output: "2024-02-01 | Pay day | assets:bank | 1500.50 | 1500.50\n2024-02-10 | Rent | assets:bank | -700.00 | 800.50\n2024-02-10 | Corner shop | assets:petty cash | -10.00 | 790.50\n" }
both dates are included: { args: register bank --from 2024-02-10 --to 2024-02-10, input: *books, output: "2024-02-10 | Rent | assets:bank | -700.00 | -700.00\n" }
print gives whole transactions: { args: print bank, input: *books, output: "2024-02-01 * Pay day\n  assets:bank  1500.50\n  income:job  -1500.50\n\n2024-02-10 ! Rent\n  expenses:home:rent  700.00\n  assets:bank  -700.00\n" }
large sums are exact: { args: register b, input: "2024-01-01 x\n a  123456789012345678901234567890.01\n a  0.02\n b\n", output: "2024-01-01 | x | b | -123456789012345678901234567890.03 | -123456789012345678901234567890.03\n" }
an unbalanced file: { args: check -f my.txt, files: { my.txt: "; top\n\n2024-01-01 x\n a  1\n b  -3.5\n" }, status: 1, error: "my.txt:3: unbalanced by -2.50" }
bad first lines:
  - { args: check, input: "2023-02-29 x\n a  1\n b\n", status: 1, error: "-:1: bad date" }
  - { args: check, input: "2024-02-29 * ; x\n a  1\n b\n", status: 1, error: "-:1: missing description" }
bad postings:
  - { args: check, input: "\n a  1\n", status: 1, error: "-:2: stray posting" }
  - { args: check, input: "2024-01-01 x\n a::b  1\n b\n", status: 1, error: "-:2: bad account" }
  - { args: check, input: "2024-01-01 x\n a  1,00\n b\n", status: 1, error: "-:2: bad amount" }
a point with no decimals: { args: check, input: "2024-01-01 x\n a  1.\n b\n", status: 1, error: "-:2: bad amount" }
incomplete transactions:
  - { args: check, input: "2024-01-01 x\n a  5\n", status: 1, error: "-:1: too few postings" }
  - { args: check, input: "2024-01-01 x\n a 5\n b\n", status: 1, error: "-:1: two missing amounts" }
errors of form come first: { args: print, input: "2024-01-01 x\n a  1\n b  1\n2024-1-2 y\n", status: 1, error: "-:4: bad date" }
bad command lines:
  - { args: frobnicate, status: 2, error: usage }
  - { args: balance --depth 0, status: 2, error: usage }
  - { args: register --tree, status: 2, error: usage }
  - { args: check -f absent.txt, status: 2, error: usage }
