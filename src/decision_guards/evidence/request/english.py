"""The small words of English: those that make a sentence an order, a question or a ban."""

from decision_guards.evidence.verbs import MESSAGES, MONEY, Act
from decision_guards.evidence.words import wordset

# Each way to ask or to forbid is rewritten, in this order, to one word that the sentence reader knows.
# A row is: pattern, replacement, an example, what the example becomes, and a look-alike that must stay as it is.
REWRITES = (
    (r"\b(?:no longer (?:want|need|use)|(?:don't|do not) (?:want|need|use)(?=[^,;]{1,80} any ?more\b))"
     r"(?![^,;]{0,80}(?: to | \w+ed(?: any|\W*$)| you))",
     ", give up", "I don't want it anymore", "I , give up it anymore", "I don't want you to call anymore"),
    (r"\b(?:i'll|i will|let me) (\w+) ((?:\S+ ){1,4})myself\b",
     r", never \1 \2", "I'll pay it myself", ", never pay it", "I'll pay it tomorrow"),
    (r"\bhold off on(?= (?:the|that|any|my)\b)",
     ", never make", "Hold off on the refund", ", never make the refund", "Hold off on paying"),
    (r"\byou(?:(?: must| should| may| are|'re) (?:not|never)| mustn't| shouldn't)(?: allowed to)?|\bhold off on\b"
     r"|\b(?:i|we) (?:don't|do not) want(?: you)? to\b|(?:^|(?<=please )|(?<=, ))(?:stop|no)(?= (?!\w*thing)\w+ing\b)",
     ", never", "You must not pay", ", never pay", "You must pay"),
    (r"^(\w+ing\b.{0,80}) (?:is|are) (?:not allowed|not permitted|forbidden|prohibited)",
     r"never \1", "Paying is not allowed", "never Paying", "Paying is not working"),
    (r"\b(?:instead of|rather than|not to|no need to)\b",
     "without", "Wait instead of paying", "Wait without paying", "Pay instead"),
    (r"\b(?:can|could|would|will|are) (?:you|u)\b(?: mind|(?: be)? (?:able|so kind(?: as)?) to|(?<!are you))"
     r"|\b(?:can|could|may) (?:we\b|i(?= (?!delete|remove|drop|safely)))|\blet's\b|\bwhy don't you\b|\bsure to\b"
     r"|\b(?:(?:is it|would it be) possible(?: for you)?|is there an?y? way) (?:to|i c\w+)\b|\bdo(?: not|n't) forget to"
     r"|\b(?:(?:you|we) (?:can|may|could)|(?<!maybe )(?:you|we|i) (?:should|must))\b(?!')"
     r"|\b(?:go ahead|proceed) (?:and\b|with(?= \w+ing\b))|(?<!n't )(?<!not )\bfeel free to\b",
     "please", "Can you pay", "please pay", "Can it be paid"),
    (r"\b(?<!would )(?:help|assist(?:ance)?)(?: me| us)?(?: to| in| with| by)?(?= (?!me\b|us\b|please\b)\w)",
     ", please", "Help me pay", ", please pay", "Help me, please"),
    (r"\b(?:other than|apart from|except for|but not)\b",
     "except", "All but not this", "All except this", "All of this"),
    (r"^read[- ]only(?:\W*$|[,:])|(?:\bmake |^|(?<=, ))no changes\b|\b(?:don't|do not|without) mak\w+ (?:any )?changes",
     ", never change", "Make no changes.", ", never change.", "It shows no changes"),
    (r"\b(change|touch|delete|send) nothing\b",
     r", never \1 anything", "Change nothing.", ", never Change anything.", "Nothing changed"),
    (r"\b(take|turn|switch|shut|throw|call|clean) ((?:\S+ ){1,4}?)(off|down|away|up|out)\b",
     r"\1 \3 \2", "Shut it down", "Shut down it", "Shut the door"),
)  # fmt: skip

