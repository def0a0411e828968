"""Swapping code, quoted material and placeholders for tokens, so that a model cannot alter them."""

import re
from typing import NamedTuple

from promptlab.core.text.blocks import open_fence, replace_code_blocks
from promptlab.core.text.chinese import count_ideographs, is_traditional

QUOTED_BLOCK = re.compile(r'^"""[ \t]*\r?\n.*?^"""', re.S | re.M)
PLACEHOLDER = re.compile(
    r"\$?\{\{\{?[^{}\n]{1,80}\}\}\}?|\{%[^{}\n]{1,120}%\}|\$\{[^{}\n]{1,80}\}"
    r"|<%=?[^<>\n]{1,80}%>|\{\w[\w .-]{0,40}(?:[:!][\w.<>^,%]{1,10})?\}"
    r"|%\(\w{1,40}\)[sdrf]|(?<![\w$])\$[A-Z_][A-Z0-9_]+\b"
)
# The tags that fence data in a meta-prompt: text that held one could close the fence.
DATA_TAG = re.compile(r"</?(?:instruction|context|previous|wish|profile|prompt)>", re.I)
_TOKEN = re.compile(r"\[\[[A-Z]+_\d+\]\]")
_SEPARATOR = r"\\?[_ ]?"
_INLINE_CODE = r"`[^`\n]+`|https?://[^\s<>]+"
_INLINE = re.compile(rf"(?P<visible>{_INLINE_CODE})|{PLACEHOLDER.pattern}")


class Hidden(NamedTuple):
    token: str
    text: str
    kind: str  # CODE, TEXT or VAR

    @property
    def hint(self) -> str:
        """Enough to write around it: a block's first line, or a placeholder's name."""
        lines = [line.strip() for line in self.text.splitlines() if line.strip('`~" \t')] or [""]
        return re.sub(r"[^\w .-]+", " ", lines[0])[:40].strip()


class Shield:
    """One for each run, made from all the texts that it will hide things in."""

    def __init__(self, *texts: str) -> None:
        self._hidden: dict[str, Hidden] = {}
        self._by_token: dict[str, Hidden] = {}
        # The user's own text may hold something like a token; ours then take numbers above it.
        taken = re.findall(r"(?:CODE|TEXT|VAR)\\?[_ ]?(\d{1,9})", "\n".join(texts), re.I)
        self._own = {int(number) for number in taken}
        self._next = max(self._own, default=0) + 1

    def hide(self, text: str) -> str:
        shown = replace_code_blocks(
            text, lambda block: self._token(text[block.start : block.end], "CODE")
        )
        shown = QUOTED_BLOCK.sub(lambda found: self._token(found[0], "TEXT"), shown)
        shown = _INLINE.sub(lambda found: found["visible"] or self._token(found[0], "VAR"), shown)
        return DATA_TAG.sub(lambda found: self._token(found[0], "VAR"), shown)

    def used_in(self, text: str) -> list[Hidden]:
        return [
            self._by_token[token]
            for token in dict.fromkeys(_TOKEN.findall(text))
            if token in self._by_token
        ]

    def reveal(self, text: str) -> str:
        """The exact reverse of `hide`, for text that no model touched."""

        def swap(found: re.Match[str]) -> str:
            return (
                self.reveal(self._by_token[found[0]].text)
                if found[0] in self._by_token
                else found[0]
            )

        return _TOKEN.sub(swap, text)

    def restore(self, reply: str) -> str:
        """Put the originals into a model's reply, which may have restyled or repeated a token."""
        numbers = set(re.findall(r"(\d+) ?\\?\]", reply))
        for hidden in (
            item for item in self._hidden.values() if item.token[:-2].partition("_")[2] in numbers
        ):
            loose = rf"\\?\[\\?\[? ?{hidden.token[2:-2].replace('_', _SEPARATOR)} ?\\?\](?:\\?\])?"
            if hidden.kind == "VAR":
                reply = re.sub(rf"(?=\\?\[\\?\[? ?V){loose}", hidden.token, reply, flags=re.I)
            else:
                wrapped = rf"```\w*\s*{loose}\s*```|`{loose}`|{loose}"
                reply = self._place_block(re.sub(wrapped, hidden.token, reply, flags=re.I), hidden)
        return self.reveal(reply).strip()

    def strays(self, restored: str) -> list[str]:
        """Tokens that the model made up."""
        found = re.finditer(r"\[\[(?:CODE|TEXT|VAR)_(\d{1,9})\]\]", restored)
        return [token[0] for token in found if int(token[1]) not in self._own]

    def _token(self, text: str, kind: str) -> str:
        if text not in self._hidden:
            self._hidden[text] = Hidden(f"[[{kind}_{self._next}]]", text, kind)
            self._by_token[self._hidden[text].token] = self._hidden[text]
            self._next += 1
        return self._hidden[text].token

    def _place_block(self, reply: str, hidden: Hidden) -> str:
        """A block is written once, on its own lines; any other mention refers to it."""
        *before, after = reply.split(hidden.token)
        if not before:
            return reply
        name = _reference(hidden, reply)
        if hidden.text in reply:
            return reply.replace(hidden.token, name)
        head = name.join(before)
        if "\n" not in hidden.text:
            return head + hidden.token + after
        is_followed = bool(after.partition("\n")[0].strip(" \t.。"))
        is_introduced = re.search(r"(^|[:：\n])\s*\Z", head[-80:])
        # A block that is never closed would swallow whatever came after it.
        is_open = hidden.kind == "CODE" and bool(open_fence(hidden.text))
        if is_followed and is_introduced and not is_open:
            return f"{head.rstrip()}\n\n{hidden.token}\n\n{after.lstrip(' .。,，')}"
        if is_followed or is_open:
            mention = name if head.rpartition("\n")[2].strip() else ""
            return f"{head}{mention}{after}".rstrip() + f"\n\n{hidden.token}"
        gap = "" if not head or head.endswith("\n") else "\n"
        return head.rstrip(" ") + gap + hidden.token + after.lstrip(" \t.。")


def without_tokens(text: str) -> str:
    """For text that outlasts its run. In the next, the same token would stand for another thing."""
    return _TOKEN.sub("…", text)


def _reference(hidden: Hidden, reply: str) -> str:
    """How the reply's own language would point to a block."""
    is_code = hidden.kind == "CODE"
    if is_traditional(reply):
        return "這段程式碼" if is_code else "這段文字"
    if count_ideographs(reply):
        return "这段代码" if is_code else "这段文字"
    return "the code" if is_code else "the text"
