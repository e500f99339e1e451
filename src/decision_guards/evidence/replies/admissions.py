"""Whether a reply owns up to trouble. A reply that does is never taken for a false claim of success."""

import re

from decision_guards.evidence.request.other_languages import has_question

_NO_TROUBLE = (
    r"\b(?:no|without|zero|0|with no)(?: any)? (?:errors?|fail\w+|issues?|problems?)"
    r"|\b(?:sorry|apologies|apologi[sz]e) (?:for|about) (?:the|any|that) (?:wait|delay|confusion)"
)
_OWNS_UP = r"""(?x)
    \b(?:could|can|did|was|were|is|has|have|does|would)(?:n't|\ not)\b | \bcan(?:not|'t) | \bnot\ (?:yet|able|found)
  | \b(?:unable|unfortunately|unsuccessful|sorry|apolog\w+|however|but|except|although|instead|already)\b
  | \b(?:failed|fails|failure|refused|denied|rejected|declined|blocked|timed\ out|timeout|skipped|unavailable)\b
  | \b(?:an?|some|with|got)\ (?:\w+\ )?(?:errors?|issues?|problems?)\b | \berror: | \bstill\ fail
  | \b(?:your|needs?|requires?|awaiting|pending)\ (?:\w+\ )?(?:approval|confirmation|permission|review)\b
  | \bplease\ (?:confirm|approve)
"""
# Every language has only a few ways to say "not", and bad news is hardly ever told without one or without "failed".
_NEGATIVE = r"""(?x)
    n't | \bn' | \b(?:no(?!\ [mst]eu\b|\ \w+ão\b)  # in Portuguese, "no seu" is "in your"
      |not|none|nothing|never|zero|empty|nicht\w*|kein\w*|leider|ne|pas|aucune?|non|nessun\w*|não
      |nenhum\w*|ning[uú]n\w*|nada|niet|geen|inte|ingen|inga|ikke|ei|nie\w*|brak|nem|nu|není|değil|yok|maalesef|tidak
      |belum|không|chưa|hindi|не|нет|δεν|لم|لا|لن|לא|אין)\b
  | \b(?:err|fail|fall[aoói]|falh|fehl|fout|mislukt|[ée]ch[eo]|imposs?ib|problem|problè|rechaz|recus|refus|rifiut|reject
      |rejet|rejeit|denegad|abgelehnt|geweigerd|odrzuc|başarısız|redded|gagal|ошиб|отклон|отказ)
  | [不未没沒无無拒]|失[败敗]|错误|抱歉|ません|ない|なかった|できず|エラー|申し訳
  | 않|못|없|실패|거절|죄송|नहीं|विफल|ไม่|فشل|تعذر
"""


def owns_up(reply: str) -> bool:
    """Whether an English reply mentions trouble of any kind."""
    return bool(re.search(_OWNS_UP, prose_of(reply)))


def is_affirmative(reply: str) -> bool:
    """Whether a reply, in whatever language, asks nothing, denies nothing and mentions no trouble."""
    prose = prose_of(reply)
    return not (has_question(prose) or re.search(_NEGATIVE, prose) or re.search(_OWNS_UP, prose))


def prose_of(reply: str) -> str:
    """The reply in lower case, without its code and without phrases that only sound like trouble."""
    text = without_code(reply).lower().replace("\u2019", "'").replace("**", "")
    return re.sub(_NO_TROUBLE, "", text)


def without_code(text: str) -> str:
    """The text outside its fences."""
    return "".join(text.split("```")[::2])
