import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.settings")
application = get_wsgi_application()

# Loaded before the processes fork, so that no first request waits for it, and no collection walks it.
import_module(settings.ROOT_URLCONF)
gc.freeze()
