"""Which model is best? Every one, tuned on the same folds, beside a baseline and yardsticks."""
