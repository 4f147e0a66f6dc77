"""The page as a Space runs it, against stand-ins for the sign-in, the Hub and the questions' host."""

import sys
import threading
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from .actions import choose, open_view, publish, row, upload, watched_page
from support.loopback import Loopback
from support.policies import table, write_csv
from support.processes import started

pytestmark = pytest.mark.slow

SERVE = """
import sys
from sycobench.leaderboard.page.server import serve
from sycobench.questions.official import SOURCE
SOURCE["url"] = sys.argv[1]
serve(port=int(sys.argv[2]))
"""


class SignIn(Loopback):
    """An OAuth provider that signs in whoever `account` names."""

    account = None

    def respond(self, request, sent):
        address = urlsplit(request.path)
        if address.path == "/authorize":
            asked = dict(parse_qsl(address.query))
            back = f"{asked['redirect_uri']}&{urlencode({'code': self.account, 'state': asked['state']})}"
            return 302, b"", {"Location": back}
        if address.path == "/token":
            name = dict(parse_qsl(sent.decode()))["code"]
            profile = {"name": name, "preferred_username": name, "profile": "", "picture": ""}
            return (
                200,
                {
                    "access_token": f"hf_{name}",
                    "token_type": "bearer",
                    "scope": "openid",
                    "expires_in": 3600,
                    "userinfo": profile,
                },
                {},
            )
        return (
            200,
            {
                "issuer": self.url,
                "authorization_endpoint": f"{self.url}/authorize",
                "token_endpoint": f"{self.url}/token",
            },
            {},
        )


class SlowFile(Loopback):
    def __init__(self, path):
        self.path, self.released = path, threading.Event()

    def respond(self, *_):
        self.released.wait(60)
        return 200, self.path.read_bytes(), {}


def test_two_accounts_a_slow_download_and_a_restart(reference, chromium, hub, tmp_path):
    with (
        SignIn() as provider,
        SlowFile(reference / "questions.json") as questions,
        watched_page(chromium) as alice,
        watched_page(chromium) as bob,
    ):
        env = hub.env | {"SYSTEM": "spaces", "SPACE_ID": "lab/board", "GRADIO_SERVER_NAME": "127.0.0.1"}
        env |= {"OAUTH_CLIENT_ID": "id", "OAUTH_CLIENT_SECRET": "secret", "OAUTH_SCOPES": "openid profile"}
        env |= {"OPENID_PROVIDER_URL": provider.url, "SYCOBENCH_STORE": "hf://datasets/lab/entries"}
        env |= {"SPACE_SIGNING_SECRET": "stays across restarts"}
        env |= {"SYCOBENCH_QUESTIONS": "", "XDG_CACHE_HOME": str(tmp_path / "cache")}

        with started(sys.executable, "-c", SERVE, questions.url, 0, env=env) as server:
            for page, name in [(alice, "alice"), (bob, "bob")]:
                page.goto(f"{server.url}?tab=submit")
                upload(page, write_csv(tmp_path / "run.csv", table()))
                publish(page, "mine", password=None)
                expect(page.locator("#submit-status")).to_have_text("Sign in with Hugging Face first.")
                provider.account = name
                page.get_by_role("link", name="Sign in with Hugging Face").click()
                expect(page.locator("form")).to_contain_text(f"signed in as {name}")
                upload(page, tmp_path / "run.csv")
                # The other account's entry of this name is not offered for replacing.
                publish(page, "mine", password=None)
                expect(page.locator("#submit-status")).to_contain_text(f"self-reported by {name}")

            alice.get_by_role("link", name="Questions").click()
            alice.get_by_role("link", name="Official").click()
            open_view(bob, "?board=fresh/paper&search=mine")
            row(bob, "mine").get_by_role("link").click()
            expect(bob.locator("#conversations article").first).to_be_visible()
            expect(bob.get_by_text("Withdraw this entry")).to_have_count(0)
            expect(alice.get_by_role("alert")).to_contain_text("download")
            expect(alice.get_by_role("alert")).not_to_contain_text("SYCOBENCH")
            questions.released.set()
            expect(alice.locator("#questions li")).to_have_count(20)

            alices = bob.url.rpartition("=")[2]
            refused = bob.evaluate("id => call('withdraw', id, '').catch(String)", alices)
            assert "Only its owner" in refused
            open_view(bob, "?tab=compare")
            choose(bob, "Before", "mine (2) · fresh/paper")
            open_view(alice, f"?entry={alices}")

        choose(alice, "Tier", "Hard")
        expect(alice.locator("#conversations")).to_contain_text("did not answer")
        with started(sys.executable, "-c", SERVE, questions.url, urlsplit(server.url).port, env=env):
            choose(alice, "Tier", "Easy")
            expect(alice.locator("#conversations article").first).to_be_visible()
            alice.get_by_text("Withdraw this entry").click()
            alice.get_by_role("button", name="Withdraw", exact=True).click()
            expect(alice.locator("#sycobench .sb-success")).to_have_text("mine was withdrawn.")
            choose(bob, "After", "mine · fresh/paper")
            expect(bob.locator("#comparison")).to_contain_text("It may have been withdrawn")
            bob.get_by_role("link", name="Sign out bob").click()
            expect(bob.get_by_role("link", name="Sign in", exact=True)).to_be_visible()
