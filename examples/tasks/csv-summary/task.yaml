target: python
entry: python -m csv_summary.cli
