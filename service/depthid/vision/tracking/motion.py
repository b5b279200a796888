"""Where someone is likely to be: a constant-velocity Kalman filter on the floor, in seconds rather than frames."""

import math

AGILITY_M2_S3 = 1.5  # density of the random acceleration; lets a walker turn back within a second
COAST_S = 2.0  # an unseen walker's velocity fades in this time
MAX_VARIANCE_M2 = 0.8


class Motion:
    """The two axes behave alike, so they share one 2×2 covariance."""

    def __init__(self, x: float, y: float) -> None:
        self.x, self.y = x, y
        self.vx = self.vy = 0.0
        self._position_var, self._covariance, self._velocity_var = 0.01, 0.0, 1.0

    @property
    def variance_m2(self) -> float:
        return min(self._position_var, MAX_VARIANCE_M2)

    @property
    def speed_m_s(self) -> float:
        return math.hypot(self.vx, self.vy)

    def predict(self, elapsed_s: float) -> None:
        t = min(elapsed_s, 2 * COAST_S)
        fade = math.exp(-t / COAST_S)
        self.x += self.vx * COAST_S * (1 - fade)
        self.y += self.vy * COAST_S * (1 - fade)
        self.vx *= fade
        self.vy *= fade
        self._position_var += 2 * t * self._covariance + t * t * self._velocity_var + AGILITY_M2_S3 * t**3 / 3
        self._covariance += t * self._velocity_var + AGILITY_M2_S3 * t * t / 2
        self._velocity_var += AGILITY_M2_S3 * t

    def correct(self, x: float, y: float, variance_m2: float) -> None:
        position_gain = self._position_var / (self._position_var + variance_m2)
        velocity_gain = self._covariance / (self._position_var + variance_m2)
        dx, dy = x - self.x, y - self.y
        self.x += position_gain * dx
        self.y += position_gain * dy
        self.vx += velocity_gain * dx
        self.vy += velocity_gain * dy
        self._velocity_var -= velocity_gain * self._covariance
        self._position_var *= 1 - position_gain
        self._covariance *= 1 - position_gain
