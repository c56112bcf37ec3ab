"""Watchers, news and questions through the real node."""

import math

import pytest
from shared_files import EXAMPLES

DOOR = ["(corridor room-c room-a)", "(corridor room-a room-c)"]
SHUT = {"drop_facts": DOOR, "news": "The passage is shut.", "strategy": "spoken"}


def planned(client, **fields):
    response = client.plan(**fields)
    assert response.success, response.message
    return response.plan


def knows(client, person, **fields):
    belief = client.get_belief(person=person, **fields).belief
    return dict(zip(belief.features, belief.knows, strict=True))


def told(plan):
    return [name for step in plan.steps for name in step.reason_features]


def test_news_lasts_through_plans_and_a_restart_until_it_is_undone(start_node):
    node = start_node(EXAMPLES / "rescue")
    client = node.client
    first = planned(client, people=["ana"], witnesses=["ana"], **SHUT)
    name = first.features[-1]
    assert name.startswith("news:")
    assert name not in told(first)
    assert knows(client, "ana")[name] == pytest.approx(0.9525)
    assert planned(client, person="ana", **SHUT).features[-1] == name  # it is sent again
    node.process.terminate()
    node.process.wait(60)

    client = start_node(EXAMPLES / "rescue").client
    assert knows(client, "ben")[name] == pytest.approx(0.05)
    plan = planned(client, from_plan=first.id, people=["ben", "cleo"], strategy="spoken")
    assert name in told(plan)
    for number, step in enumerate(plan.steps, 1):
        for person in plan.people:
            for feature in step.reason_features:
                about = {"plan_id": plan.id} if person == "ben" else {}
                client.feedback(kind="told", person=person, feature=feature, id=feature, **about)
                client.belief_after(feature, person)
        client.observe(plan_id=plan.id, step=number)
        client.belief_after(f"{plan.id}/{number}", "cleo")
    for person in plan.people:
        assert list(knows(client, person).values()) == pytest.approx(list(plan.knows))

    opened = planned(client, from_plan=plan.id, add_facts=DOOR, news="It is open again.")
    assert (opened.people, len(opened.features)) == (["ben", "cleo"], 2)
    assert name not in knows(client, "ben")
    assert name in knows(client, "ben", plan_id=plan.id)
    again = planned(client, person="ana", **SHUT)
    assert again.features[-1] != name
    assert again.features[-1] in told(again)


def test_who_is_watching_and_why_not(start_node):
    client = start_node(EXAMPLES / "office").client
    alone, nobody = (planned(client, strategy="spoken", unseen=it) for it in (False, True))
    assert (alone.people, nobody.people, told(nobody)) == (["default"], [], [])
    assert 0 == nobody.surprise < alone.surprise < alone.loss
    assert all(len(it.named_actions) == len(it.reason_features) for it in alone.steps)
    for fields, cause in (
        ({"people": ["ana"], "unseen": True}, "not both"),
        ({"witnesses": ["ana"]}, "need news"),
        ({"news": "It is shut.", "news_name": "door"}, "must start with"),
        ({"soft_limit": math.nan}, "soft_limit"),
    ):
        assert cause in client.plan(**fields).message

    answer = client.why_not(plan_id=alone.id, about="kitchen", person="ana")
    assert (answer.verdict, answer.features) == ("cannot", ["avoids_wet_floors"])
    assert math.isnan(answer.extra_cost)
    assert client.get_belief(person="ana").belief.events == 2
    assert knows(client, "ana")["avoids_wet_floors"] > 0.95
    assert client.why_not(plan_id=alone.id, about=alone.steps[0].name).step == 1
    assert "Did you mean 'kitchen'" in client.why_not(plan_id=alone.id, about="kitchn").message
    assert "unknown plan" in client.why_not(plan_id="none", about="kitchen").message
