"""The tables of a gallery, and how an older gallery's are brought up to date."""

from collections.abc import Callable

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    select,
)

from biover.gallery.errors import GalleryError


def _add_incident_columns(connection: Connection) -> None:
    for column in "code TEXT", "fmr DOUBLE PRECISION", "calibration TEXT", "caller TEXT", "camera TEXT":
        connection.exec_driver_sql(f"ALTER TABLE biover_audit ADD COLUMN {column}")


#: Step n takes the schema from version n + 1 to the next. Add one with every change to a table below.
UPGRADES: list[Callable[[Connection], None]] = [_add_incident_columns]

metadata = MetaData()


def _number() -> Column[int]:
    # Writers take turns, so they count for themselves, and a copy has no sequences to carry over.
    return Column(
        "number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False
    )


def _sealed(name: str = "sealed") -> Column[bytes]:
    return Column(name, LargeBinary, nullable=False)


#: One row, which every transaction reads, and so notices another process's migration or new key.
state = Table(
    "biover_state",
    metadata,
    Column("version", Integer, nullable=False),
    Column("key_name", Text, nullable=False),
    Column("system_name", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("revision", Text, nullable=False),  # changes with the system, even if the fingerprint does not
)
system = Table("biover_system", metadata, _sealed())

#: Each person's own key, under the gallery's. SQLite can leave stale copies of rows that it moves between
#: pages, even with secure_delete. So these rows are of one size, appended, and overwritten but never deleted.
slots = Table("biover_slots", metadata, _number(), _sealed("tag"), _sealed("wrapped_key"))
tags = Index("biover_tags", slots.c.tag, unique=True)

entries = Table("biover_entries", metadata, _number(), _sealed())
portraits = Table("biover_portraits", metadata, _number(), _sealed())
#: A person has a second row while a migration is under way.
templates = Table(
    "biover_templates", metadata, _number(), Column("fingerprint", Text, primary_key=True), _sealed()
)

audit = Table(
    "biover_audit",
    metadata,
    _number(),
    Column("time", Double, nullable=False),
    Column("action", Text, nullable=False),
    Column("person", BigInteger, index=True),
    Column("outcome", Text),
    Column("target_fmr", Double),
    Column("fingerprint", Text, nullable=False),
    Column("code", Text),
    Column("fmr", Double),
    Column("calibration", Text),
    Column("caller", Text),
    Column("camera", Text),
)


def version() -> int:
    return 1 + len(UPGRADES)


def version_of(connection: Connection, gallery: str) -> int:
    found: int = connection.execute(select(state.c.version)).scalar_one()
    if found > version():
        raise GalleryError(f"{gallery} was made by a newer biover (schema {found}); upgrade biover")
    return found


def upgrade(connection: Connection, gallery: str) -> None:
    for step in UPGRADES[version_of(connection, gallery) - 1 :]:
        step(connection)
    connection.execute(state.update().values(version=version()))
