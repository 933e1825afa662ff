target: python
entry: python -m toolbox.cli
