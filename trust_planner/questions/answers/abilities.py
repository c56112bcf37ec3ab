"""`can`: what the domain and the features allow, whatever the errand."""

from trust_planner.questions.answer import Answer
from trust_planner.questions.answers.contrast import not_in_plan
from trust_planner.questions.answers.inquiry import Inquiry, NotUnderstoodError
from trust_planner.questions.answers.obstacles import cannot_words, names_the_subject
from trust_planner.questions.answers.subjects import infinitive, subject_of
from trust_planner.questions.blockers import features_about
from trust_planner.questions.changed_task import TaskChange
from trust_planner.questions.foils import FoilRequest
from trust_planner.questions.names import names_in
from trust_planner.scenario.features import Edit, Feature

_MOST_ABILITIES = 2
_MOST_LIMITS = 4
_MOST_ON_A_TOPIC = 2
_TELLING_VERBS = frozenset({"carry", "open", "blocked"})
"""Unlike "go" or "use", these must be in a description for it to be the answer."""


def can_do(inquiry: Inquiry) -> Answer:
    snapshot = inquiry.snapshot
    if inquiry.has("carry") and not (inquiry.reading.mentions or inquiry.has("mine")):
        return capacity(inquiry)
    subject = subject_of(inquiry, "nearest")
    about = subject.about()
    if not snapshot.scenario.problem.objects.keys() >= set(subject.things):
        # Its errand has not begun or is over, so no plan can be searched for it.
        return not_in_plan(inquiry, [subject], subject)
    is_planned = (
        snapshot.course is not None and snapshot.course.index_of(subject.matches) is not None
    )
    if not is_planned:
        change = TaskChange(needed=(subject.pattern,))
        request = FoilRequest(
            start=snapshot.state, actions=(), change=change, is_about_ability=True
        )
        foil = snapshot.search(request)
        if foil.actions is None:
            world = snapshot.scenario
            behind = (each for blocker in foil.blockers for each in features_about(world, blocker))
            limits = tuple(dict.fromkeys(feature.name for feature in behind))
            sentences = cannot_words(inquiry, world, subject.words, limits, foil.blockers)
            return inquiry.polar_reply(False, *sentences, about=about, features=limits)
    unexpected = [
        feature.name
        for feature in _tellable(inquiry)
        if not subject.things and (subject.is_vehicle or not subject.places)
        if any(
            edit.kind == "remove" and edit.action in subject.pattern.actions
            for edit in feature.unaware
        )
    ]
    sentences = [inquiry.say("can", action=subject.words), inquiry.descriptions(unexpected)]
    if names_the_subject(inquiry, sentences[1]):
        del sentences[0]
    if (subject.things or subject.places) and not (is_planned or subject.is_vehicle):
        # "Can you bring the linen?" may be meant as an order, and a yes must promise nothing.
        sentences.append(inquiry.say("can_but_unplanned"))
    return inquiry.polar_reply(True, *sentences, about=about, features=tuple(unexpected))


def abilities(inquiry: Inquiry) -> Answer:
    words = [infinitive(inquiry, [name]) for name in inquiry.roles.usable_actions]
    sentence = inquiry.say("can", action=inquiry.language.listed(list(dict.fromkeys(words))))
    features = _least_known(inquiry, is_ability=True)[:_MOST_ABILITIES]
    return inquiry.reply(sentence, inquiry.descriptions(features), features=features)


def limits(inquiry: Inquiry) -> Answer:
    features = _least_known(inquiry, is_ability=False)
    if not features:
        return inquiry.reply(inquiry.say("no_limits"))
    told = features[:_MOST_LIMITS]
    more = inquiry.say("more_limits") if len(told) < len(features) else ""
    return inquiry.reply(inquiry.descriptions(told), more, features=told)


def capacity(inquiry: Inquiry) -> Answer:
    roles = inquiry.roles
    if not roles.pickups:
        raise NotUnderstoodError
    kinds = ("drop_precondition", "drop_effect")
    features = tuple(
        feature.name
        for feature in _tellable(inquiry)
        if any(edit.kind in kinds and edit.action in roles.pickups for edit in feature.unaware)
    )
    most = roles.capacity
    stems = map(names_in(inquiry.view).vocabulary.stem, inquiry.reading.words)
    counts = [int(stem) for stem in stems if stem.isdecimal()] if inquiry.has("number") else []
    yes = counts[0] + inquiry.has("else") <= most if counts and most is not None else None
    if features:
        return inquiry.polar_reply(yes, inquiry.descriptions(features), features=features)
    if most is None:
        return inquiry.reply(inquiry.say("capacity_unknown"), answered=False)
    return inquiry.polar_reply(yes, inquiry.say("capacity", count=inquiry.language.number(most)))


def topic(inquiry: Inquiry) -> Answer:
    """The features that the question's words are about, such as carpet or a badge."""
    reading = inquiry.reading
    names = names_in(inquiry.view)
    verbs = {stem for stem, concepts in reading.verb_stems.items() if concepts & _TELLING_VERBS}
    asked = reading.topic_stems | verbs | names.stems_of(*(each.words for each in reading.mentions))
    found = []
    for feature in _tellable(inquiry):
        words = names.features[feature.name]
        # One word of a long description, such as "see" or "patients", is not what it is about.
        telling = words.description & names.specific_stems
        is_central = asked & words.keys or 2 * len(asked) >= len(telling)
        if asked <= words.keys | words.description and is_central:
            found.append(feature)
    if not found:
        raise NotUnderstoodError
    del found[_MOST_ON_A_TOPIC:]
    polarities = {_is_ability(inquiry, feature) for feature in found}
    yes = None
    if inquiry.has("can") and not inquiry.has("not", "avoid", "must") and len(polarities) == 1:
        yes = polarities.pop()
    if yes is False and not inquiry.has("go"):
        yes = None  # "can you use wifi?" is not denied by "I only go where there is wifi"
    features = tuple(feature.name for feature in found)
    about = tuple(name for mention in reading.of_kind("action") for name in mention.names)
    return inquiry.polar_reply(yes, inquiry.descriptions(features), features=features, about=about)


def _tellable(inquiry: Inquiry) -> list[Feature]:
    return [each for each in inquiry.scenario.features if each.name in inquiry.view.descriptions]


def _least_known(inquiry: Inquiry, is_ability: bool) -> tuple[str, ...]:
    lasting = [feature for feature in _tellable(inquiry) if not feature.is_news]
    features = [feature for feature in lasting if _is_ability(inquiry, feature) is is_ability]
    return tuple(feature.name for feature in sorted(features, key=lambda each: each.prior))


def _is_ability(inquiry: Inquiry, feature: Feature) -> bool | None:
    """True if whoever lacks it thinks that the robot can do less, False if more, else None."""

    def narrows(edit: Edit) -> bool | None:
        if edit.kind in ("add_fact", "drop_fact"):
            return (edit.kind == "add_fact") == (edit.subject[0] in inquiry.roles.prohibitions)
        if edit.kind in ("remove", "add_precondition"):
            return True
        return False if edit.kind in ("drop_precondition", "add_action") else None

    verdicts = set(map(narrows, feature.unaware)) - {None}
    return verdicts.pop() if len(verdicts) == 1 else None
