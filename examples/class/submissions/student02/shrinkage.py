import numpy as np


def soft(z, threshold):
    return np.sign(z) * np.maximum(np.abs(z) - threshold, 0)
