"""Jobs stop short of filling a disk, so that searches and judgments can still be stored."""

import errno
import shutil
from pathlib import Path

RESERVE_MB = 32


def require_room(folder: Path, size: int = 0) -> None:
    if shutil.disk_usage(folder).free - size < RESERVE_MB << 20:
        cause = f"The disk is full, but for the {RESERVE_MB} MB that are kept for judgments"
        raise OSError(errno.ENOSPC, cause)
