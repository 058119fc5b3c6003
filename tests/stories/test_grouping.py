from datetime import timedelta

from classifier.tasks import Task
from repweb.imports.erasing import erase_author, erase_entity
from repweb.jobs.models import Job
from repweb.jobs.queue import add_step, enqueue
from repweb.jobs.running import claimable, run_jobs
from repweb.mentions.labels import save_labels
from repweb.mentions.models import Label, Mention
from repweb.stories import grouping, jobs
from repweb.stories.models import Backdrop, Story
from repweb.stories.muting import change_story, mute_author
from repweb.stories.updates import update_later
from tests.stories.posts import (
    APP,
    DAY,
    FINE,
    FINE_IN_SPANISH,
    FOOTBALL,
    add_posts,
    catch_up,
    story_of,
)
from tests.support.factories import make_entity


def test_posts_are_grouped_by_meaning_across_languages(entity):
    groups = [add_posts(entity, texts) for texts in (FINE + FINE_IN_SPANISH, FOOTBALL, APP)]
    catch_up()
    fine, football, app = map(story_of, groups)
    assert len({fine, football, app}) == 3
    assert "fee" in fine.title and "football" in football.title
    assert fine.posts == 7 and fine.typical_ids[0] in groups[0]


def test_a_later_batch_joins_the_stories_so_far_and_keeps_their_names(entity):
    first = add_posts(entity, FINE[:3])
    add_posts(entity, FOOTBALL + APP)
    catch_up()
    change_story(story_of(first), name="The fine")
    later = add_posts(entity, FINE[3:] + FINE_IN_SPANISH, DAY + timedelta(1))
    catch_up()
    assert (story_of(first + later).title, story_of(later).posts) == ("The fine", 7)


def test_a_retweet_joins_its_original_when_that_story_is_no_candidate(entity, monkeypatch):
    first = add_posts(entity, FINE)
    catch_up()
    for name in ("LARGEST", "JUST_BEFORE", "JUST_AFTER", "KEPT"):
        monkeypatch.setattr(grouping, name, 0)
    retweet = add_posts(entity, [f"RT @wire: {FINE[0]}"], DAY + timedelta(300))
    catch_up()
    assert story_of(first + retweet).posts == 6


def test_small_chunks_leave_every_story_with_its_true_size(entity, monkeypatch):
    monkeypatch.setattr(grouping, "CHUNK_POSTS", 3)
    add_posts(entity, FINE + APP + FINE_IN_SPANISH + FOOTBALL, size=40)
    add_posts(entity, ["🙂", "https://t.co/a", *APP], day=None)
    catch_up()
    sizes = {story.pk: story.posts for story in Story.objects.all()}
    assert sum(sizes.values()) == 46
    assert sizes == {pk: Mention.objects.filter(story_id=pk).count() for pk in sizes}


def test_entities_share_no_story(entity):
    ours, theirs = add_posts(entity, FINE), add_posts(make_entity("Harbour"), FINE)
    catch_up()
    assert story_of(ours).entity != story_of(theirs).entity


def test_an_unrelated_post_is_grouped_once_a_label_makes_it_related(entity):
    known, hidden = add_posts(entity, FINE[:4]), add_posts(entity, FINE[4:], relevance="unrelated")
    catch_up()
    assert Mention.objects.get(pk=hidden[0]).story_id is None
    save_labels(Task.RELEVANCE, hidden, 0, origin=Label.Origin.CORRECTION, user=None)
    run_jobs()
    assert story_of(known + hidden)


def test_an_upload_goes_before_the_steps_of_grouping(entity):
    add_posts(entity, FINE)
    update = update_later()
    jobs.update_stories(update)
    Job.objects.filter(pk=update.pk).update(state=Job.State.WAITING)
    upload = enqueue("imports.batch", title="An upload")
    for _ in range(3):
        add_step(upload, "imports.chunk", {})
    assert [job.root_id for job in claimable()] == [upload.pk] * 4 + [update.pk]


def test_stories_outlive_a_change_of_encoder(entity):
    first = add_posts(entity, FINE[:4])
    catch_up()
    Backdrop.objects.update(encoder="older")
    Story.objects.update(sketch=b"not a sketch")
    later = add_posts(entity, FINE[4:])
    catch_up()
    assert story_of(first + later).posts == 5


def test_erasing_an_author_leaves_none_of_their_words(entity):
    leak = "Tidewater Bank fined 40 million by the regulator, says insider Quillfeather"
    add_posts(entity, [leak], size=9, author="leaker")
    others = add_posts(entity, FINE)
    add_posts(entity, FOOTBALL, author="leaker")
    catch_up()
    assert Mention.objects.filter(pk__in=story_of(others).typical_ids, voice="leaker").exists()

    mute_author(entity, "leaker", True)
    job = erase_author("leaker")
    run_jobs(job)  # not yet the update that follows it
    assert list(Story.objects.values_list("suggested_name", "typical_ids")) == [("", [])]
    assert not Story.objects.get().sketch and not entity.muted_authors.exists()
    catch_up()
    story = story_of(others)
    assert story.named_from in others and story.posts == 5 and story.sketch


def test_erasing_an_entity_takes_its_stories(entity):
    add_posts(entity, FINE)
    catch_up()
    erase_entity(entity)
    catch_up()
    assert not Story.objects.exists() and not Backdrop.objects.exists()
