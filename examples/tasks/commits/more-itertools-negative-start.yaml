repository: https://github.com/more-itertools/more-itertools
commit: 43decdd76072519fbf1392fb3d066ad26601c147
request: >-
  `iter_index` takes a negative `start` or `stop` for a list, counting from the end, but raises ValueError for a plain
  iterator. It should give the same indexes for both: `iter_index(iter('AABCADEAF'), 'A', start=-3)` gives 7.
