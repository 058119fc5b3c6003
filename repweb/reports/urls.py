from django.urls import path

from repweb.reports import views

app_name = "reports"
urlpatterns = [
    path("reports/", views.report_list, name="list"),
    path("entities/<int:entity_id>/report/", views.create, name="create"),
    path("reports/<int:report_id>/", views.report_page, name="report"),
    path("reports/<int:report_id>/document/", views.document, name="document"),
    path("reports/<int:report_id>/html/", views.download, {"file_format": "html"}, name="html"),
    path("reports/<int:report_id>/xlsx/", views.download, {"file_format": "xlsx"}, name="xlsx"),
    path("reports/<int:report_id>/commentary/", views.comment, name="comment"),
    path("reports/<int:report_id>/delete/", views.delete, name="delete"),
]
