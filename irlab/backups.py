"""A backup is a zip file: a manifest, and each table's rows as JSON Lines.

The manifest names the migrations that the rows fit. Restoring builds that schema, so a backup
opens in every later release and on either database.
"""

import base64
import json
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.apps import apps as current_apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from search import __version__
from search.bulk import insert
from search.errors import Refusal

FORMAT = 1
MANIFEST = "manifest.json"
BATCH_BYTES = 4 << 20


def write_backup(path: Path) -> int:
    """Copy one moment's rows, without holding up a running server. Gives their number."""
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "irlab": __version__,
        "migrations": MigrationExecutor(connection).loader.graph.leaf_nodes(),
        "secret_key": settings.SECRET_KEY,  # participants' cookies are signed with it
        "rows": {},
    }
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as scratch:
        draft = Path(scratch, path.name)
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with _snapshot():
                for model in current_apps.get_models(include_auto_created=True):
                    with archive.open(_entry(model), "w", force_zip64=True) as file:
                        manifest["rows"][_entry(model)] = _write_rows(model, file)
            archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        draft.replace(path)
    return sum(manifest["rows"].values())


def restore_backup(path: Path) -> int:
    """Put a backup in place of all data, whole or not at all. Gives the number of rows."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            migrations = [(app, name) for app, name in manifest["migrations"]]
            known = MigrationExecutor(connection).loader.graph.nodes
            if manifest["format"] > FORMAT or not all(node in known for node in migrations):
                raise Refusal(f"{path.name} was made by irlab {manifest['irlab']}. Upgrade first.")
            # SQLite can change its schema in a transaction only if these checks are off.
            with connection.constraint_checks_disabled(), transaction.atomic():
                _replace_tables(archive, migrations)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, json.JSONDecodeError) as error:
        raise Refusal(f"{path.name} is not a whole irlab backup: {error}") from None
    key_file = settings.HOME / "secret-key"
    key_file.touch(mode=0o600)
    key_file.write_text(manifest["secret_key"])
    return sum(manifest["rows"].values())


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not `atomic()`, which on SQLite would take the write lock."""
    isolation = " ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _entry(model: type[Model]) -> str:
    return f"{model._meta.db_table}.jsonl"


def _write_rows(model: type[Model], file: IO[bytes]) -> int:
    fields = model._meta.local_concrete_fields
    names = [field.attname for field in fields]
    heavy = any(field.get_internal_type() == "BinaryField" for field in fields)
    rows = model._base_manager.order_by("pk").values_list(*names).iterator(16 if heavy else 1000)
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    file.write(f"{encode(names)}\n".encode())
    count = 0
    for row in rows:
        file.write(f"{encode(row)}\n".encode())
        count += 1
    return count


def _as_text(value: object) -> str:
    """What each field's `to_python` reads back."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _replace_tables(archive: zipfile.ZipFile, migrations: list[tuple[str, str]]) -> None:
    ours = connection.introspection.django_table_names(only_existing=True)
    with connection.schema_editor() as editor:
        for table in ours:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    MigrationRecorder(connection).flush()
    state = MigrationExecutor(connection).migrate(migrations)
    models = state.apps.get_models(include_auto_created=True)
    if connection.vendor == "postgresql":  # adding a foreign key made it immediate
        connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")
    for model in models:
        with archive.open(_entry(model)) as file:
            _insert_rows(model, file)
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _insert_rows(model: Any, file: IO[bytes]) -> None:
    """Plain SQL, since `bulk_create` would stamp rows with today's date."""
    database = transaction.get_connection()
    fields = [model._meta.get_field(name) for name in json.loads(file.readline())]

    def prepared(line: bytes) -> list[Any]:
        cells = zip(fields, json.loads(line), strict=True)
        return [field.get_db_prep_save(field.to_python(cell), database) for field, cell in cells]

    while lines := file.readlines(BATCH_BYTES):
        insert(model, [field.column for field in fields], map(prepared, lines))
