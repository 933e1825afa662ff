toposort prints levels:
  { args: toposort --levels, input: "app: lib z\nlib: core\ndocs: z\n", output: "core z\ndocs lib\napp\n" }
toposort refuses a cycle in levels: { args: toposort --levels, input: "a: a\n", status: 3 }
