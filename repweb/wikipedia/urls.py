from django.urls import path

from repweb.wikipedia import admin_views, views

app_name = "wikipedia"
urlpatterns = [
    path("wikipedia/", views.search, name="search"),
    path("wikipedia/article/", views.article, name="article"),
    path("wikipedia/category/", views.category, name="category"),
    path("wikipedia/fetch/<int:entity_id>/", views.fetch_entity, name="fetch_entity"),
    path("wikipedia/manage/", admin_views.manage, name="manage"),
    path("wikipedia/manage/plan/", admin_views.plan, name="plan"),
    path("wikipedia/manage/load/", admin_views.load, name="load"),
    path("wikipedia/manage/fetch/", admin_views.fetch, name="fetch"),
    path("wikipedia/manage/remove/", admin_views.remove, name="remove"),
]
