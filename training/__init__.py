"""Train the network that forecasts cultures: `python -m training`. It sees no real readings."""
