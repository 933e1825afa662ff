comparisons: { input: "=1+1=2,=1<>1,=2<1+2,=3<=3,=1>2,=2>=3,=0.1+0.2=0.3\n", output: "1,0,1,1,0,0,1\n" }
comparing text: { input: "x,=A1>0\n", output: "x,#VALUE!\n" }
the other branch is ignored: { input: "0,\"=IF(A1=0, 7, 1/A1)\",\"=if(A1, 1/A1, 9)+1\"\n", output: "0,7,10\n" }
an error in the condition: { input: "\"=IF(1/0, 1, 2)\",x\n", output: "#DIV/0!,x\n" }
too few arguments: { input: "\"=IF(1, 2)\",x\n", output: "#SYNTAX!,x\n" }
