"""Python imports this at its start. Only the outermost test runner finds the variable set."""

import os

if "PLANMESH_REPORT" in os.environ:
    import planmesh_report

    planmesh_report.watch_unittest()
