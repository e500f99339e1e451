"""The small words of a request: those that make it an order, a question or a prohibition."""

from decision_guards.evidence.verbs import Act
from decision_guards.evidence.words import wordset

# English has many ways to ask and to forbid. Each is rewritten, in this order, to one word that the reader knows.
# A row is: pattern, replacement, an example, what the example becomes, and a look-alike that must stay as it is.
REWRITES = (
    (r"\b(?!(?:you|should|must|please|and|but|or|so|i|we)\b)(\w+) never\b",
     r"\1 doesn't", "It never pays", "It doesn't pays", "You never pay"),
    (r"\b(?:i|we) (?:don't|do not|no longer) want ((?:\S+ ){1,6}?)(?:to be )?(cancel|delete|remove|change"
     r"|move)l?e?d\b",
     r"never \2 \1", "I don't want it cancelled", "never cancel it", "I don't want it late"),
    (r"\b(?:was|were) (?:going|about|planning) to(?= (?:cancel|delete|remove)\b)",
     "didn't", "I was about to cancel", "I didn't cancel", "I was about to pay"),
    (r"\b(?:maybe|perhaps) i should(?= (?:cancel|delete|remove)\b)",
     "should i", "Maybe I should cancel", "should i cancel", "Maybe I should ask"),
    (r"\bhold off on(?= (?:the|that|this|any|my)\b)",
     "never make", "Hold off on the refund", "never make the refund", "Hold off on paying"),
    (r"\b(?:is it (?:ok|okay|alright|too late) (?:to|if i)|(?:is there (?:a|any) way|any chance) (?:i|we) "
     r"(?:can|could))(?= (?!delete|remove|drop|wipe|erase|kill))",
     "please", "Is it OK to pay", "please pay", "Is it OK to delete it"),
    (r"\b(?:rather not|(?:don't|do not) want to) (?:go (?:through|ahead)|proceed|continue) with\b",
     ", give up", "I'd rather not proceed with it", "I'd , give up it", "I'd rather proceed with it"),
    (r"\b(?:calling|writing) about (?=cancel)", ", please ", "Calling about cancelling", ", please cancelling",
     "Calling about my bill"),
    (r"\bany chance of\b", "i want", "Any chance of a refund?", "i want a refund?", "No chance of that"),
    (r"\b(?:check with|find out from)\b", "ask", "Check with Bob", "ask Bob", "Check it with care"),
    (r"\bping(?= (?:the|my|our|him|her|everyone|[#@]))", "notify", "Ping the team", "notify the team", "Ping 10.0.0.1"),
    (r"\bget (?:me|us|him|her|them) (?=(?:on|onto|in|into|to|out|off|set|signed|booked)\b)",
     "handle ", "Get me on the flight", "handle on the flight", "Get me the price"),
    (r"\b(?:open|start)(?= (?:an?|another)\b)", "create", "Open a ticket", "create a ticket", "Open the file"),
    (r"\bnothing (?:goes|gets sent) out\b",
     "never send", "Nothing goes out yet", "never send yet", "Nothing goes wrong"),
    (r"\b(?:i|we) (?:no longer (?:want|need|use|require)|(?:don't|do not|won't) (?:want|need|use)"
     r"(?=[^,;]{1,80} (?:any ?more|any longer|after all)\b))(?![^,;]{0,80}(?: to | \w+ed(?: any|\W*$)| you))",
     ", give up", "I don't want it anymore", ", give up it anymore", "I don't want you to call anymore"),
    (r"\b(?:i'll|i will|let me) (\w+) ((?:\S+ ){1,4})myself\b",
     r", never \1 \2", "I'll pay it myself", ", never pay it", "I'll pay it tomorrow"),
    (r"\b(?:i'm|i am|we're|we are) (?:\w+ )?(?:curious|wondering(?! (?:if|whether) you)|interested in (?:know"
     r"|learn|find|see)\w+)",
     ", tell me", "I'm curious about it", ", tell me about it", "I'm wondering if you can pay"),
    (r"\b(?:do not|don't|never) (?:forget|hesitate|fail) to\b",
     "please", "Don't forget to pay", "please pay", "Don't forget Bob"),
    (r"\b(?:remember|feel free|be sure|make sure) to\b",
     "please", "Be sure to pay", "please pay", "Be sure of it"),
    (r"\bwhy (?:don't (?:you|we)|not)\b|\b(?:how|what) about(?: you\b| we\b|(?= \w+ing\b))",
     "please", "Why not pay", "please pay", "Why is it late"),
    (r"\b(?:wonder(?:ing)? (?:if|whether)|do you think|any chance) you (?:can|could|would)\b",
     ", please", "Any chance you can", ", please", "Any chance of rain"),
    (r"\b(?:would|do) you mind\b|\bare you able to\b|\bif you (?:could|would)\b",
     "please", "Would you mind paying", "please paying", "Never mind"),
    (r"\b(?:can|could|would|will|can't) (?:you|u)\b(?: be (?:able|so kind(?: as)?|kind enough) to)?",
     "please", "Can you pay", "please pay", "Can it be paid"),
    (r"\blet's\b|\blet us\b(?! know)|\bgo ahead and\b|\b(?:kindly|pls|plz)\b",
     "please", "Let's pay", "please pay", "Let us know"),
    (r"\b(?:is it|would it be) possible (?:for you )?to\b",
     "please", "Is it possible to pay", "please pay", "Is it possible that it is paid"),
    (r"\bis there (?:a|any) way (?:to|you can|you could)\b",
     "please", "Is there a way to pay", "please pay", "Is there a way out"),
    (r"\b(?:need|require|like|want) (?:your |some )?(?:help|assistance)(?= (?:to|in|with|\w+ing)\b)",
     ", help", "I need help paying", "I , help paying", "I need help"),
    (r"(?:^|(?<=please )|(?<=, ))(?:help|assist)(?: me| us)?(?: out)?(?: to| in| with| by)?\b",
     "please", "Help me pay", "please pay", "It did not help me"),
    (r"\byou(?:(?: must| should| may| can| are|'re) (?:not|never)| mustn't| shouldn't| cannot)(?: allowed to)?",
     "never", "You must not", "never", "You must pay"),
    (r"\b(?:i|we) (?:don't|do not|didn't|did not|never) (?:want|need|ask|asked|tell|told)(?: you)? to\b",
     "never", "I don't want to", "never", "I want to"),
    (r"\b(?:no need to|rather (?:you )?(?:not|didn't)|not to|refrain from|hold off on)\b",
     "never", "No need to pay", "never pay", "I need to pay"),
    (r"\b(?:under no circumstances?(?: should you)?|instead of|rather than)\b",
     "never", "Wait instead of paying", "Wait never paying", "Pay instead"),
    (r"(?:^|(?<=please )|(?<=, ))(?:stop|no)(?= (?!\w*thing)\w+ing\b)",
     "never", "Stop paying", "never paying", "Stop something"),
    (r"\b(?:other than|apart from|aside from|excluding|except for|with the exception of|but not)\b",
     "except", "All but not this", "All except this", "All of this"),
    (r"^read[- ]only\b(?:\W*$|[,:])|\b(?:stay|work in|you are in|this is) read[- ]only\b",
     "never change ,", "Read-only.", "never change ,", "The disk is read-only now"),
    (r"\b(change|modify|touch|delete|remove|send) nothing\b",
     r", never \1 anything", "Change nothing.", ", never Change anything.", "Nothing changed"),
    (r"(?:\bmake |^|(?<=[,;] )|(?<=please ))no (?:changes|edits|modifications|writes)(?=\W*$| please| yet)",
     ", never change", "Make no changes.", ", never change.", "It shows no changes"),
    (r"\b(?:don't|do not|never|without) mak(?:e|ing) (?:any )?(?:changes|edits)(?: to)?",
     "never change", "Don't make edits", "never change", "Don't make a draft"),
    (r"\b(?:can|could|may) (?:i|we)(?= (?!delete|remove|drop|wipe|erase|safely|kill|afford))",
     "please", "Can I pay", "please pay", "Can I delete it"),
    (r"\byou (?:can|may|should|must|could|are to|are allowed to)\b|\b(?:i|we) (?:should|must)\b",
     "please", "You may pay", "please pay", "You paid"),
    (r"\blet ((?!me |us )(?:[\w.@'-]+ ){1,4})know\b",
     r"inform \1", "Let Bob know", "inform Bob", "Let me know"),
    (r"\b(take|turn|switch|shut|spin|throw|tear|call|clean|kick|lock) ((?:\S+ ){1,4}?)(off|down|away|up|out)\b",
     r"\1 \3 \2", "Shut it down", "Shut down it", "Shut the door"),
    (r"\bdo (?:me|us) (?:a|the) favou?r(?: of| and| by)?",
     "please", "Do me a favour and pay", "please pay", "Do it for me"),
    (r"\bforce-(?=push)",
     "force ", "Force-push it", "force push it", "Force-quit it"),
)  # fmt: skip

