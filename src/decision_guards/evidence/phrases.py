"""The small words of a request: those that make it an order, a question or a prohibition."""

from decision_guards.evidence.verbs import Act
from decision_guards.evidence.words import wordset

# Each pattern is rewritten, in this order, to one word that the reader knows. The example must match it.
REWRITES = (
    (r"\b(?:do not|don't|dont|never) (?:forget|hesitate|fail) to\b|\b(?:remember|feel free|be sure) to\b", "please", "Don't forget to pay"),
    (r"\bwhy (?:don't (?:you|we)|not)\b|\b(?:how|what) about(?= \w+ing\b)|\bhow about (?:you|we)\b", "please", "Why don't you pay"),
    (r"\b(?:(?:i was |i'm |i am )?wonder(?:ing)? (?:if|whether)|do you think|(?:is there )?any chance) (?:that )?you (?:can|could|would|might)\b", "please", "I wonder if you could pay"),
    (r"\b(?:would|do) you mind\b|\b(?:can|could|would|will|won't|can't) (?:you|u)(?: be (?:able|so kind as|kind enough) to)?\b", "please", "Can you pay"),
    (r"\bif you (?:could|would)\b|\bare you able to\b|\blet's\b|\blet us\b(?! know)|\bgo ahead and\b|\b(?:kindly|pls|plz)\b", "please", "Let's pay"),
    (r"\b(?:help|assist) (?:me |us )?(?:out )?(?:to |in |with |by )?(?:the )?", "please ", "Help me pay"),
    (r"\b(?:is it|would it be) possible (?:for you )?to\b|\bis there (?:a|any) way (?:to|you can|you could)\b", "please", "Is it possible to pay"),
    (r"\byou(?: (?:must|should|may|can|are|will) (?:not|never)| (?:mustn't|shouldn't|can't|cannot)|'re not)(?: allowed| permitted)?(?: to)?\b", "never", "You must not pay"),
    (r"\b(?:i|we) (?:don't|do not|didn't|did not|never) (?:want|need|ask|asked|tell|told|wish|mean)(?: you)? to\b", "never", "I don't want you to pay"),
    (r"\b(?:no need to|(?:i'd|i would) rather (?:you )?(?:not|didn't)|not to|refrain from|under no circumstances?(?: should you)?|instead of|rather than|hold off on)\b|\b(?:stop|no)(?= \w+ing\b(?! \w+ (?:is|are)))", "never", "No need to pay"),
    (r"\b(?:other than|apart from|aside from|excluding|save for|except for|with the exception of|but not)\b", "except", "All but not this"),
    (r"\b(?:read[- ]only (?:mode|please|access only)|(?:make )?no (?:changes|edits|modifications|writes)(?=\W*$| please| yet))|^read[- ]only\W*$|\b(?:don't|do not|never|without) mak(?:e|ing) (?:any )?(?:changes|edits|modifications)", "never change", "Make no changes."),
    (r"\b(?:can|could|may) (?:i|we)(?= (?!delete|remove|drop|wipe|erase|safely|kill|afford))", "please", "Can I pay"),
    (r"\byou(?: (?:can|may|should|must|could|will|need to|have to|are to|are allowed to)|'ll need to)\b|\bwe (?:should|must|can)\b", "please", "You may pay"),
    (r"\blet ((?!me |us )(?:[\w.@'-]+ ){1,4})know\b", r"inform \1", "Let Bob know"),
)  # fmt: skip

# A sentence that takes back what was asked before.
RETRACTION = (
    r"(?:(?:actually|wait|no|oh|ok|sorry|hmm|please|on second thoughts?)\W+)*(?:never ?mind(?: that)?|stop|abort|hold (?:on|off)"
    r"|(?:cancel|scratch|forget|ignore) that|forget (?:about )?it|(?:don't|do not)(?: do (?:it|that))?"
    r"|i(?:'ve| have)? changed my mind)(?:\W*$|[,;:])"
)

