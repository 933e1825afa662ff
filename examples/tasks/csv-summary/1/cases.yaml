two groups from a file:
  files: { sales.csv: "shop,item,price\nwest,pen,4\neast,ink,1.5\nwest,pad,-1\n" }
  args: sales.csv --by shop --value price
  output: "group,count,sum,mean,min,max\neast,1,1.50,1.50,1.50,1.50\nwest,2,3.00,1.50,-1.00,4.00\n"
capitals sort first:
  args: "- --by k --value v"
  input: "k,v\nb,1\nB,2\né,3\n"
  output: "group,count,sum,mean,min,max\nB,1,2.00,2.00,2.00,2.00\nb,1,1.00,1.00,1.00,1.00\né,1,3.00,3.00,3.00,3.00\n"
exact halves:
  args: "- --by k --value v"
  input: "k,v\na,1.005\nb,-2.665\n"
  output: "group,count,sum,mean,min,max\na,1,1.01,1.01,1.01,1.01\nb,1,-2.67,-2.67,-2.67,-2.67\n"
quoted groups:
  args: "- --by k --value v"
  input: "k,v\n\"Oslo, NO\",10\n\"Oslo, NO\",9\n"
  output: "group,count,sum,mean,min,max\n\"Oslo, NO\",2,19.00,9.50,9.00,10.00\n"
empty values are ignored:
  args: "- --by k --value v"
  input: "k,v\na,\nb,2\nb,\n"
  output: "group,count,sum,mean,min,max\nb,1,2.00,2.00,2.00,2.00\n"
only a header: { args: "- --by k --value v", input: "k,v\n", output: "group,count,sum,mean,min,max\n" }
a missing file: { args: absent.csv --by k --value v, status: 2, error: absent.csv }
a missing column: { args: "- --by k --value weight", input: "k,v\na,1\n", status: 2, error: weight }
a word for a value: { args: "- --by k --value v", input: "k,v\na,1\na,ten\n", status: 3, error: row 3 }
NaN is no number: { args: "- --by k --value v", input: "k,v\na,NaN\n", status: 3, error: row 2 }
a long row: { args: "- --by k --value v", input: "k,v\na,1,2\n", status: 3, error: row 2 }
