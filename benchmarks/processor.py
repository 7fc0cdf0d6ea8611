"""Reports which instruction sets the kernels and the peers use, and can limit them to AVX2."""

import os
from importlib.util import find_spec

_AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma",
    "OPENBLAS_CORETYPE": "Haswell",
    "FAISS_OPT_LEVEL": "AVX2",  # where faiss has a library for each level
    "FAISS_SIMD_LEVEL": "AVX2",  # and where it has one for all
    "OPENCV_CPU_DISABLE": "AVX512-SKX",
    "ARROW_USER_SIMD_LEVEL": "AVX2",
}


def _numpy_levels() -> list[str]:
    import numpy as np

    extensions = np.show_config(mode="dicts")["SIMD Extensions"]
    return [*extensions["baseline"], *extensions.get("found", ())]


def _is_wider(level: str) -> bool:
    return any(mark in level for mark in ("512", "X86_V4", "Skylake", "Cooperlake", "Sapphire"))


def limit_to_avx2() -> None:
    """Limit the processes that start from now on to AVX2."""
    levels = _numpy_levels()
    if not {"AVX2", "X86_V3"} & set(levels):
        raise SystemExit("This processor has no AVX2.")
    os.environ.update(_AVX2, NPY_DISABLE_CPU_FEATURES=" ".join(filter(_is_wider, levels)))


def _in_use() -> dict[str, str]:
    """Return the instruction set that each library reports, once it is loaded."""
    import scipy.linalg  # noqa: F401  for its BLAS
    from threadpoolctl import threadpool_info

    from lcgui.core.kernels.vector.products import VECTOR_BYTES

    used = {"lcgui's kernels": f"{VECTOR_BYTES * 8}-bit vectors", "NumPy": _numpy_levels()[-1]}
    if find_spec("faiss"):
        import faiss

        levels = getattr(faiss, "SIMDConfig", None)
        used["faiss"] = levels.get_level_name() if levels else faiss.get_compile_options().strip()
    if find_spec("cv2"):
        import cv2

        features = cv2.getCPUFeaturesLine().replace("*", "").split()
        used["OpenCV"] = [name for name in features if not name.endswith("?")][-1]
    if find_spec("pyarrow"):
        import pyarrow

        used["Arrow"] = pyarrow.runtime_info().simd_level.upper()
    cores = {library.get("architecture") for library in threadpool_info()} - {None}
    return used | {"BLAS": " and ".join(sorted(cores)) or "the system's"}


def describe(limited: bool) -> None:
    """Print what is in use, and fail if a limit did not take effect."""
    used = _in_use()
    title = "Limited to AVX2" if limited else "With this processor's own instructions"
    print(f"{title}. " + "; ".join(f"{name}: {level}" for name, level in used.items()) + ".\n")
    if limited and (wider := [name for name, level in used.items() if _is_wider(level)]):
        raise SystemExit(f"Not limited to AVX2: {', '.join(wider)}.")
