"""The models that a run can ask: an endpoint, a batch API, a function, or a model in this process."""
