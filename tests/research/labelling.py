from classifier.tasks import Task
from repweb.mentions.codes import class_code
from repweb.mentions.labels import save_labels
from repweb.mentions.models import Label


def label(user, mentions, **classes):
    for task, name in classes.items():
        code = class_code(Task(task), name)
        save_labels(task, [m.pk for m in mentions], code, origin=Label.Origin.FILE, user=user)
