"""What the decision tree, the random forest and gradient boosting share."""
