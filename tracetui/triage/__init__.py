"""Does the walk before anyone asks: one alert for each failed run, at rest or as a service.

`intake` reads the sources, `spool` holds recent runs, `service` decides when a run is judged, `alerts` says
what is said about it, `delivery` hands that to a command, and `state` carries all of it over a restart.
"""
