"""Choose, fit and measure a model for each well."""
