the median of an odd count:
  args: "- --by k --value v --median"
  input: "k,v\na,10\na,1\na,2\n"
  output: "group,count,sum,mean,min,max,median\na,3,13.00,4.33,1.00,10.00,2.00\n"
the median of an even count:
  args: "- --by k --value v --median"
  input: "k,v\na,9\na,0.02\na,0\na,0.03\n"
  output: "group,count,sum,mean,min,max,median\na,4,9.05,2.26,0.00,9.00,0.03\n"
the median of no rows:
  { args: "- --by k --value v --median", input: "k,v\n", output: "group,count,sum,mean,min,max,median\n" }
