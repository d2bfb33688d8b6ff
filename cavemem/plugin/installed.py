"""The plugins of this environment."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cavemem.plugin.host import Host


@cache
def installed() -> "Host":
    from cavemem.plugin.host import Host  # 60 ms, which hooks and most commands do without

    return Host()
