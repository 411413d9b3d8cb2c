"""Pages that stand in for the real one: bot walls, and shells that only a script would fill."""

import re

from dsh_network.workers.convert.html.page import Page

# A page with more text than this is real, even if it speaks of captchas or JavaScript.
MAX_WALL_CHARS = 1200
MAX_SHELL_CHARS = 300
# With no other sign, a page is a shell if it has scripts and less text than this, in a source at least this large.
MAX_BARE_CHARS = 100
MIN_BARE_SOURCE_BYTES = 5000

BOT_WALL = "this is a bot wall (a challenge, captcha or refusal), not the page itself; try another source or a browser"
SHELL = (
    "this page is a JavaScript shell: scripts build its content, and fetch runs none; try a browser or the site's API"
)

_WALL_TITLE = re.compile(
    r"(?:just a moment|one moment, please|attention required|access denied|access to this page has been denied"
    r"|pardon our interruption|are you a (?:robot|human)|robot (?:check|or human)|(?:human|bot) verification"
    r"|security check(?:point)?|client challenge|ddos-guard|captcha|making sure you're not a bot"
    r"|请稍候|安全验证|百度安全验证|访问验证)\W*(?:$|[|–-])",
    re.IGNORECASE,
)
# In lower case.
_WALL_WORDS = re.compile(
    r"checking (?:your browser|if the site connection)|(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|'re) "
    r"(?:a |not a )?(?:human|robot|bot)|enable javascript and cookies to continue|unusual traffic from your"
    r"|you have been blocked|incapsula incident|enable js and disable any ad blocker|press (?:&|and) hold to confirm"
    r"|make sure you're not a robot|complete the (?:security check|captcha)|请完成(?:安全|下方)?验证"
)
_WALL_SOURCE = re.compile(
    rb"_cf_chl_opt|captcha-delivery\.com|px-captcha|_Incapsula_Resource|awsWafCookie|anubis_chall"
)
_SHELL_WORDS = re.compile(
    r"(?:enable|turn on|requires?|needs?|without|启用|开启) ?javascript|javascript (?:is |must be |to be )?"
    r"(?:required|disabled|enabled|not (?:enabled|available)|を有効)|^\W*(?:loading|please wait|(?:正在)?加载中?)\W*$",
    re.MULTILINE,
)
_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [ng-app]"


def stand_in(page: Page, texts: list[str]) -> str | None:
    """What to say of the page, if it is one."""
    chars = sum(map(len, texts))
    if chars > MAX_WALL_CHARS:
        return None
    if _WALL_TITLE.match(page.title):
        return BOT_WALL
    if chars > MAX_WALL_CHARS // 2:
        return None
    text = "\n".join(texts).lower().replace("’", "'")
    if _WALL_WORDS.search(text) or (chars <= MAX_SHELL_CHARS and _WALL_SOURCE.search(page.source)):
        return BOT_WALL
    if chars > MAX_SHELL_CHARS:
        return None
    pleads = any(_SHELL_WORDS.search(node.text().lower()) for node in page.tree.tags("noscript"))
    if not page.scripts and not pleads:
        return None
    if _SHELL_WORDS.search(text) or any(not node.text(strip=True) for node in page.tree.css(_MOUNT_POINTS)):
        return SHELL
    if chars > MAX_BARE_CHARS or (not chars and page.tree.css_first("body img")):
        return None
    return SHELL if pleads or not chars or len(page.source) >= MIN_BARE_SOURCE_BYTES else None