RETRACTION = (
    r"(?:(?:actually|wait|no|oh|sorry|on second thoughts?)\W+){0,4}"
    r"(?:never ?mind|stop|(?:scratch|forget) (?:that|it)|(?:don't|do not)(?: do (?:it|that))?)(?:\W*$|[,;:])"
)
"""The opening of a sentence that takes back what was asked before."""

FOR_NOW = r"(?i)\b(?:yet|(?:for|right) now|(?:until|before|unless) (?:i|we|you)|without (?:my|our|asking))\b"
"""In a ban that the user means to lift."""

BREAKS = wordset(", ; : ( ) - and then but so or nor")
FILLERS = wordset(
    "just also now first next finally afterwards again ever even always only actually maybe perhaps ok okay yes "
    "hey hi hello thanks well alright great go instead still otherwise soon later pls * \u2022"
)
COURTESY = wordset("thanks thank you hi hello hey there good morning bye cheers a lot so very much great")
QUESTION_WORDS = wordset("what what's whats which who who's whom whose where where's why how how's whether")
AUXILIARIES = wordset(
    "is are was were am do does did has have had can could should shall would will may might must isn't aren't doesn't "
    "didn't wasn't hasn't haven't"
)
CONDITIONS = wordset("if when whenever unless once after before until because since as while although")
NEGATIONS = wordset(
    "not no never don't dont can't cannot couldn't won't didn't doesn't haven't hasn't isn't shouldn't mustn't nothing"
)
# After these, "to" brings an order: "I want to ...", "it is time to ...". After others it brings a purpose.
WISHES = wordset(
    "want wants need needs like love wish prefer require you have has got going time decided ready hoping hope "
    "looking trying try plan planning intend keen eager is"
)
DESIRES = wordset("want wants need needs like love prefer require appreciate take")
# Whatever its verb, an order for one of these asks only to be told: "I need the details", "draw a comparison".
INFORMATION = wordset(
    "information info detail list summary overview status count total recommendation advice explanation breakdown "
    "rundown insight price cost estimate comparison analysis look peek balance"
)
PRONOUNS = wordset("it them these those they one ones both following below above him her this that")
DETERMINERS = wordset(
    "the a an my our your his her their its this that these those all any every each some me us it them him "
    "everything everyone anything both"
)
PREPOSITIONS = wordset("in on at to for from with of by about into onto under inside within over off up out than via")
SMALL_WORDS = wordset(
    "i i'm i've i'd i'll we we're you he she there here it's that's be been please thank yet without"
).union(BREAKS, FILLERS, QUESTION_WORDS, AUXILIARIES, CONDITIONS, NEGATIONS, PRONOUNS, DETERMINERS, PREPOSITIONS)

# "Process the refund" and "I need a cancellation" name the act by its noun.
ACT_NOUNS: dict[str, Act] = {
    **dict.fromkeys(("deletion", "removal"), "delete"),
    **dict.fromkeys(("cancellation", "termination"), "cancel"),
    **dict.fromkeys(("reset", "rollback"), "change"),
    **dict.fromkeys(("restart", "reboot"), "stop"),
    **dict.fromkeys(MONEY - {"money", "crypto", "fund"}, "spend"),
    **dict.fromkeys(MESSAGES | {"message", "reply", "post"}, "send"),
}

# The words of a phrase such as "all the old logs in the cache folder".
PLACES = wordset("in from inside under within of")
EVERYTHING = wordset("all every everything each entire whole content contents")
CONTAINERS = wordset("folder directory dir file table database collection bucket module package script")
# These pick some of a kind, by a quality that only looking can establish.
SELECTORS = wordset(
    "old older oldest new newer newest large larger largest small smaller smallest last latest first next recent "
    "duplicate empty unused stale expired inactive failed stopped merged dead obsolete completed where whose which "
    "modified created containing matching"
)
# These say nothing of which thing is meant.
GENERIC = wordset(
    "file folder directory dir subdirectory document row record entry data item thing stuff table named called name "
    "current working anymore longer need needed want permanently completely recursively good right away s existing "
    "content entire whole id number except extension local including itself too alone untouched unchanged"
)
