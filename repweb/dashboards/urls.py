from django.urls import path

from repweb.dashboards import views

app_name = "dashboards"
urlpatterns = [
    path("", views.overview, name="overview"),
    path("entities/<int:entity_id>/", views.entity_dashboard, name="entity"),
    path("entities/<int:entity_id>/compare/", views.entity_dashboard, name="compare"),
]
