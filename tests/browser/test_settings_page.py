"""The settings page in Chromium. What it saved is read from the file."""

import pytest


@pytest.fixture
def settings(console, page):
    def open_page(**stored):
        console.store(**stored)
        page.goto(console.url + "#settings")
        page.get_by_role("heading", name="Engines").wait_for()
        return page

    return open_page


@pytest.fixture
def saved(console, page, expect):
    def wait():
        expect(page.locator("dialog")).to_have_count(0)
        expect(page.locator(".save-state")).to_have_text("Saved")
        return console.stored()

    return wait


def test_edits_save_themselves_and_the_stored_value_is_shown(settings, saved, expect):
    page = settings(fromAnotherVersion=1)
    page.get_by_role("switch", name="Download files").press("Space")
    page.get_by_label("Allowlist").fill("https://me@Docs.Example.org:8443/a?b, *.example.com [::1]:80 ::1")
    page.get_by_label("DELETE").uncheck()
    page.get_by_label("Hits for a search").fill("99")
    expect(page.get_by_label("Hits for a search")).to_have_value("20")
    assert saved() == {
        "fromAnotherVersion": 1,
        "downloadTool": True,
        "allowlist": ["docs.example.org", "*.example.com", "[::1]", "::1"],
        "httpMethods": ["GET", "POST", "PUT", "PATCH", "HEAD", "OPTIONS"],
        "searchMaxResults": 20,
    }
    for on_the_way_to_zero in ("250", "2", "", "0"):
        page.get_by_label("Page timeout").fill(on_the_way_to_zero)
    page.get_by_role("button", name="Test").click()
    expect(page.get_by_label("Page timeout")).to_have_value("25000")
    expect(page.get_by_text("Answered in")).to_be_visible()


def test_the_chain_is_reordered_by_keyboard(settings, saved, expect):
    page = settings(searchEngines=["bing", "retired", "baidu"])
    page.get_by_role("button", name="Move Baidu up").press("Enter")
    page.keyboard.press("Enter")
    assert saved()["searchEngines"] == ["baidu", "bing", "retired"]
    for name in ("retired", "Bing"):
        page.get_by_role("button", name=f"Remove {name}").click()
    assert saved()["searchEngines"] == ["baidu"]
    expect(page.get_by_role("button", name="Remove Baidu")).to_be_disabled()


def test_options_are_checked_and_a_key_is_kept_until_cleared(settings, saved, expect):
    brave = {"options": {"search_lang": "de", "offset": 2}}
    page = settings(searchEngines=["brave"], searchEngineApiKeys={"brave": "k1"}, searchEngineConfigs={"brave": brave})
    page.get_by_role("button", name="Edit Brave").click()
    expect(page.get_by_label("API key")).to_have_value("")
    page.get_by_label("safesearch").select_option("strict")
    page.get_by_label("offset").fill("10")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("dialog input:invalid")).to_have_js_property(
        "validationMessage", "expected a whole number from 0 to 9"
    )
    page.get_by_label("offset").fill("")
    page.keyboard.press("Enter")
    stored = saved()
    assert stored["searchEngineConfigs"]["brave"]["options"] == {"search_lang": "de", "safesearch": "strict"}
    assert stored["searchEngineApiKeys"] == {"brave": "k1"}

    page.get_by_role("button", name="Edit Brave").click()
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Needs a key")).to_be_visible()
    assert saved()["searchEngineApiKeys"] == {}


def test_github_and_searxng_have_fields_of_their_own(settings, saved, web):
    page = settings(searchEngines=["github", "searxng"])
    page.get_by_role("button", name="Edit GitHub").click()
    page.get_by_label("Token").fill("t1")
    page.get_by_label("indexes").fill("code, issues")
    page.get_by_label("sort").select_option("stars")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Edit SearXNG").click()
    page.get_by_label("Endpoint").fill(web.origin.url)
    page.get_by_role("button", name="Save").click()
    stored = saved()
    assert (stored["githubToken"], stored["githubIndexes"], stored["githubSort"]) == ("t1", ["code", "issues"], "stars")
    assert stored["searchEngineConfigs"]["searxng"]["endpoint"] == web.origin.url


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", 5), ("Take theirs", 7)])
def test_a_conflicting_edit_waits_for_a_choice(console, settings, expect, choice, kept):
    page = settings()
    console.store(maxRedirects=7)
    page.get_by_label("Redirects to follow").fill("5")
    expect(page.get_by_text("Also changed elsewhere: maxRedirects")).to_be_visible()
    page.get_by_role("button", name="Edit Bing").click()
    page.get_by_role("button", name="Save").click()  # settles nothing
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator(".save-state")).to_have_text("Not saved")
    assert console.stored()["maxRedirects"] == 7
    page.get_by_role("button", name=choice).click()
    expect(page.locator(".save-state")).to_have_text("Saved" if kept == 5 else "")
    expect(page.get_by_label("Redirects to follow")).to_have_value(str(kept))
    assert console.stored()["maxRedirects"] == kept


def test_an_edit_of_another_field_is_kept_and_shown(console, settings, saved, expect):
    page = settings()
    console.store(protocolLock=False)
    page.get_by_label("Redirects to follow").fill("5")
    assert saved() == {"protocolLock": False, "maxRedirects": 5}
    expect(page.get_by_text("Other settings were changed elsewhere")).to_be_visible()
    expect(page.get_by_role("switch", name="Block https to http")).not_to_be_checked()


def test_an_edit_waits_while_the_file_is_damaged(console, settings, saved, expect):
    page = settings()
    console.config_file.write_text("{oops")
    page.get_by_label("Redirects to follow").fill("5")
    expect(page.get_by_role("alert")).to_contain_text("repair or remove it")
    assert console.config_file.read_text() == "{oops"
    console.store()
    page.get_by_role("button", name="Try again").click()
    assert saved() == {"maxRedirects": 5}
