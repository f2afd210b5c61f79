import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """A folder of traces that the project does not ship, holding `captured/` and `public/`."""
    folder = os.environ.get("TRACETUI_TRACES")
    if not folder:
        pytest.skip("TRACETUI_TRACES does not name a folder of outside traces")
    return Path(folder)
