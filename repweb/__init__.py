"""RepWeb: the Django project and its apps."""
