dates order one priority:
  - { args: add sweep, output: "Added #1\n" }
  - { args: add taxes --due 2032-04-30, output: "Added #2\n" }
  - { args: add leap --due 2032-02-29, output: "Added #3\n" }
  - { args: add attic --priority low --due 2020-01-01, output: "Added #4\n" }
  - args: list
    output: |
      #3 [ ] (normal) leap due 2032-02-29
      #2 [ ] (normal) taxes due 2032-04-30
      #1 [ ] (normal) sweep
      #4 [ ] (low) attic due 2020-01-01
a day that does not exist: { args: add x --due 2031-02-29, status: 2 }
