"""Continue a series: its members, their backtest and combination, and the band."""
