from django.urls import path

from repweb.exports import views

app_name = "exports"
urlpatterns = [path("export/", views.download, name="download")]
