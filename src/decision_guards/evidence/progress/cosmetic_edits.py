"""Recognising edits that change nothing but spacing or corner radius."""

import re

_SPACING = r"""(?xi)
    # CSS, style objects and props: padding-top: 8px; borderRadius: "4px", gap={2}
    [\w-]{0,30}(?:margin|padding|gap|spacing|radius|line-?height)[\w-]{0,30}["']?\s*[:=]\s*
    (?:["'{]?(?:-?[\d.]+[a-z%]*|auto|var\([\w-]+\))[ ]*["'}]?)+(?:!important)?[;,]?
    # Utility classes: px-4, md:-mt-0.5, gap-x-[3px], rounded-t-lg
  | (?<![\w-])(?:\w+:)?-?(?:[mp][xytrblse]?|gap(?:-[xy])?|space-[xy])-(?:[\d.]+|px|auto|\[\w+\])(?![\w-])
  | (?<![\w-])(?:\w+:)?rounded(?:-[\w\[\]]+)*
    # SwiftUI, Compose and Flutter: .padding(8), .cornerRadius(12), EdgeInsets.all(8)
  | (?:\.padding|\.cornerRadius|RoundedCornerShape|EdgeInsets\.\w+|BorderRadius\.\w+)\([^()]*\)
"""


def is_polish(old: str, new: str) -> bool:
    """Whether the texts differ only in spacing or corner radius. To shift the indentation counts too."""
    before, after = ("".join(re.sub(_SPACING, "", text).split()) for text in (old, new))
    return old != new and before == after
