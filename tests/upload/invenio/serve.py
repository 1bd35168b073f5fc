"""Fills an empty InvenioRDM with what a deposit needs and with invented users, then serves its API."""

import json
import os
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from invenio_access.permissions import system_identity
from invenio_accounts.proxies import current_datastore
from invenio_app.factory import create_api
from invenio_db import db
from invenio_files_rest.models import Location
from invenio_oauth2server.models import Token
from invenio_rdm_records.fixtures.vocabularies import VocabulariesFixture
from invenio_search import current_search
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import run_simple

USERS = {
    "neutral": {"email": "pebbles@example.org", "username": "pebbles", "user_profile": {"full_name": "Anonymous"}},
    "author": {"email": "maren@tindal-poly.edu", "username": "moskvard3", "user_profile": {}},
    "profile": {"email": "shore@example.org", "username": "shore", "user_profile": {"full_name": "Maren Oskvärd"}},
}

app = create_api()
with app.app_context():
    db.create_all()
    list(current_search.create())
    db.session.add(Location(name="default", uri=str(Path(app.instance_path) / "files"), default=True))
    db.session.commit()
    for name, entry in VocabulariesFixture(
        system_identity, files("invenio_rdm_records") / "fixtures/data/vocabularies.yaml"
    ).read():
        if name in ("resourcetypes", "licenses"):
            entry.load(system_identity, ignore=set(), delay=False)
    tokens = {}
    for role, keys in USERS.items():
        user = current_datastore.create_user(active=True, **keys)
        user.preferences = {**user.preferences, "visibility": "public"}
        current_datastore.activate_user(user)
        db.session.commit()
        tokens[role] = Token.create_personal("test", user.id, scopes=[], is_internal=True).access_token
    db.session.commit()
    Path(os.environ["TEST_INVENIO_TOKENS"]).write_text(json.dumps(tokens))

port = urlsplit(os.environ["TEST_INVENIO_URL"]).port
run_simple("127.0.0.1", port, DispatcherMiddleware(NotFound(), {"/api": app}), threaded=True)
