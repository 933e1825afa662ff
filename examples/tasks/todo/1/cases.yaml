an empty list: { args: list, output: "Nothing to do\n" }
order and closing:
  - { args: [add, Water ferns, --priority, low], output: "Added #1\n" }
  - { args: [add, Post parcel], output: "Added #2\n" }
  - { args: [add, Renew visa, --priority, high], output: "Added #3\n" }
  - { args: done 3, output: "Done #3\n" }
  - { args: list, output: "#2 [ ] (normal) Post parcel\n#1 [ ] (low) Water ferns\n" }
  - { args: list --all, output: "#2 [ ] (normal) Post parcel\n#1 [ ] (low) Water ferns\n#3 [x] (high) Renew visa\n" }
ids are not used again:
  - { args: add first, output: "Added #1\n" }
  - { args: remove 1, output: "Removed #1\n" }
  - { args: done 1, status: 3 }
  - { args: add second, output: "Added #2\n" }
an unknown command: { args: frobnicate, status: 2 }
blank text: { args: [add, "  "], status: 2 }
an unknown priority: { args: add x --priority urgent, status: 2 }
a damaged file is kept: { files: { todo.json: "{oops" }, args: add x, status: 4, leaves: { todo.json: "{oops" } }
another file: { files: { todo.json: "{oops" }, args: add x --file other.json, output: "Added #1\n" }
