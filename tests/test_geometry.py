import subprocess
import sys

THREADS = """
from concurrent.futures import ThreadPoolExecutor
from math import cos, sin, tau
from threading import Barrier
from exalted_mc import geometry

together = Barrier(4, timeout=60)

def cross_new_walls(north):
    for radius in range(100, 1000):
        ring = tuple((radius * cos(tau * n / 60), radius * sin(tau * n / 60)) for n in range(60))
        wall = geometry.obstacles((ring,), (), ())
        together.wait()
        assert wall.bars((-2000, north), (2000, north))
        assert geometry.contains(ring, (0, north))
        assert geometry.stretches(((-2000, north), (2000, north)), ring)

with ThreadPoolExecutor(4) as pool:
    list(pool.map(cross_new_walls, range(4)))
"""


def test_the_screen_the_seats_and_a_forecast_can_all_use_new_ground_at_once():
    """It has a process of its own, since it fails by crashing Python."""
    assert subprocess.run([sys.executable, "-c", THREADS], check=False).returncode == 0
