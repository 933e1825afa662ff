one part: { call: parseDuration, with: [90s], returns: 90000 }
every unit: { call: parseDuration, with: [1w1d1h1m1s1ms], returns: 694861001 }
milliseconds are not minutes: { call: parseDuration, with: [5ms], returns: 5 }
spaces and capitals: { call: parseDuration, with: ["  2H   15M "], returns: 8100000 }
a fraction: { call: parseDuration, with: [1.25h], returns: 4500000 }
the sign covers all parts: { call: parseDuration, with: [-1m 30s], returns: -90000 }
a half rounds up: { call: parseDuration, with: [2.5ms], returns: 3 }
a negative half rounds down: { call: parseDuration, with: [-2.5ms], returns: -3 }
only the total is rounded: { call: parseDuration, with: [0.0004s 0.4ms], returns: 1 }
empty text: { call: parseDuration, with: [""], throws: RangeError }
no unit: { call: parseDuration, with: ["12"], throws: RangeError }
units out of order: { call: parseDuration, with: [5s 1m], throws: RangeError }
a repeated unit: { call: parseDuration, with: [1h 1h], throws: RangeError }
a space before the unit: { call: parseDuration, with: [3 h], throws: RangeError }
no digit before the point: { call: parseDuration, with: [.5h], throws: RangeError }
a sign in the middle: { call: parseDuration, with: [1h -5m], throws: RangeError }
a space after the sign: { call: parseDuration, with: ["- 5m"], throws: RangeError }
