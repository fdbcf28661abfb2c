import threading

from django.db.backends.sqlite3 import base

TURN = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    """SQLite makes contending writers sleep and retry, so an unlucky one waits for seconds.

    Here a process's transactions take turns, and each starts the moment the last one ends.
    """

    has_turn = False

    def _start_transaction_under_autocommit(self) -> None:
        self.has_turn = TURN.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._end_turn()
            raise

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
