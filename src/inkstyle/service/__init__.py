"""The web page and the HTTP API.

A request passes `guard` (who may ask) and `admission` (whether there is room), and gets a `job`. `api` parses it,
`reading` and `exporting` have the workers do it, and `downloads` presents the result.
"""
