from statistics import fmean
from urllib.request import urlopen

import pytest

from trust_planner.console.trends import trends

DAY = 86400


def test_the_operator_sees_people_trends_and_a_briefing(page, expect, console, people, rescue):
    scenario, name = rescue.scenario, "<b>&?#/ana"
    people.feedback(name, "knows", scenario, feature="crosses_short_passages", answer=True)
    plan_id = people.follow("ben", rescue, rescue.plan(strategy="active"))
    site = console()
    page.goto(f"{site.address}/operator/{site.links.operator}")
    expect(page.get_by_role("row", name="Long corridors").first.locator("td").nth(1)).to_have_text(
        "0"
    )
    expect(page.get_by_role("row", name=name)).to_contain_text("(99%)")
    people.observe(plan_id, 1, unseen=True)
    expect(page.locator("#errand")).to_contain_text("go to room C (done)")
    page.get_by_role("link", name="A briefing").click()
    expect(page.locator(".card")).to_have_text(["Long corridors beside a fire overheat me."])
    people.observe(plan_id, 2)
    people.feedback(name, "told", scenario, feature="avoids_heat")
    page.go_back()
    page.reload()
    expect(page.get_by_role("row", name=name)).to_contain_text("overheat me. (96%)")
    expect(page.locator("#trends img")).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_label("Find a person").fill("ANA")
    page.get_by_label("Find a person").press("Enter")
    expect(page.locator("#listed a")).to_have_text([name])
    page.get_by_role("link", name=name).click()
    page.get_by_role("link", name="/watch/").click()
    expect(page.locator("#belief")).to_contain_text(name)


def test_who_does_not_know_it_and_a_withdrawn_link(page, expect, console, people, rescue):
    for name, knows in (("Zoë", False), ("ana", True), ("ben", False)):
        people.feedback(name, "knows", rescue.scenario, feature="avoids_heat", answer=knows)
    site = console()
    page.goto(f"{site.address}/operator/{site.links.operator}")
    page.get_by_role("row", name="Long corridors").first.get_by_role("link", name="2").click()
    expect(page.locator("#chosen")).to_contain_text("Probably do not know: “Long corridors")
    expect(page.locator("#listed a")).to_have_text(["ben", "Zoë"])
    page.get_by_label("Find a person").fill("zoe")
    page.get_by_label("Find a person").press("Enter")
    expect(page.locator("#listed a")).to_have_text(["Zoë"])
    page.locator("#listed a").click()
    old = page.get_by_role("link", name="/watch/").inner_text()
    assert page.request.get(old).ok
    page.get_by_role("button", name="Withdraw it").click()
    expect(page.get_by_role("link", name="/watch/")).not_to_have_text(old)
    assert page.request.get(page.get_by_role("link", name="/watch/").inner_text()).ok
    assert [page.request.get(old + end).status for end in ("", "/records.json")] == [403, 403]


def test_the_second_page_of_people_keeps_the_search(console, people, rescue):
    for number in range(30):
        people.feedback(f"nurse {number}", "told", rescue.scenario, feature="avoids_heat")
    site = console()
    html = urlopen(f"{site.address}/operator/{site.links.operator}?search=nurse").read().decode()
    assert "?search=nurse&amp;page=2#people" in html


def test_trends_agree_with_each_persons_history(console, people, rescue):
    plan = rescue.plan(strategy="explicable")
    scenario = rescue.scenario
    for day in range(6):  # past several snapshots
        plan_id = people.follow("ana", rescue, plan)
        for step in range(1, len(plan.steps) + 1):
            people.observe(plan_id, step, stamp=(20_000 + day) * DAY + step)
    people.feedback("ana", "surprise", plan_id=plan_id, step=1, surprise=0.5, stamp=20_005 * DAY)
    people.feedback("ana", "told", scenario, feature="avoids_heat", stamp=20_005 * DAY + 99)
    people.watch("study:one:1", rescue, plan)
    watched = [
        moment for moment in people.history("ana", scenario) if moment.event.kind == "watched"
    ]
    count = len(plan.steps)
    days = [watched[day * count :][:count] for day in range(6)]
    estimated, reported, said, detours = (
        [value for _, value in trend.points] for trend in trends(console(), scenario.domain_name)
    )
    assert estimated == pytest.approx(
        [fmean(1 - moment.expectedness for moment in day) for day in days]
    )
    assert reported == pytest.approx([0] * 5 + [50 / count])
    assert said == pytest.approx([0] * 5 + [100 / count])
    extra = 100 * (plan.cost / rescue.plan(strategy="optimal").cost - 1)
    assert extra > 0
    assert detours == pytest.approx([extra] * 6)
