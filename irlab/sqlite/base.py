import sqlite3
import threading
import time

from django.db.backends.sqlite3 import base

TURN = threading.Lock()
RETRY_AFTER = 0.0005  # seconds


class DatabaseWrapper(base.DatabaseWrapper):
    """SQLite makes contending writers sleep and retry, so an unlucky one waits for seconds.

    Here a process's transactions take turns, and each starts the moment the last one ends.
    While another process writes, it is retried often enough to get in at the first gap.
    """

    has_turn = False

    def _start_transaction_under_autocommit(self) -> None:
        timeout = self.settings_dict["OPTIONS"]["timeout"]
        self.has_turn = TURN.acquire(timeout=timeout)
        try:
            with self.wrap_database_errors:
                self._begin(timeout)
        except BaseException:
            self._end_turn()
            raise

    def _begin(self, timeout: float) -> None:
        """With the write lock, since a reader that asks for it later can be refused outright."""
        deadline = time.monotonic() + timeout
        self.connection.execute("PRAGMA busy_timeout=0")
        try:
            while True:
                try:
                    self.connection.execute("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                        raise
                time.sleep(RETRY_AFTER)
        finally:
            self.connection.execute(f"PRAGMA busy_timeout={1000 * timeout}")

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]
        self._end_turn()  # a commit that fails is followed by a rollback

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._end_turn()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        if self.has_turn:
            self.has_turn = False
            TURN.release()
