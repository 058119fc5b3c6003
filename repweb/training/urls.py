from django.urls import path

from repweb.training import views

app_name = "training"
urlpatterns = [
    path("training/", views.index, name="index"),
    path("training/retrain/", views.retrain, name="retrain"),
    path("training/versions/<int:version_id>/", views.version_page, name="version"),
    path("training/versions/<int:version_id>/use/", views.switch, name="switch"),
]
