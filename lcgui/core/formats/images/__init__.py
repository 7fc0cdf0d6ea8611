"""Pictures: folders of them, CIFAR and IDX."""