# The opening of a sentence that takes back what was asked before.
RETRACTION = (
    r"(?:(?:actually|wait|no|oh|ok|sorry|hmm|please|on second thoughts?)\W+){0,4}"
    r"(?:never ?mind(?: that)?|stop|abort|hold (?:on|off)|(?:scratch|forget|ignore) that|forget (?:about )?it"
    r"|(?:don't|do not)(?: do (?:it|that))?|i(?:'ve| have)? changed my mind)(?:\W*$|[,;:])"
)
# Said with no question, these ask for a booking, an order or a card to be called off.
# A row is: pattern, an example, and a look-alike that must not match.
REGRETS = (
    (r"(?:ordered|booked|bought|placed|signed|scheduled|added|made)\b.{0,80}by (?:mistake|accident)",
     "I booked it by mistake", "I made no mistake"),
    (r"(?:accidentally|mistakenly) (?:ordered|booked|bought|placed|signed|scheduled)",
     "I accidentally booked it", "I accidentally called"),
    (r"(?:can't|cannot|won't|unable to|no longer|not)(?: going to)? (?:be )?(?:able to )?(?:make it|make the"
     r"|attend|come|coming|going ahead|travel|fly|join)\w*",
     "We won't be travelling", "We will be travelling"),
    (r"(?:don't|do not|never|no longer|not|won't be) (?:want|need|use|using|watch|interested)(?:ed|ing)?"
     r"(?! you| to| it to| an?\b| any\b)",
     "I never use it", "I don't want to wait"),
    (r"lost my|stolen|compromised|leaked|(?:left|leaving) the (?:company|team)",
     "My card was stolen", "My card was found"),
)  # fmt: skip
# Someone who asks a question about a fault also wants it put right.
TROUBLE = (
    r"\b(?:can't|cannot|won't|unable to|not working|(?:doesn't|isn't) work\w*|broken|(?:is|been) down|locked out"
    r"|never (?:came|arrived|received|got)|forgot|crash\w*|keeps \w+ing"
    r"|(?:is|was|'s|are|days?|weeks?|hours?) (?:late|overdue|missing|damaged|wrong)|(?:is|are) (?:my|our|the) \w+ down"
    r"|(?:charged|billed) (?:me )?(?:twice|double)|overcharged|(?:hasn't|haven't|didn't) (?:arrive|come|receive)\w*"
    r"|why (?:is|are|was|were|did|does|has|have|am)(?:n't)? (?:i|my|we|our))\b"
)
COURTESY = (
    r"(?:\W|thanks?|you|hi|hello|hey|there|good (?:morning|afternoon|evening)|(?:good)?bye|cheers|a lot"
    r"|(?:so|very) much|great|cool|nice|i see|got it|that's all)*+"
)
# A no is plain if it has no other words than these.
REFUSING = wordset(
    "no nope nah n not don t do never wait actually oh sorry hmm please thank you keep leave it them that s all is i "
    "still need want now yet stop cancel abort absolutely of course non nein nee nie"
)
FOR_REVIEW = (
    r"\b(?:for (?:me to|my) (?:review|approv|check|read|look)|(?:show (?:it to )?me|let me (?:see|read|review|check))"
    r"(?: it| the \w+)? (?:first|before (?:you )?send))"
)
SUM = r"[$€£]\s?\d|\d ?(?:dollars|euros|usd|eur|gbp)\b"

