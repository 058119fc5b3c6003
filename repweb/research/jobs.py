import random
from typing import Any

from classifier.tasks import Task
from repweb.entities.models import Entity
from repweb.jobs.models import Job
from repweb.jobs.queue import handler
from repweb.research.choices import category_choices
from repweb.training.embeddings import encoder
from repweb.training.examples import labelled_examples
from repweb.wikipedia.index import current_wikipedia

COMPARE = "research.compare"
FOLDS, FEWEST_LABELS, MOST_LABELS = 3, 20, 5000


@handler(COMPARE)
def compare_methods(job: Job) -> dict[str, Any]:
    """Cross-validates every method on the analyst's labels. Nothing stored changes."""
    # These bring in scikit-learn, which the web server should start without.
    from classifier.evaluation.comparison import METHODS, Comparison, cross_validation
    from classifier.evaluation.results import results

    is_sample = not Entity.objects.filter(is_sample=False).exists()
    everything = list(labelled_examples(sample=is_sample).examples)
    random.Random(0).shuffle(everything)
    labelled = {task: [e for e in everything if task in e.labels][:MOST_LABELS] for task in Task}
    tasks = [task for task in Task if len(labelled[task]) >= FEWEST_LABELS]
    job.report(done=0, total=sum(len(METHODS[task]) for task in tasks))
    wikipedia, choices = current_wikipedia(), category_choices(is_sample)
    found = []
    for task in tasks:
        comparison = Comparison(labelled[task], wikipedia, encoder, choices=choices)
        splits = cross_validation(labelled[task], FOLDS)
        tested = [labelled[task][row] for _, rows in splits for row in rows]
        for method in METHODS[task]:
            job.report(f"{task.capitalize()}: {method}")
            found += results(method, task, tested, comparison.scores(method, task, splits))
            job.report(advance=1)
    return {
        "results": found,
        "too_few": {task: len(labelled[task]) for task in Task if task not in tasks},
        "has_wikipedia": wikipedia.for_language("") is not None,
    }
