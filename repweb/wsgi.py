from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

application = get_wsgi_application()

# Import the views now, not during the first request.
get_resolver().check()
