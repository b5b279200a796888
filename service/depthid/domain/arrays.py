"""Names for the array types that cross stage boundaries."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]
Depth: TypeAlias = NDArray[np.uint16]  # millimetres along the optical axis; 0 means no reading
Floats: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]
