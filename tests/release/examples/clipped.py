import numpy as np


class Clipped:
    def __init__(self, lr=0.1, by_norm=False):
        self.lr, self.by_norm = lr, by_norm

    def init(self, params):
        return None

    def update(self, grad, state, params):
        if self.by_norm:
            return -self.lr * grad / max(1, np.linalg.norm(grad) / 100), state
        return -self.lr * np.clip(grad, -100, 100), state
