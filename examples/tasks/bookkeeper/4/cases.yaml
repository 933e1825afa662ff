months with a gap:
  args: balance --by month cost
  input: &year |
    2024-01-15 A
      cost:food  10
      bank
    2024-03-31 B
      cost:food  5
      cost:rent  20
      bank
  output: "account | 2024-01 | 2024-02 | 2024-03 | total\ncost:food | 10.00 | 0.00 | 5.00 | 15.00\ncost:rent | 0.00 | 0.00 | 20.00 | 20.00\ntotal | 10.00 | 0.00 | 25.00 | 35.00\n"
cumulative quarters: { args: balance --by quarter --cumulative --depth 1 --from 2023-12 --to 2024-Q2, input: *year, output: "account | 2023-Q4 | 2024-Q1 | 2024-Q2\nbank | 0.00 | -35.00 | -35.00\ncost | 0.00 | 35.00 | 35.00\ntotal | 0.00 | 0.00 | 0.00\n" }
weeks across a new year: { args: balance a --by week, input: "2024-12-29 x\n a  1\n b\n2024-12-30 y\n a  -1\n b\n", output: "account | 2024-W52 | 2025-W01 | total\na | 1.00 | -1.00 | 0.00\ntotal | 1.00 | -1.00 | 0.00\n" }
no span:
  - { args: balance nothing --by year, input: *year }
  - { args: balance nothing --by year --from 2024 --to 2024, input: *year, output: "account | 2024 | total\ntotal | 0.00 | 0.00\n" }
a week as dates: { args: register bank --from 2024-W13 --to 2024-W13, input: *year, output: "2024-03-31 | B | bank | -25.00 | -25.00\n" }
bad periods:
  - { args: balance --from 2024-W53, status: 2, error: usage }
  - { args: balance --from 2024-02 --to 2024-01, status: 2, error: usage }
options that need others:
  - { args: balance --by month --tree, status: 2, error: usage }
  - { args: balance --cumulative, status: 2, error: usage }
  - { args: register --forecast, status: 2, error: usage }
  - { args: closing, status: 2, error: usage }
month ends: { args: register a --forecast --to 2023, input: &rent "every month from 2023-01-31 until 2023-03-31: Rent\n a  5\n b\n", output: "2023-01-31 | Rent | a | 5.00 | 5.00\n2023-02-28 | Rent | a | 5.00 | 10.00\n2023-03-31 | Rent | a | 5.00 | 15.00\n" }
recurring is ignored without a forecast: { args: check, input: *rent, output: "ok: 0 transactions, 0 postings\n" }
a forecast starts after the last transaction: { args: print --forecast --to 2024-01, input: "every 2 week from 2024-01-01: Gym ; #fit\n a  5\n b\n2024-01-15 Real\n a  1\n b\n", output: "2024-01-15 Real\n  a  1.00\n  b  -1.00\n\n2024-01-29 ! Gym  ; #fit\n  a  5.00\n  b  -5.00\n" }
bad recurring transactions:
  - { args: check, input: "every 2 weeks from 2024-01-01: x\n a  5\n b\n", status: 1, error: "-:1: bad directive" }
  - { args: check, input: "every year from 2024-01-01: x\n a  5\n b  -4\n", status: 1, error: "-:1: unbalanced by 1.00" }
a budget that changes:
  args: budget
  input: &plan |
    budget food  80 EUR from 2024-03
    budget food  40 EUR from 2024-01
    2024-01-05 x
      food:out  5 EUR
      food  9 USD
      bank
    2024-03-05 y
      food  50 USD @ 2 EUR
      bank
  output: "2024-01 | food | 5.00 EUR | 40.00 EUR | 35.00 EUR | 13%\n2024-02 | food | 0.00 EUR | 40.00 EUR | 40.00 EUR | 0%\n2024-03 | food | 100.00 EUR | 80.00 EUR | -20.00 EUR | 125% | over\n"
carrying starts with the span: { args: budget --carry --from 2024-02, input: *plan, output: "2024-02 | food | 0.00 EUR | 40.00 EUR | 40.00 EUR | 0%\n2024-03 | food | 100.00 EUR | 120.00 EUR | 20.00 EUR | 83%\n" }
a budget of zero: { args: budget --from 2023-12, input: "budget a  0 from 2024-01\n2024-01-01 x\n a  1\n b\n", output: "2024-01 | a | 1.00 | 0.00 | -1.00 | - | over\n" }
a bad budget: { args: check, input: "budget a  -5 from 2024-01\n", status: 1, error: "-:1: bad directive" }
closing two commodities: { args: closing food --to 2024, input: *plan, output: "2024-12-31 * Closing entry\n  food  -59.00 USD\n  food:out  -5.00 EUR\n  equity:retained  5.00 EUR\n  equity:retained  59.00 USD\n" }
closing into an account:
  - { args: closing cost --to 2024-02 --into own:past, input: *year, output: "2024-02-29 * Closing entry\n  cost:food  -10.00\n  own:past  10.00\n" }
  - { args: closing --to 2023, input: *year }
