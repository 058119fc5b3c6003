from django.urls import URLPattern

app_name = "wikipedia"
urlpatterns: list[URLPattern] = []