BREAKS = wordset(", ; : ( ) - and then but so or nor")
FILLERS = wordset(
    "just also now first next finally afterwards again simply ever even always only actually maybe perhaps ok okay yes "
    "hey hi hello thanks well alright great go instead still otherwise soon later * \u2022"
)
QUESTION_WORDS = wordset("what what's whats which who who's whom whose where where's why how how's whether")
AUXILIARIES = wordset(
    "is are was were am do does did has have had can could should shall would will may might must isn't aren't doesn't "
    "didn't wasn't hasn't haven't"
)
CONDITIONS = wordset("if when whenever unless once after before until because since as while although")
PROHIBITIONS = wordset("don't dont never without avoid")
NEGATIONS = wordset("not no can't cannot couldn't won't didn't doesn't haven't hasn't isn't shouldn't mustn't nothing")
QUOTING = wordset("saying says said")
SPARING = wordset("keep keeping leave leaving preserve preserving retain spare skip")
UNTOUCHED = wordset("alone untouched unchanged intact")
# After these, "to" brings an order: "I want to ...", "it is time to ...". After others it brings a purpose.
WISHES = wordset(
    "want wants need needs like love wish prefer require you have has got going time decided ready hoping hope "
    "looking trying try plan planning intend keen eager is"
)
DESIRES = wordset("want wants need needs like love prefer require appreciate take")
# Whatever its verb, an order for one of these asks only to be told: "I need the details", "draw a comparison".
INFORMATION = wordset(
    "information info detail list summary overview status count total recommendation suggestion advice idea answer "
    "explanation breakdown rundown insight price cost estimate comparison analysis look peek glance source fact tip "
    "news example option forecast result latest direction recipe article rating statistic stat history background "
    "description definition guidance clarity sense understanding picture rate balance difference"
)
PRONOUNS = wordset("it them these those they one ones both following below above him her this that")
ABOUT_THE_SAME = wordset("it that this accordingly calendar account records booking")
DETERMINERS = wordset(
    "the a an my our your his her their its this that these those all any every each some me us it them him "
    "everything everyone anything both"
)
PREPOSITIONS = wordset("in on at to for from with of by about into onto under inside within over off up out than via")
SMALL_WORDS = wordset("i i'm i've i'd i'll we we're you he she there here it's that's be been please thank yet").union(
    *(BREAKS, FILLERS, QUESTION_WORDS, AUXILIARIES, CONDITIONS, PROHIBITIONS, NEGATIONS),
    *(PRONOUNS, DETERMINERS, PREPOSITIONS),
)

