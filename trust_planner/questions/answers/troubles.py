"""`trouble`: the journal's failures, waits and news."""

from dataclasses import replace

from trust_planner.questions.answer import Answer
from trust_planner.questions.answers.inquiry import Inquiry
from trust_planner.questions.answers.subjects import Subject, place_words, subject_of
from trust_planner.questions.names import names_in
from trust_planner.questions.snapshot import Period, Trouble
from trust_planner.scenario.pddl.syntax import atom_of

_MOST_TOLD = 2


def troubles(inquiry: Inquiry) -> Answer:
    return _report(inquiry, inquiry.period("day"))


def went_well(inquiry: Inquiry) -> Answer:
    return _report(inquiry, inquiry.period("day"), is_hoped_none=True)


def recent_troubles(inquiry: Inquiry) -> Answer:
    """Whatever they are about, since any may have held up what is asked about."""
    everything = replace(inquiry.reading, mentions=[], concepts={"why": 0})
    broad = Inquiry(inquiry.kind, everything, inquiry.snapshot, inquiry.view)
    return _report(broad, broad.period("hour"))


def trouble_words(inquiry: Inquiry, trouble: Trouble) -> str:
    when = inquiry.ago(trouble.time)
    if trouble.kind == "failed":
        action = inquiry.words(trouble.action)
        failure = inquiry.say("trouble_failed", when=when, action=action)
        return f"{failure} {_news(inquiry, trouble)}".strip()
    if trouble.kind == "news":
        return inquiry.say("trouble_news", when=when, news=_news(inquiry, trouble))
    if trouble.kind == "wait":
        duration = inquiry.language.duration(trouble.seconds)
        cause = inquiry.phrase(f"waited_{trouble.cause}")
        return inquiry.say("trouble_wait", when=when, duration=duration, cause=cause)
    if not trouble.names:
        return inquiry.say("trouble_gave_up", when=when)
    return inquiry.say("trouble_gave_up_on", when=when, names=inquiry.names(trouble.names))


def _report(inquiry: Inquiry, period: Period, is_hoped_none: bool = False) -> Answer:
    found = inquiry.snapshot.history.troubles(period)
    found = [each for each in found if each.kind != "news" or _news(inquiry, each)]
    during = inquiry.during(period)
    subject = subject_of(inquiry) if inquiry.reading.mentions else None
    if subject:
        found = [each for each in found if _concerns(subject, each)]
        during = inquiry.phrase("period_with", period=during, name=_label(inquiry, subject))
    elif inquiry.has("door"):
        found = [each for each in found if _is_about_a_door(inquiry, each)]
        during = inquiry.phrase("period_with_doors", period=during)
    key = {0: "trouble_none", 1: "trouble_one", 2: "trouble_two"}.get(len(found), "trouble_many")
    sentences = [inquiry.say(key, period=during, count=inquiry.language.number(len(found)))]
    sentences += [trouble_words(inquiry, trouble) for trouble in found[:_MOST_TOLD]]
    waiting = inquiry.snapshot.wait
    is_stuck = bool(waiting and waiting.cause == "no_headway" and not subject)
    if is_stuck:  # the journal hears of it only once the step has failed
        sentences = [inquiry.say("wait_no_headway"), *(sentences if found else ())]
    yes = (bool(found) or is_stuck) != is_hoped_none
    return inquiry.polar_reply(yes, *sentences, about=subject.about() if subject else ())


def _news(inquiry: Inquiry, trouble: Trouble) -> str:
    return trouble.news if inquiry.view.may_tell_news(trouble.news_name, trouble.news) else ""


def _concerns(subject: Subject, trouble: Trouble) -> bool:
    names = {*atom_of(trouble.action), *trouble.names}
    return not names.isdisjoint(subject.things + subject.places or subject.pattern.actions)


def _label(inquiry: Inquiry, subject: Subject) -> str:
    mention = inquiry.reading.mentions[0]
    if subject.things:
        return inquiry.names(subject.things)
    if mention.kind == "place":
        return place_words(inquiry, mention)
    return inquiry.phrase("quoted", words=mention.words)


def _is_about_a_door(inquiry: Inquiry, trouble: Trouble) -> bool:
    vocabulary = names_in(inquiry.view).vocabulary
    words = vocabulary.split(f"{_news(inquiry, trouble)} {atom_of(trouble.action)[:1]}")
    return any("door" in (vocabulary.concepts_of(word) or ()) for word in words)
