import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.wsgi import get_wsgi_application

from dshviz.socket_owner import FROM_NETWORK, SOCKET

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dshviz.settings")
django_application = get_wsgi_application()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """Every server comes through here, so the access rule can tell its requests from those made inside the process."""
    environ[FROM_NETWORK] = True
    # Waitress does not pass the socket, but it passes a method of the object that holds it.
    if method := environ.get("waitress.client_disconnected"):
        environ[SOCKET] = method.__self__.socket
    return django_application(environ, start_response)
