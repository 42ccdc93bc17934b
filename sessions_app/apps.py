"""What the app does when Django starts."""

import os
import time

from django.apps import AppConfig
from django.conf import settings


class SessionsAppConfig(AppConfig):
    name = "sessions_app"
    verbose_name = "Store"

    def ready(self) -> None:
        _restore_system_time_zone()


def _restore_system_time_zone() -> None:
    """Undo Django's change of TZ, so that local times follow the system's zone."""
    if not hasattr(time, "tzset"):  # Django leaves the zone alone on Windows
        return
    if settings.SYSTEM_TZ is None:
        os.environ.pop("TZ", None)
    else:
        os.environ["TZ"] = settings.SYSTEM_TZ
    time.tzset()
