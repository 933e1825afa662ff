paths: { call: render, with: ["{{a.b}} and {{ list.1 }}", { a: { b: 7 }, list: [x, y] }], returns: 7 and y }
missing and false values:
  { call: render, with: ["[{{ a.b.c }}|{{ n }}|{{ z }}|{{ f }}]", { n: null, z: 0, f: false }], returns: "[||0|false]" }
inherited properties: { call: render, with: ["[{{ constructor }}{{ a.toString }}]", { a: {} }], returns: "[]" }
escaping: { call: render, with: ["<p>{{ s }}", { s: '<"R&D''s">' }], returns: "<p>&lt;&quot;R&amp;D's&quot;&gt;" }
values are not templates: { call: render, with: ["{{ s }}", { s: "{{ t }}", t: 1 }], returns: "{{ t }}" }
filters come before escaping: { call: render, with: ["{{ s | trim | upper }}", { s: " a<b " }], returns: A&lt;B }
raw anywhere: { call: render, with: ["{{ s|raw|lower }}", { s: <B> }], returns: <b> }
lengths:
  {
    call: render,
    with: ["{{ s | length }} {{ l | length }} {{ n | length }}", { s: a&c, l: [1, 2], n: 55 }],
    returns: 3 2 0,
  }
an empty array is false: { call: render, with: ["{% if l %}some{% else %}none{% endif %}", { l: [] }], returns: none }
if not: { call: render, with: ["{%if not z%}a{%endif%}{% if not o %}b{% endif %}", { z: 0, o: {} }], returns: a }
loop variables:
  call: render
  with: ["{% for x in l %}{{ loop.index }}={{ x }}{% if not loop.last %}, {% endif %}{% endfor %}", { l: [p, q] }]
  returns: 1=p, 2=q
nested loops restore names:
  call: render
  with:
    [
      "{% for x in l %}{% for x in x %}{{ x }}{% endfor %}:{{ loop.first }} {% endfor %}{{ x }}",
      { l: [[1, 2], [3]], x: out },
    ]
  returns: 12:true 3:false out
a loop over a string: { call: render, with: ["[{% for x in s %}{{ x }}{% endfor %}]", { s: abc }], returns: "[]" }
comments: { call: render, with: ["a{# {{ b }}\n{% if #}c\n", {}], returns: "ac\n" }
an open tag: { call: render, with: ["a {{ b", {}], throws: SyntaxError }
an open block: { call: render, with: ["{% if a %}b", {}], throws: SyntaxError }
the wrong end: { call: render, with: ["{% if a %}b{% endfor %}", {}], throws: SyntaxError }
a stray else: { call: render, with: ["{% else %}", {}], throws: SyntaxError }
an unknown tag: { call: render, with: ["{% include x %}", {}], throws: SyntaxError }
an unknown filter that is not rendered:
  { call: render, with: ["{% if a %}{{ b | shout }}{% endif %}", {}], throws: SyntaxError }