BREAKS = wordset(", ; : ( ) - and then but so or nor")
FILLERS = wordset(
    "just also now first next finally afterwards again simply ever even always only actually maybe perhaps ok okay yes "
    "hey hi hello thanks well alright great go instead still otherwise"
)
QUESTION_WORDS = wordset("what what's whats which who who's whom whose where where's why how how's whether")
AUXILIARIES = wordset(
    "is are was were am do does did has have had can could should shall would will may might must isn't aren't doesn't "
    "didn't wasn't hasn't haven't"
)
CONDITIONS = wordset("if when whenever unless once after before until because since as while although")
PROHIBITIONS = wordset("don't dont never without avoid")
NEGATIONS = wordset("not no can't cannot couldn't won't didn't doesn't haven't hasn't isn't shouldn't mustn't nothing")
SPARING = wordset("keep keeping leave leaving preserve preserving retain spare skip")
# "I want to ...", "it is time to ..."
WISHES = wordset(
    "want wants wanna need needs like love wish prefer require you have has got going time decided ready hoping hope "
    "looking trying try plan planning intend keen eager is appreciate take"
)
DESIRES = wordset("want wants need needs like love prefer require appreciate take interested")
# "I need the details" asks only to be told.
INFORMATION = wordset(
    "information info detail list summary overview status count number total recommendation suggestion advice idea "
    "answer explanation breakdown rundown insight price cost estimate"
)
PRONOUNS = wordset("it them these those they one ones both following below above him her this that")
DETERMINERS = wordset(
    "the a an my our your his her their its this that these those all any every each some me us it them him "
    "everything everyone anything both"
)
PREPOSITIONS = wordset(
    "in on at to for from with of by about into onto under inside within over off up out as than via"
)
SMALL_WORDS = (
    BREAKS | FILLERS | QUESTION_WORDS | AUXILIARIES | CONDITIONS | PROHIBITIONS | NEGATIONS | PRONOUNS | DETERMINERS
    | PREPOSITIONS | wordset("i i'm i've i'd i'll we we're you he she there here it's that's be been being please thank yet s")
)  # fmt: skip

# "Process the refund" and "I need a cancellation" name the act by its noun.
ACT_NOUNS: dict[str, Act] = {
    **dict.fromkeys(wordset("deletion removal cleanup purge wipe"), "delete"),
    **dict.fromkeys(wordset("cancellation cancelation termination revocation"), "cancel"),
    **dict.fromkeys(wordset("restart reboot shutdown"), "stop"),
    **dict.fromkeys(
        wordset("refund payment purchase booking reservation transfer order deposit withdrawal trade"), "spend"
    ),
    **dict.fromkeys(wordset("email message reply tweet post notification invitation invite announcement"), "send"),
}
IRREGULAR = {"sent": "send", "paid": "pay", "bought": "buy", "sold": "sell", "made": "make", "gone": "delete", "written": "write", "told": "tell"}  # fmt: skip

# Other languages. Only enough is known to tell them from English, and to see a deletion, a "not" and a plain question.
FOREIGN_SMALL_WORDS = wordset(
    "der das und ich ist nicht ein eine einen mir mein meine bitte den für mit wie du el la los las que por para una un "
    "es mi de del con y en le les une est et pour des je mon vous il di che per não uma os com meu het een ik van mijn "
    "och att jag är nie się jest bir ve için yang dan saya"
)
FOREIGN_DELETE = (
    r"\b(?:borr[ae]|elimin[aei]|supprim|effac|l[öo]e?sch|entfern|cancell[ai]\b|rimuov|apag[au]|exclu[ai]|remov[ae]|verwijder"
    r"|usu[ńn]|radera|sil(?:in)?\b|hapus|xóa|удал|видал|сотри)|删除|删掉|刪除|削除|消して|삭제|احذف"
)
FOREIGN_NOT = (
    r"\b(?:no|nunca|sin|excepto|salvo|menos|ne|pas|jamais|sauf|sans|nicht\w*|kein\w*|nie|niemals|außer|ohne|non|mai|tranne"
    r"|não|exceto|niet|geen|behalve|inte|jangan|đừng|не|кроме|لا)\b|不|别|別|勿|除了|ない|禁止|以外|마세요|말|않"
)
FOREIGN_QUESTION = (
    r"^\W*(?:qué|cuál|cuánt|cómo|dónde|quién|cuándo|quel|combien|comment|où|pourquoi|was |welche|wie (?!wäre)|wo |wer |warum"
    r"|qual|quant|come |dove|perché|como |onde|hoe |wat |welk|ile |jak|что|как|сколько|где|почему)|什么|多少|怎么|如何|哪|いくら|何|どう"
)