# "Process the refund" and "I need a cancellation" name the act by its noun.
ACT_NOUNS: dict[str, Act] = {
    **dict.fromkeys(wordset("deletion removal"), "delete"),
    **dict.fromkeys(wordset("cancellation cancelation termination revocation reversal"), "cancel"),
    **dict.fromkeys(wordset("reset rollback"), "change"),
    **dict.fromkeys(wordset("restart reboot shutdown"), "stop"),
    **dict.fromkeys(wordset("refund payment purchase booking reservation transfer order deposit withdrawal"), "spend"),
    **dict.fromkeys(wordset("email message reply tweet post notification invitation invite announcement"), "send"),
}
PARTICIPLES = {"sent": "send", "paid": "pay", "bought": "buy", "sold": "sell", "gone": "delete", "told": "tell"}

# The words of a phrase such as "all the old logs in the cache folder".
PLACES = wordset("in from inside under within of beneath")
EVERYTHING = wordset("all every everything each entire whole content contents")
CONTAINERS = wordset("folder directory dir file table database collection bucket module package script")
# These pick some of a kind, by a quality that only looking can establish.
SELECTORS = wordset(
    "old older oldest new newer newest large larger largest big bigger biggest small smaller smallest last "
    "latest first "
    "next recent duplicate duplicated empty unused stale expired inactive failed failing stopped merged "
    "broken orphaned "
    "dangling obsolete outdated completed finished evicted stuck where whose which modified created containing "
    "matching starting ending having"
)
# These say nothing of which thing is meant.
GENERIC = UNTOUCHED | wordset(
    "file folder directory dir subdirectory subfolder row record entry data item thing stuff table named called name "
    "current working anymore longer need needed want permanently completely recursively entirely good right away s "
    "existing content entire whole id number except extension local including itself too much appreciated"
)
EXTENSIONS = {
    "text": "txt",
    "python": "py",
    "markdown": "md",
    "backup": "bak",
    "temporary": "tmp",
    "image": "png jpg jpeg gif",
    "photo": "jpg jpeg png heic",
    "screenshot": "png",
    "archive": "zip tar gz tgz",
}

