import os

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# The lessons are stored with pictures in place of live widgets, so nbval reruns them that way.
os.environ["CATLAB_STATIC"] = "1"


def pytest_collectstart(collector):
    # nbval compares every output's text; drawings differ between platforms.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
