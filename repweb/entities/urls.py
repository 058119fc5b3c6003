from django.urls import path

from repweb.entities import views

app_name = "entities"
urlpatterns = [
    path("entities/new/", views.edit, name="new"),
    path("entities/<int:entity_id>/settings/", views.edit, name="edit"),
]