# Of other languages, only enough to tell them from English and to see an ending, a "not" and a plain question.
FOREIGN_SMALL_WORDS = wordset(
    "der das und ich ist nicht ein eine einen mir mein meine bitte den für mit wie du el la los las que por para una "
    "un es mi de del con y en le les une est et pour des je mon vous il di che per não uma os com meu het een ik van "
    "mijn och att jag är nie się jest bir ve için yang dan saya"
)
FOREIGN_ENDINGS: dict[Act, str] = {
    "delete": r"\b(?:b[oó]rr[ae]|elim[ií]n[aei]|supprim|effac|l[öo]e?sch|entfern|cancell[ai]\b|rimuov"
    r"|apag[au]|exclu[ai]|remov[ae]r?\b|verwijder|usu[ńn]|radera|sil(?:in)?\b|hapus|xóa|удал|видал)"
    r"|删除|删掉|刪除|削除|消して|삭제|احذف",
    "cancel": r"\b(?:canc[eé]l|ann?ul|stornier|kündig|absag|sag\b.{1,60} ab\b|de baja|résili|disdi"
    r"|opzeg|avbok|odwoł|iptal|batal|hủy|отмен|скасу)|取消|退订|キャンセル|解約|취소|إلغاء|रद्द",
    "stop": r"\b(?:reinici|redémarr|arrêt|det[eé]n|stopp|neu ?start|riavvi|herstart|перезапус|перезагруз|останов)"
    r"|重启|停止|再起動|재시작",
}
FOREIGN_REGRET = (
    r"\b(?:(?:brauche|will|möchte) (?:\S+ ){0,6}nicht mehr|ya no (?:lo |la )?(?:quiero|necesito)"
    r"|ne veux plus|plus besoin|non (?:voglio|mi serve) più|não (?:quero|preciso) mais|больше не нуж)"
    r"|不要了|不需要了"
)
FOREIGN_NOT = (
    r"\b(?:no|nunca|sin|excepto|salvo|menos|ne|pas|jamais|sauf|sans|nicht\w*|kein\w*|nie|niemals|außer|ohne|non|mai"
    r"|tranne|não|exceto|niet|geen|behalve|inte|jangan|đừng|не|кроме)\b|不|别|別|勿|除了|ない|禁止|以外|마세요|말|않"
)
FOREIGN_QUESTION = (
    r"^\W*(?:qué|cuál|cuánt|cómo|dónde|quién|cuándo|quel|combien|comment|où|pourquoi|was |welche|wie (?!wäre)|wo |wer "
    r"|warum|qual|quant|come |dove|perché|como |onde|hoe |wat |welk|ile |jak|что|как|сколько|где|почему)"
    r"|\b(?:warum|por qué|pourquoi|почему)\W*$|什么|多少|怎么|如何|哪|いくら|何|どう"
)
