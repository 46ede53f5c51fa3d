"""The parts of `python -m benchmarks`, which times every analysis through every interface.

What is timed: `analyses` (an operation with its options), on `datasets`, which are `synthetic` or
`real`, through `interfaces`. What it is set beside: `rivals` and `floors`. `cells` decides what
there is time for and measures it. `tables`, `conclusions`, `growth`, `files`, `readers` and
`start_up` print the sections.
"""
