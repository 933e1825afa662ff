default:
  {
    call: render,
    with: ['{{ a | default:"x" }}{{ e | default:"y" | upper }}{{ z | default:"w" }}', { e: "", z: 0 }],
    returns: xY0,
  }
join with a bar: { call: render, with: ['{{ l | join:" | " }}', { l: [1, b] }], returns: 1 | b }
the argument is escaped: { call: render, with: ['{{ l | join:":&" }}', { l: [a, b] }], returns: "a:&amp;b" }
join of a string: { call: render, with: ['{{ s | join:"-" }}', { s: abc }], returns: abc }
no argument: { call: render, with: ["{{ l | join }}", { l: [] }], throws: SyntaxError }
