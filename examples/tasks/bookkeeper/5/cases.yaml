crumbs balance: { args: check, input: "2024-01-01 x\n a  3 GLD @ 3.333 EUR\n b  -10 EUR\n", output: "ok: 1 transactions, 2 postings\n" }
what is not a crumb:
  - { args: check, input: "2024-01-01 x\n a  3 GLD @ 3.335 EUR\n b  -10 EUR\n", status: 1, error: "-:1: unbalanced by 0.01 EUR" }
  - { args: check, input: "2024-01-01 x\n a  9.999 EUR\n b  -10 EUR\n", status: 1, error: "-:1: unbalanced by 0.00 EUR" }
a simple import:
  args: &import import --csv s.csv --rules r.txt
  files: { r.txt: &rules "account bank\ncolumns date, description, amount\n", s.csv: "2024-02-03,Shop,(4.5)\n2024/2/1,,\"+1,200\"\n2024-02-04,Nil,0.00\n" }
  output: "2024-02-01 * (none)\n  bank  1200.00\n  unknown  -1200.00\n\n2024-02-03 * Shop\n  bank  -4.50\n  unknown  4.50\n"
a continental statement:
  args: *import
  files: { r.txt: "# giro\naccount my bank\nseparator ;\nskip 1\ndates dmy\ndecimal ,\ncommodity EUR\ndefault misc\ncolumns _, date, description, description, out, in\n", s.csv: "head\n7;3.2.2024;\"Rent; flat\";\"two\n  rooms\";1.050,25;;extra\n" }
  output: "2024-02-03 * Rent, flat two rooms\n  my bank  -1050.25 EUR\n  misc  1050.25 EUR\n"
the first rule decides:
  args: *import
  files: { r.txt: "account bank\ncolumns date, description, amount\nwhen \"tea room\" use fun\nwhen \"TEA\" ignore\nwhen \"room\" use rent\n", s.csv: "2024-01-01,Old Tea Room,-3\n2024-01-02,Green tea,-2\n" }
  output: "2024-01-01 * Old Tea Room\n  bank  -3.00\n  fun  3.00\n"
a posting excuses one row:
  args: *import
  input: "2024-01-01 Typed by hand\n food  3\n bank\n"
  files: { r.txt: *rules, s.csv: "2024-01-01,First,-3\n2024-01-01,Second,-3.00\n" }
  output: "2024-01-01 * Second\n  bank  -3.00\n  unknown  3.00\n"
imports use the journal's decimals:
  args: *import
  input: "commodity JPY 0\nalias bank = other\n"
  files: { r.txt: "account bank\ncolumns date, description, amount\ncommodity JPY\ndates mdy\nseparator tab\n", s.csv: "3/4/2024\tFare\t-200\n" }
  output: "2024-03-04 * Fare\n  bank  -200 JPY\n  unknown  200 JPY\n"
bad rules:
  - { args: *import, files: { r.txt: "account bank\n\ncolumns date, description, in\n", s.csv: "" }, status: 1, error: "r.txt:3: bad rule" }
  - { args: *import, files: { r.txt: "skip 1\n" }, status: 1, error: "r.txt: missing account" }
bad rows:
  - { args: *import, files: { r.txt: *rules, s.csv: "2024-01-01,a,1\n\n2024-02-30,b,1\n" }, status: 1, error: "s.csv: bad row 2" }
  - { args: *import, files: { s.csv: "2024-01-01,a,\n" }, status: 1, error: "s.csv: bad row 1" }
gains first in first out:
  args: gains
  input: &trades |
    commodity GLD 0
    2022-01-01 Buy
      safe  2 GLD @ 10 EUR
      bank
    2022-06-01 Buy
      safe  2 GLD @@ 60 EUR
      bank
    2022-09-01 Buy
      safe  2 GLD @ 20 EUR
      bank
    2023-06-01 Sell
      safe  -3 GLD @ 25 EUR
      bank
  output: "2023-06-01 | safe | 2 GLD | 2022-01-01 | 20.00 EUR | 50.00 EUR | 30.00 EUR | long\n2023-06-01 | safe | 1 GLD | 2022-06-01 | 30.00 EUR | 25.00 EUR | -5.00 EUR | short\ntotal | 25.00 EUR\n"
gains last in first out: { args: gains --method lifo --from 2023, input: *trades, output: "2023-06-01 | safe | 2 GLD | 2022-09-01 | 40.00 EUR | 50.00 EUR | 10.00 EUR | short\n2023-06-01 | safe | 1 GLD | 2022-06-01 | 30.00 EUR | 25.00 EUR | -5.00 EUR | short\ntotal | 5.00 EUR\n" }
lots after selling the dearest: { args: lots --method highest, input: *trades, output: "safe | 2022-01-01 | 2 GLD | 10.00 EUR | 20.00 EUR\nsafe | 2022-09-01 | 1 GLD | 20.00 EUR | 20.00 EUR\n" }
lots at a date: { args: lots --to 2022-06, input: *trades, output: "safe | 2022-01-01 | 2 GLD | 10.00 EUR | 20.00 EUR\nsafe | 2022-06-01 | 2 GLD | 30.00 EUR | 60.00 EUR\n" }
no gains: { args: gains --to 2022, input: *trades, output: "total | 0.00\n" }
unit costs are exact: { args: lots, input: "2024-01-01 x\n a  3 GLD @@ 10 EUR\n b\n2024-01-02 y\n a  -1 GLD @ 4 EUR\n b\n", output: "a | 2024-01-01 | 2.00 GLD | 3.33 EUR | 6.67 EUR\n" }
selling too much:
  - { args: gains nothing, input: &short "2024-01-01 x\n a  1 GLD @ 5 EUR\n a  1 GLD\n b\n2024-01-02 y\n a  -2 GLD @ 6 EUR\n b\n", status: 1, error: "-:6: not enough GLD" }
  - { args: check, input: *short, output: "ok: 2 transactions, 5 postings\n" }
bad options of the new commands:
  - { args: lots --method average, status: 2, error: usage }
  - { args: import --csv s.csv, files: { s.csv: "" }, status: 2, error: usage }
