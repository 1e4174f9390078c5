import pytest

from tests.support.pages import Page

CHANGES = "//ul[@class='steps']/li"


def changed(page, *changes):
    for op, person, skill, level in changes:
        page = page.press("Add this change", op=op, person_typed=person, skill=skill, level=level)
    return page


@pytest.fixture
def editor(user):
    return Page.at(user, "/what-if", network="staff", skills="SQL, juggling", k=2)


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [
        (
            ("set_skill_level", "SQL", "Beginner"),
            ("set_skill_level", "sql", "Expert"),
            "Intermediate to Expert",
        ),
        (
            ("add_skill", "Go", "Beginner"),
            ("set_skill_level", "Go", "Expert"),
            "gains the skill “Go” (Expert)",
        ),
        (("remove_skill", "SQL", ""), ("add_skill", "SQL", "Expert"), "Intermediate to Expert"),
        (("set_skill_level", "SQL", "Expert"), ("remove_skill", "SQL", ""), "loses the skill"),
        (("set_skill_level", "SQL", "Expert"), ("set_skill_level", "SQL", "Intermediate"), None),
        (("add_skill", "Go", ""), ("remove_skill", "Go", ""), None),
        (("remove_skill", "SQL", ""), ("add_skill", "SQL", ""), None),
    ],
)
def test_a_second_change_of_a_skill_replaces_the_first(editor, first, second, left):
    page = changed(editor, *((op, "Bo Reed", *rest) for op, *rest in (first, second)))
    assert page.status == 200
    assert [left in each for each in page.texts(CHANGES)] == [True] * bool(left)


def test_ending_a_collaboration_undoes_its_start_in_either_order(editor):
    page = editor.press("Add this change", op="add_collaboration", person="p4", other="p1")
    assert len(page.texts(CHANGES)) == 1
    page = page.press("Add this change", op="remove_collaboration", person="p1", other="p4")
    assert (page.status, page.texts(CHANGES)) == (200, [])


def test_it_follows_whoever_was_changed_and_keeps_the_warnings(editor):
    page = changed(
        editor, ("set_skill_level", "p4", "SQL", "Advanced"), ("remove_skill", "p1", "SQL", "")
    )
    assert page.heading.startswith("José Díaz would no longer be picked")
    assert "Bo Reed would be picked, at rank 2 instead of 3." in page.text
    assert "no skill named “juggling”" in page.text
    undone = page.follow("Undo")
    assert "Bo Reed would" not in undone.text and "José Díaz would" in undone.heading
