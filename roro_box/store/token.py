"""The admin token: from the settings, or made at first start and kept beside the data."""

import hashlib
import logging
import secrets

from roro_box.errors import RoroError
from roro_box.settings import Settings, fits_a_header
from roro_box.store.files import write_whole

log = logging.getLogger(__name__)

FILE_NAME = "admin-token"


def admin_token(settings: Settings, *, create: bool = False) -> str:
    if settings.admin_token:
        return settings.admin_token.get_secret_value()
    path = settings.data_dir / FILE_NAME
    if not path.exists():
        if not create:
            raise RoroError(
                f"no admin token in {path}; start `roro-box run` first, "
                "give its --data-dir, or set RORO_ADMIN_TOKEN"
            )
        write_whole(path, secrets.token_urlsafe(32) + "\n", 0o600)
        log.info("made an admin token and saved it in %s", path)
    token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if not token or not fits_a_header(token):
        raise RoroError(f"{path} holds no token; delete it and start again to get a new one")
    return token


def hash_of(token: str) -> str:
    """Tokens are long and random, so a quick hash hides them well enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def fits_hash(token: str, known_hash: str) -> bool:
    """In constant time."""
    return secrets.compare_digest(hash_of(token), known_hash)
