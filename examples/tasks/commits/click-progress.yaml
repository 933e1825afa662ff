repository: https://github.com/pallets/click
commit: f316d5cb3aa89b57c14aee54da6ac9062ac5bec4
request: >-
  A progress bar with `update_min_steps=7` and a length of 20 ends at 14/20 with `show_pos=True`: the last steps never
  add up to the threshold. When the bar closes it should count those steps and show its true final position, whether
  it was iterated or driven by `update()`, and also when the threshold is above the length.
