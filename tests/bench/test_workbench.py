"""The workbench, driven in Chromium as a designer would drive it."""

import http.client
import re
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

import oddsmith
from tests.browsing import browser_page, needs_chromium, workbench

pytestmark = needs_chromium
expect.set_options(timeout=120_000)

ODD = "<img src=x onerror=alert(1)> {{ 1 + 1 }}"
RULES = f'''# Our table
[scenario.swing]
description = "{ODD}"
inputs.skill = {{ default = 3, range = "0..8", description = "Skill" }}
knobs.armor = 12  # chain mail
outcomes.hit = {{ description = "{ODD}", good = true }}
steps.hit = "d20 + skill >= armor"

[scenario.gamble]
outcomes = ["score"]
play = """
score = d6
if choose('keep', 'again', most=score) == 'again':
    score = d6
"""

[[targets]]
scenario = "swing"
goal = "hit = 75%"
'''


@pytest.fixture
def page():
    with browser_page(1366, 700) as opened:
        troubles = []
        opened.context.set_default_timeout(120_000)
        opened.on("pageerror", lambda error: troubles.append(error))
        opened.on("dialog", lambda dialog: troubles.append(dialog))
        opened.on(
            "request", lambda x: re.match(r"http://127|data:|blob:", x.url) or troubles.append(x)
        )
        yield opened
        assert troubles == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def panel(page, name):
    page.get_by_role("tab", name=name).click()


def editor(page):
    return page.locator(".cm-content")


def figure(page):
    return page.locator(".figure").first


def type_after(page, start, text):
    page.locator(".cm-line", has_text=start).first.click()
    page.keyboard.press("End")
    page.keyboard.type(text)


def test_edit_and_see(page, tmp_path, rules_file):
    path = rules_file(RULES)
    with workbench(tmp_path, "rules.toml") as address:
        page.goto(address)
        expect(figure(page)).to_have_text("60%")
        expect(page.locator(".tile")).to_contain_text(ODD)
        assert page.evaluate("document.documentElement.scrollHeight") <= 700

        page.locator(".control", has_text="Skill").locator(
            "[tabindex='0'].q-slider__track-container"
        ).focus()
        page.keyboard.press("ArrowRight")
        expect(figure(page)).to_have_text("65%")
        expect(page.locator(".state")).to_have_text("Saved")

        page.get_by_role("textbox", name="Armor").fill("14")
        page.keyboard.press("Enter")
        expect(page.locator(".tile")).to_contain_text("55%was 65%")
        expect(editor(page)).to_contain_text("armor = 14")
        for skill in ("7", "4"):  # leaving one box must not wipe what is typed in the next
            page.get_by_role("textbox", name="Armor").focus()
            page.get_by_role("textbox", name="Skill").fill(skill)
            page.wait_for_timeout(300)
            page.keyboard.press("Enter")
            expect(figure(page)).to_have_text(f"{35 + 5 * int(skill)}%")

        type_after(page, "steps.hit", " oops")
        expect(page.locator(".slip")).to_contain_text("steps.hit")
        expect(page.get_by_role("alert").first).to_contain_text("follows the closing quote")
        expect(figure(page)).to_have_text("55%")
        button(page, "Undo").click()
        expect(page.locator(".slip")).to_have_count(0)

        page.get_by_label("Ask a dice question").fill("2d6 + 1 >= 8")
        page.keyboard.press("Enter")
        expect(page.locator(".dice-answer")).to_have_text("A chance of 58.333% (exact).")

        panel(page, "Targets")
        button(page, "Preview the fix").click()
        expect(page.locator(".added")).to_have_text("+armor = 9")
        button(page, "Apply").click()
        expect(page.locator(".verdict")).to_contain_text("Met.")

        page.get_by_label("Scenario").click()
        page.get_by_role("option", name="gamble").click()
        panel(page, "Best play")
        expect(page.get_by_text("Best play brings the score to 4.25")).to_be_visible()
        panel(page, "One trial")
        expect(page.get_by_text("Seed 1.")).to_be_visible()

        assert path.read_text() == RULES
        editor(page).press("Control+s")
        expect(page.locator(".state")).to_have_text("Saved")
    assert path.read_text() == RULES + "\n[swing]\narmor = 9\n"


