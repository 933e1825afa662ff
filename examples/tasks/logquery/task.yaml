target: python
entry: python -m logquery.cli
