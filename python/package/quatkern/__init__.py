"""Batched SIMD quaternion kernels for numpy.

A rotation is the last axis of a plain array: x, y, z, w, or w, x, y, z with `scalar_first=True`. It
is normalised as it is read. The other axes broadcast. float32 stays float32, and everything else is
computed in float64. Angles are in radians unless `degrees=True`.

Bad input raises ValueError, which names the argument and the index. NaN stands for a missing value,
and gives NaN in an element-wise function.

The examples assume `import numpy as np` and `import quatkern as qk`.

>>> quarter_turn = qk.from_euler(90, "z", degrees=True)
>>> qk.rotate(quarter_turn, [1, 2, 3]).round(3)
array([-2.,  1.,  3.])
"""

import typing as _typing

from ._motion import *
from ._native import *
from ._native import __version__ as __version__
from ._sets import *
from ._tracks import *

# `help` lists only these. A type checker follows the imports above instead.
if not _typing.TYPE_CHECKING:
    __all__ = [_name for _name in dir() if not _name.startswith("_")]
