"""Saying why the robot cannot do something: by a feature, or else by the facts in its way."""

from collections.abc import Sequence

from trust_planner.questions.answers.inquiry import Inquiry, UnansweredError
from trust_planner.questions.blockers import Blocker, features_about
from trust_planner.questions.names import names_in
from trust_planner.scenario.pddl.syntax import literals
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.wording import has_phrase, say_condition


def cannot_words(
    inquiry: Inquiry,
    world: Scenario,
    action: str,
    features: Sequence[str],
    blockers: Sequence[Blocker],
) -> list[str]:
    """`world` is the scenario in which those features and facts were found."""
    told = [inquiry.descriptions([name], world) for name in features]
    causes = []
    for blocker in blockers:
        about = [feature.name for feature in features_about(world, blocker)]
        described = [inquiry.descriptions([name], world) for name in about]
        need = blocker.formula(world)
        facts = [literal.negated for literal in literals(need)]
        if blocker.missing_link:
            # Only a way is called by its predicate. That of an addressee may be a word like "for".
            if inquiry.roles.is_move(blocker.action):
                told.append(inquiry.say("no_link", link=blocker.missing_link.replace("-", " ")))
        elif any(inquiry.view.hidden_objects.intersection(fact.atom[1:]) for fact in facts):
            raise UnansweredError(inquiry.language.sentence("only_for_staff"))
        elif described and not all(has_phrase(world, fact) for fact in facts):
            told += described  # the site's only words for that fact
        else:
            causes.append(say_condition(inquiry.scenario, need, holds=False))
    told = list(dict.fromkeys(told))
    if causes:
        cause = inquiry.language.listed(causes)
        return [inquiry.say("cannot_because", action=action, cause=cause), *told]
    if not told:
        return [inquiry.say("cannot_no_way", action=action)]
    if names_the_subject(inquiry, " ".join(told), action):
        return told
    return [inquiry.say("cannot", action=action), *told]


def names_the_subject(inquiry: Inquiry, text: str, action: str = "") -> bool:
    """Then it shows by itself what was understood, as "I cannot take the stairs" does.

    In "why the lift and not the stairs?", the subject is the name that `action` has.
    """
    names = names_in(inquiry.view)
    mentions = inquiry.reading.mentions
    if len(mentions) > 1:
        in_action = names.stems_of(action)
        mentions = [each for each in mentions if names.stems_of(each.words) <= in_action]
    if len(mentions) != 1 or not mentions[0].words:
        return False
    return names.stems_of(mentions[0].words) <= names.stems_of(text)
