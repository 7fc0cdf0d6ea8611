"""Why a model answers as it does, and what is wrong with a run."""
