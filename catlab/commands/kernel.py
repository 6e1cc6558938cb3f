"""Kernels that run the Python in which catlab is installed."""

import sys
import uuid

from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from traitlets import default


class OwnKernelSpecs(KernelSpecManager):
    """`python3` is this interpreter, though another may be registered under that name."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        if kernel_name == NATIVE_KERNEL_NAME:
            # With no folder to search, Jupyter describes the interpreter that it runs in.
            return KernelSpecManager(parent=self, kernel_dirs=[]).get_kernel_spec(kernel_name)
        return super().get_kernel_spec(kernel_name)


class OwnKernelManager(AsyncKernelManager):
    @default("shutdown_wait_time")
    def _short_wait(self) -> float:
        """Now and then ipykernel hangs on its way out. It is told to end after half of this."""
        return 2.0

    if sys.platform == "linux":
        # Another process can take a port before the kernel binds it. A socket's name is its own.

        @default("transport")
        def _by_name(self) -> str:
            return "ipc"

        @default("ip")
        def _own_name(self) -> str:
            """With the @ it is no file, so it needs no folder and leaves nothing behind."""
            return f"@catlab-{uuid.uuid4().hex}" if self.transport == "ipc" else "127.0.0.1"

    @default("kernel_spec_manager")
    def _own_specs(self) -> KernelSpecManager:
        return OwnKernelSpecs()
