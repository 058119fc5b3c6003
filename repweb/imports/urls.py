from django.urls import path

from repweb.imports.views import batches, erasure, uploading

app_name = "imports"
urlpatterns = [
    path("upload/", uploading.upload, name="upload"),
    path("upload/entities/", uploading.upload_entities, name="upload_entities"),
    path("upload/<int:upload_id>/", uploading.preview, name="preview"),
    path("upload/<int:upload_id>/discard/", uploading.discard, name="discard"),
    path("batches/<int:batch_id>/", batches.batch, name="batch"),
    path("batches/<int:batch_id>/set-aside.csv", batches.problems, name="problems"),
    path("batches/<int:batch_id>/sample/", batches.mark_partial, name="mark_partial"),
    path("batches/<int:batch_id>/delete/", erasure.delete_batch, name="delete_batch"),
    path("erase/entity/<int:entity_id>/", erasure.erase_entity, name="erase_entity"),
    path("erase/tweet/<int:mention_id>/", erasure.erase_tweet, name="erase_tweet"),
    path("erase/author/", erasure.erase_author, name="erase_author"),
    path("erase/progress/<int:job_id>/", erasure.erasure, name="erasure"),
]
