from django.test import Client

from search.accounts.services import first_researcher, sign_in_path
from search.models import User


def test_the_first_researcher_has_no_password_and_a_link_that_works_once(db):
    user = first_researcher()
    link = sign_in_path(user)
    assert user.is_superuser
    assert not user.has_usable_password()
    assert Client().get(link).url == "/password"
    assert Client().get(link).status_code == 400


def test_a_researcher_adds_another_but_cannot_take_over_a_name(outsider, owner, client_of):
    web = client_of(outsider)
    link = web.post("/researchers", {"username": "colleague"}).context["link"]
    assert Client().get(link).url == "/password"
    assert not User.objects.get(username="colleague").is_staff
    assert "link" not in web.post("/researchers", {"username": "owner"}).context


def test_failures_lock_one_name_and_not_the_classroom(db):
    for name in ("one", "two"):
        User.objects.create_user(name, password="the right one")

    def attempt(name, password, url="/sign-in"):
        return Client().post(url, {"username": name, "password": password})

    for url in ["/sign-in", "/admin/login/"] * 5:
        attempt("one", "wrong", url)
    assert "Too many failed attempts" in attempt("one", "the right one").text
    assert attempt("two", "the right one").status_code == 302
