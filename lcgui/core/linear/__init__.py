"""Linear models, and the training by a solver that AdaBoost and the network share with them."""
