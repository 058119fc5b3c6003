from django.urls import path

from repweb.labelling.views import labels, queues, rules, tweets

app_name = "labelling"
urlpatterns = [
    path("tweets/", tweets.tweets, name="tweets"),
    path("entities/<int:entity_id>/tweets/", tweets.tweets, name="entity_tweets"),
    path("tweets/<int:mention_id>/", tweets.tweet, name="tweet"),
    path("tweets/<int:mention_id>/history/", tweets.history, name="history"),
    path("tweets/<int:mention_id>/similar/", tweets.similar, name="similar"),
    path("tweets/<int:mention_id>/label/", labels.correct, name="correct"),
    path("tweets/<int:mention_id>/label-copies/", labels.correct_copies, name="correct_copies"),
    path("tweets/<int:mention_id>/undo/<uuid:action>/", labels.undo_correction, name="uncorrect"),
    path("labels/", labels.label_many, name="label_many"),
    path("labels/<uuid:action>/undo/", labels.undo, name="undo"),
    path("entities/<int:entity_id>/review/", queues.review, name="review"),
    path("entities/<int:entity_id>/review/next/", queues.review_next, name="review_next"),
    path("tweets/<int:mention_id>/review/", queues.review_answer, name="review_answer"),
    path("entities/<int:entity_id>/audit/", queues.audit, name="audit"),
    path("entities/<int:entity_id>/audit/next/", queues.audit_next, name="audit_next"),
    path("entities/<int:entity_id>/audit/figures/", queues.audit_figures, name="audit_figures"),
    path("tweets/<int:mention_id>/audit/", queues.audit_answer, name="audit_answer"),
    path("rules/", rules.rule_list, name="rules"),
    path("rules/preview/", rules.preview, name="rule_preview"),
    path("rules/<int:rule_id>/delete/", rules.delete, name="delete_rule"),
]
