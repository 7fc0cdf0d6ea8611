"""Each loss's branch in the kernels. This file does not import numba."""

CODES = range(4)
LOGISTIC_CODE, SOFTMAX_CODE, HINGE_CODE, SQUARES_CODE = CODES
