three decimals: { args: register a, input: "2024-01-01 x\n a  1.005\n b\n", output: "2024-01-01 | x | a | 1.01 | 1.01\n" }
bad commodities and numbers:
  - { args: check, input: "2024-01-01 x\n a  1.000000001\n b\n", status: 1, error: "-:2: bad amount" }
  - { args: check, input: "2024-01-01 x\n a  1 eur\n b\n", status: 1, error: "-:2: bad amount" }
one missing amount for several commodities:
  - { args: print, input: &mixed "2024-01-01 x\n z\n a  2 USD\n a  3   EUR\n a  4\n", output: "2024-01-01 x\n  z  -4.00\n  z  -3.00 EUR\n  z  -2.00 USD\n  a  2.00 USD\n  a  3.00 EUR\n  a  4.00\n" }
  - { args: check, input: *mixed, output: "ok: 1 transactions, 4 postings\n" }
a running total of several commodities: { args: register a, input: *mixed, output: "2024-01-01 | x | a | 2.00 USD | 2.00 USD\n2024-01-01 | x | a | 3.00 EUR | 3.00 EUR, 2.00 USD\n2024-01-01 | x | a | 4.00 | 4.00, 3.00 EUR, 2.00 USD\n" }
a zero sum has no commodity: { args: balance, input: "2024-01-01 x\n a  2 USD\n b\n", output: " 2.00 USD  a\n-2.00 USD  b\n---\n     0.00  total\n" }
unbalanced in the first commodity: { args: check, input: "2024-01-01 x\n a  2 USD\n b  -3 EUR\n", status: 1, error: "-:1: unbalanced by -3.00 EUR" }
a total cost takes the sign: { args: print, input: "2024-01-01 x\n a  -3 GLD  @@  10 EUR\n b\n", output: "2024-01-01 x\n  a  -3.00 GLD @@ 10.00 EUR\n  b  10.00 EUR\n" }
print never rounds: { args: print, input: "2024-01-01 x\n a  1.50 GLD @ 0.333 EUR\n b\ncommodity GLD 0\n", output: "2024-01-01 x\n  a  1.5 GLD @ 0.333 EUR\n  b  -0.4995 EUR\n" }
only printing rounds: { args: register a, input: "commodity JPY 0\n2024-01-01 x\n a  -0.4 JPY\n a  -2.1 JPY\n b\n", output: "2024-01-01 | x | a | 0 JPY | 0 JPY\n2024-01-01 | x | a | -2 JPY | -3 JPY\n" }
bad costs:
  - { args: check, input: "2024-01-01 x\n a  1 EUR @ 2 EUR\n b\n", status: 1, error: "-:2: bad cost" }
  - { args: check, input: "2024-01-01 x\n a  1 GLD @@ -2 EUR\n b\n", status: 1, error: "-:2: bad cost" }
bad directives:
  - { args: check, input: "commodity EUR 9\n", status: 1, error: "-:1: bad directive" }
  - { args: check, input: "\nprice 2024-01-01 GLD 5\n", status: 1, error: "-:2: bad directive" }
a directive ends a transaction: { args: check, input: "2024-01-01 x\n a  1\ncommodity EUR 2\n b\n", status: 1, error: "-:4: stray posting" }
balance at cost:
  args: balance vault --cost
  input: &gold |
    price 2024-03-01 GLD 30 EUR
    price 2024-01-01 GLD 20 EUR
    price 2024-01-01 USD 0.75 EUR
    commodity GLD 1
    2024-01-10 One
      vault  2 GLD @ 19 EUR
      bank
    2024-03-10 Two
      vault  1 GLD @@ 31 EUR
      bank
  output: "69.00 EUR  vault\n---\n69.00 EUR  total\n"
balance at the latest price: { args: balance vault --value EUR, input: *gold, output: "90.00 EUR  vault\n---\n90.00 EUR  total\n" }
value by way of a third commodity: { args: balance vault --value USD --to 2024-02-29, input: *gold, output: "53.33 USD  vault\n---\n53.33 USD  total\n" }
register values each day: { args: register vault --value EUR, input: *gold, output: "2024-01-10 | One | vault | 40.00 EUR | 40.00 EUR\n2024-03-10 | Two | vault | 30.00 EUR | 70.00 EUR\n" }
no rate: { args: balance vault --value CHF, input: *gold, output: "3.0 GLD  vault\n---\n3.0 GLD  total\n" }
a later inverse price wins: { args: balance a --value EUR, input: "price 2024-01-01 USD 2 EUR\nprice 2024-01-02 EUR 4 USD\n2024-01-01 x\n a  10 USD\n b\n", output: "2.50 EUR  a\n---\n2.50 EUR  total\n" }
prices and commodities:
  - { args: prices, input: *gold, output: "2024-01-01 | GLD | 20.00 EUR\n2024-01-01 | USD | 0.75 EUR\n2024-03-01 | GLD | 30.00 EUR\n" }
  - { args: commodities, input: *gold, output: "EUR | 2\nGLD | 1\nUSD | 2\n" }
