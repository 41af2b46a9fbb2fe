"""What can go wrong with a gallery."""

from biover.errors import BioverError


class GalleryError(BioverError):
    """The gallery is missing, damaged, unreachable or can't be written."""

    code = "gallery_unavailable"


class GalleryKeyError(GalleryError):
    """The gallery's key is missing, malformed or wrong."""

    code = "gallery_key"


class UnknownIdError(GalleryError):
    """Nobody is enrolled under this id."""

    code = "unknown_id"


class ExpiredError(UnknownIdError):
    """The enrolment under this id has expired."""

    code = "expired"


class IdExistsError(GalleryError):
    """Somebody is enrolled under this id, and the call neither adds nor replaces."""

    code = "id_exists"


class SuspendedError(UnknownIdError):
    """The enrolment under this id is suspended."""

    code = "suspended"


class NoPortraitError(UnknownIdError):
    """This person was enrolled without keeping a portrait."""

    code = "no_portrait"


class DamagedGalleryError(GalleryError):
    """The file is no longer a sound database."""

    code = "gallery_damaged"


class ReplacedGalleryError(GalleryError):
    """Another copy was put in the gallery's place while it was open."""

    code = "gallery_replaced"
