from django.urls import path

from repweb.sample import views

app_name = "sample"
urlpatterns = [
    path("sample/load/", views.load, name="load"),
    path("sample/remove/", views.remove, name="remove"),
    path("sample/<int:job_id>/", views.progress, name="progress"),
]
