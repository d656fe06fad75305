"""Names for the array types that pass between modules."""

import numpy as np
from numpy.typing import NDArray

Masks = NDArray[np.bool_]
Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
