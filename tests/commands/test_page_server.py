"""The kernels of `catlab app`. test_browser.py drives its pages."""

import asyncio
from datetime import UTC, datetime, timedelta
from unittest.mock import AsyncMock, Mock

from catlab.commands.page_server import PageKernels


def test_a_kernel_is_abandoned_only_by_the_time_since_its_visit():
    long_ago = datetime.now(UTC) - timedelta(hours=1)
    kernel = Mock(last_activity=long_ago, kernel_spec=Mock(metadata={}))
    kernels = PageKernels(cull_idle_timeout=180)
    kernels._kernels["waited"], kernels.shutdown_kernel = kernel, AsyncMock()
    asyncio.run(kernels.cull_kernel_if_idle("waited"))
    kernels.shutdown_kernel.assert_not_called()
    kernel.last_activity = long_ago
    asyncio.run(kernels.cull_kernel_if_idle("waited"))
    kernels.shutdown_kernel.assert_called_once()
