"""The processors for which the app ships kernels: the x86-64 psABI's levels, and 64-bit Arm."""

import os
import platform

_V2 = ("cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3")
_V3 = (*_V2, "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")
_V4 = (*_V3, "avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl")
IS_ARM = platform.machine().lower() in ("aarch64", "arm64")
# LLVM's name for each, the best first, and its features.
_X86 = {"x86-64-v4": _V4, "x86-64-v3": _V3, "x86-64-v2": _V2}
LEVELS = {"generic": ("neon",)} if IS_ARM else _X86


def numba_settings(level: str) -> dict[str, str]:
    features = ",".join(f"+{feature}" for feature in LEVELS[level])
    return {"NUMBA_CPU_NAME": level, "NUMBA_CPU_FEATURES": features}


def choose_level() -> None:
    """Have numba, here and in child processes, target the best level that this processor has."""
    if "NUMBA_CPU_NAME" in os.environ:
        return
    from llvmlite.binding import get_host_cpu_features

    present = dict.fromkeys(LEVELS["generic"], True) if IS_ARM else get_host_cpu_features()
    if possible := [level for level, needs in LEVELS.items() if all(map(present.get, needs))]:
        os.environ.update(numba_settings(possible[0]))
