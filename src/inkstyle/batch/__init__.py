"""One runner of page tasks, for the command line, the Python API, the service and a cluster.

`tasks` says what a worker does, and `workers` and `cluster` where. `stream` yields one input's pages in order, and
`run` takes many inputs to their output files.
"""
