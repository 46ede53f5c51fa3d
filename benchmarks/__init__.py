"""Measurements of accuracy and speed.

`python -m benchmarks` times every analysis through every interface; its parts are in `survey/`.
Each of these answers one narrower question, and is run as `python -m benchmarks.NAME`:

    accuracy, fit_accuracy, scurve, forecast    are the answers right?
    assays, conclusions                         and those of the assays, and across wells?
    fitting                                     fits and distributions beside their peers
    speed, kernel                               categorization beside its peers, and its floor
    scaling                                     what ten times the series, points or plates cost
    latency, memory, cluster                    what the service costs, and how it scales
    chaos, conformance, refusals, installs      does it hold up?

The other modules are their data, peers and clocks.
"""