def test_a_starter_becomes_a_mended_rule_and_its_reports(page, tmp_path):
    with workbench(tmp_path) as address:
        page.goto(address)
        page.wait_for_function("window.socket?.connected")
        page.get_by_role("button", name="A weapon list").click()
        expect(figure(page)).to_have_text("3.725")

        panel(page, "Findings")
        button(page, "Stop").click()
        button(page, "Work it out").click()
        button(page, "Preview the fix").click()
        expect(page.locator(".added").last).to_have_text("+mace.gold = 15")
        button(page, "Apply").click()
        expect(editor(page)).to_contain_text("mace.gold = 15")
        button(page, "Undo").click()
        expect(editor(page)).not_to_contain_text("mace.gold")

        panel(page, "Matchups")
        expect(page.get_by_text("The best mix of picks is Warhammer 100%")).to_be_visible()
        panel(page, "Catalogue")
        cell = page.locator(".ag-row", has_text="Dagger").locator("[col-id=c2]")
        for typed, shown in (("lots", "1d4"), ("d6", "d6")):
            cell.dblclick()
            cell.locator("input").fill(typed)
            page.keyboard.press("Enter")
            expect(cell).to_have_text(shown)
        expect(editor(page)).to_contain_text('dagger.damage = "d6"')
        theirs = (
            (sheet := (tmp_path / "weapons.csv").read_bytes())
            .replace(b"Mace,5", b"Maul,6")
            .replace(b"Dagger", b"Dirk")
        )
        page.locator("input[type=file]").set_input_files(
            {"name": "weapons.csv", "mimeType": "text/csv", "buffer": theirs}
        )
        expect(page.locator(".ag-row", has_text="Maul")).to_be_visible()
        assert (tmp_path / "weapons.csv").read_bytes() == sheet

        panel(page, "Prices")
        button(page, "Preview the fix").click()
        button(page, "Apply").click()
        expect(editor(page)).to_contain_text("maul.gold = ")
        for name in ("PDF", "Web page"):
            with page.expect_download():
                button(page, name).click()
    assert "Maul's gold 6 " in PdfReader(tmp_path / "weapons.pdf").pages[0].extract_text()
    assert "Odds card" in (tmp_path / "weapons.html").read_text(encoding="utf-8")


def test_nothing_is_lost(page, tmp_path, rules_file):
    path = rules_file(RULES)
    with workbench(tmp_path, "rules.toml") as address:
        page.goto(address)
        other = page.context.new_page()
        other.goto(address)
        expect(figure(other)).to_have_text("60%")
        type_after(page, "# Our table", " on Fridays")
        expect(editor(other)).to_contain_text("on Fridays")
        type_after(other, "knobs.armor", " or better")
        expect(editor(page)).to_contain_text("or better")
        page.reload()
        expect(editor(page)).to_contain_text("on Fridays")
        other.close()
        page.goto("about:blank")
    with workbench(tmp_path, "rules.toml") as address:
        page.goto(address)
        expect(editor(page)).to_contain_text("or better")
        path.write_text(outside := RULES.replace("d20 + skill", "d20 + 2 + skill"))
        expect(figure(page)).to_have_text("70%")
        expect(editor(page)).to_contain_text("on Fridays")
        path.write_text(outside := outside.replace("Our table", "Their table"))
        button(page, "Keep the editor's").click()
        button(page, "Save").click()
        expect(page.locator(".state")).to_have_text("Saved")
    assert (tmp_path / "rules-other.toml").read_text() == outside
    assert path.read_text().startswith("# Our table on Fridays")
    assert oddsmith.run("swing", rules=path, exact=True).mean() == pytest.approx(0.7)


def test_only_the_printed_address_gets_in_and_only_to_its_folder(tmp_path, rules_file):
    secret = rules_file("title = 'not for the page'", "secret.toml")
    (folder := tmp_path / "ours").mkdir()
    (folder / "link.toml").symlink_to(secret)
    with workbench(folder) as address:
        where = urlsplit(address)

        def ask(path, **headers):
            connection = http.client.HTTPConnection("127.0.0.1", where.port, timeout=60)
            connection.request(
                "GET", path, headers={n.replace("_", "-"): x for n, x in headers.items()}
            )
            reply = connection.getresponse()
            return reply.status, reply.read().decode(), reply.getheader("Set-Cookie")

        status, _, cookie = ask(home := f"/?{where.query}")
        cookie = cookie.partition(";")[0]
        assert status == ask("/", Cookie=cookie)[0] == 200
        socket = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
        upgrade = {
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec_WebSocket_Version": "13",
            "Sec_WebSocket_Key": "b2Rkc21pdGggdGVzdGluZw==",
        }
        refused = [
            ask("/"),
            ask("/?token=guess"),
            ask(home, Host="another.invalid"),
            ask(home, Origin="http://another.invalid"),
            ask("/", Cookie=cookie, Sec_Fetch_Site="same-site"),
            ask(socket, **upgrade),
            ask(socket, Cookie=cookie, Origin="http://another.invalid", **upgrade),
        ]
        assert [(status, cookie) for status, _, cookie in refused] == [(403, None)] * 7
        for name in ("../secret.toml", secret, "link.toml"):
            body = ask(f"{home}&file={name}")[1]
            assert "there is no rules file" in body
            assert "not for the page" not in body
        listening = [x for child in psutil.Process().children() for x in child.net_connections()]
        assert {x.laddr.ip for x in listening if x.laddr.port == where.port} == {"127.0.0.1"}
