target: python
entry: python -m sheet.cli
