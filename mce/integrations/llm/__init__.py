"""The model leg: the one place that starts a model. `run.run_llm` is the way in."""
