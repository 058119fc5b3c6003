from django.urls import path

from repweb.stories import views

app_name = "stories"
urlpatterns = [
    path("entities/<int:entity_id>/stories/", views.entity_stories, name="entity"),
    path("entities/<int:entity_id>/stories/top/", views.top, name="top"),
    path("entities/<int:entity_id>/stories/mute/", views.mute_stories, name="mute_stories"),
    path("entities/<int:entity_id>/muted/", views.muted, name="muted"),
    path("entities/<int:entity_id>/muted/author/", views.mute_author, name="mute_author"),
    path("stories/<int:story_id>/", views.story_page, name="story"),
    path("stories/<int:story_id>/rename/", views.rename, name="rename"),
    path("stories/<int:story_id>/mute/", views.mute_story, name="mute_story"),
]
