"""Pictures: folders of them, CIFAR-10 and IDX."""
