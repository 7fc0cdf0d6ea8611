"""Each loss's branch in the kernels. This file does not import numba."""

LOGISTIC_CODE, SOFTMAX_CODE, HINGE_CODE, SQUARES_CODE = range(4)
