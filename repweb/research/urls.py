from django.urls import path

from repweb.research.views import categories, entity_article, explanation, methods

ENTITY = "entities/<int:entity_id>"

app_name = "research"
urlpatterns = [
    path("research/", methods.index, name="index"),
    path("research/compare/", methods.compare, name="compare"),
    path("tweets/<int:mention_id>/explanation/", explanation.explanation, name="explanation"),
    path(f"{ENTITY}/wikipedia/", entity_article.entity_wikipedia, name="entity_wikipedia"),
    path(f"{ENTITY}/categories/", categories.entity_categories, name="entity_categories"),
    path(f"{ENTITY}/categories/panel/", categories.category_panel, name="category_panel"),
    path(f"{ENTITY}/categories/tweets/", categories.category_tweets, name="category_tweets"),
    path(f"{ENTITY}/categories/graph.gexf", categories.category_gexf, name="category_gexf"),
    path(f"{ENTITY}/categories/choose/", categories.choose, name="choose_category"),
]
