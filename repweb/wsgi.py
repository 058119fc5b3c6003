from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

application = get_wsgi_application()

# Import the views before the server forks, so that its processes share them.
get_resolver().check()
