target: python
entry: python -m bookkeeper.cli
