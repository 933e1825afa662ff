calc raises to powers: { args: calc, input: "2^3^2\n-3^2\n(-3)^2\n2*3^2\n(2/3)^-2\n", output: "512\n-9\n9\n18\n9/4\n" }
calc refuses a root: { args: calc, input: "4^0.5\n", status: 3 }
calc refuses zero to a negative power: { args: calc, input: "0^-1\n", status: 3 }
