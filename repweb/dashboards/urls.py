from django.urls import include, path

from repweb.dashboards import views

app_name = "dashboards"
_entity_pages = [
    path("", views.entity_dashboard, name="entity"),
    path("panels/terms/", views.terms_panel, name="terms"),
    path("panels/authors/", views.authors_panel, name="authors"),
    path("panels/repeated/", views.repeated_panel, name="repeated"),
    path("panels/accuracy/", views.accuracy_panel, name="accuracy"),
    path("compare/", views.comparison, name="compare"),
    path("competitors/", views.save_competitors, name="competitors"),
]
urlpatterns = [
    path("", views.overview, name="overview"),
    path("entities/<int:entity_id>/", include(_entity_pages)),
]
