"""Checks on a lesson's exercises and controls, once its last cell has run."""

import re
from base64 import b64decode

import ipywidgets as W

import catlab.exercises
from catlab.exercises.checking import check, find_key
from catlab.widgets import AnswerSheet, ArithmeticQuiz, Live, OrderSheet
from catlab.widgets.upload import Upload


def watch_exercises(monkeypatch):
    """A dict that will hold, for each exercise, the verdict and the givens of each check."""
    checked = {}

    def recording_check(exercise, answer, /, **given):
        verdict = check(exercise, answer, **given)
        checked.setdefault(exercise, []).append((verdict.right, given))
        return verdict

    monkeypatch.setattr(catlab.exercises, "check", recording_check)
    return checked


def try_every_mistake(checked):
    assert len(checked) >= 3
    for exercise, ((stub, given), (solution, _)) in checked.items():
        assert (stub, solution) == (None, True), exercise
        key = find_key(exercise)
        assert key.mistakes, exercise
        for hint, mistake in key.mistakes.items():
            verdict = check(exercise, mistake if key.cases else mistake(**given), **given)
            assert (verdict.right, verdict.message) == (False, hint), (exercise, hint, verdict)


def extremes(control):
    if isinstance(control, OrderSheet):
        return [(count,) * len(control.value) for count in (control.boxes[0].max, 0)]
    if isinstance(control, AnswerSheet):
        return [(answer,) * len(control.value) for answer in (0, 1)]
    if isinstance(control, W.IntSlider | W.FloatSlider):
        return [control.min, control.max]
    return [value for _, value in control.options]


def answer_every_way(upload, panel):
    options = upload.options
    for menu in list(upload.menus):
        chosen = menu.index
        for index in [*range(len(menu.options)), 0]:
            menu.index = index
        assert "<img" not in panel.view.value
        menu.index = chosen
    assert upload.options == options
    assert "<img" in panel.view.value


def as_seen(view):
    """Without the numbers that the renderer gives each new drawing's clips and gradients."""
    drawn = re.sub(r"svg\+xml;base64,([\w+/=]+)", lambda x: b64decode(x[1]).decode(), view)
    return re.sub(r"(clip|gradient_)\d+", "", drawn)


def move_every_control(outputs):
    panels = [shown for shown in outputs.values() if isinstance(shown, Live)]
    assert panels
    for panel in panels:
        if isinstance(panel, ArithmeticQuiz):
            continue  # it has buttons only, and tests of its own
        for name, control in panel.controls.items():
            if isinstance(control, Upload):
                answer_every_way(control, panel)
                continue
            views = set()
            for value in extremes(control):
                control.value = value  # an error in the redraw is raised here
                views.add(as_seen(panel.view.value))
            assert len(views) > 1, f"{name} changes nothing"
