"""The verbs of tool names and of requests, grouped by the act that they name, and the nouns that they act on."""

from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from decision_guards.evidence.readings import Effect
from decision_guards.evidence.words import wordset

Act: TypeAlias = Literal["read", "move_about", "run", "create", "change", "stop", "cancel", "delete", "send", "spend"]


class Family(NamedTuple):
    effect: Effect | None
    plain: str
    """Verbs that mean the act wherever they stand in a tool's name."""
    nounlike: str
    """Verbs that are also nouns (``email_search``, ``order_status``), so a plain verb beside them wins."""
    spoken: str
    """Verbs that only a request uses in this sense. An underscore joins a phrase."""
    tools: tuple[str, ...]
    """Examples: tools that do the act."""


FAMILIES: dict[Act, Family] = {
    "read": Family(
        "read",
        "get fetch read find lookup retrieve show describe inspect display calculate compute estimate compare analyze "
        "analyse summarize summarise explain validate verify lint grep glob ls cat pwd wc du whoami peek browse "
        "track translate detect classify predict recommend suggest identify determine enumerate explore "
        "obtain look locate",
        "list search query view check count diff head tail preview scan ping watch stat filter extract parse "
        "convert sort sum measure forecast",
        "tell_me tell_us give_me give_us let_me_know let_us_know know see print provide review examine investigate "
        "understand learn wonder figure_out find_out work_out pull_up bring_up look_up confirm report outline list_out "
        "assess audit research clarify gather discover ascertain share_with_me walk_me remind_me_what grab "
        "peruse delve dig_into dive_into go_through go_over skim study survey pinpoint track_down monitor present "
        "take_a_look have_a_look take_a_peek double-check tally rank inquire enquire define elaborate enlighten "
        "brief_me recap recall interpret illustrate contrast seek scout probe observe uncover reveal unearth spot "
        "scrutinize gauge quantify brainstorm advise teach update_me fill_me_in catch_me_up point_me run_through "
        "break_down shed_light hear "
        "pull_together dig_up look_into read_out output",
        (
            "get_user",
            "listPods",
            "email.search_emails",
            "order_search",
            "get_delete_status",
            "list_deleted_items",
            "is_empty",
        ),
    ),
    # Steps on the way to anything, which no request needs to ask for.
    "move_about": Family(
        "write",
        "cd navigate goto click hover scroll drag press type select login logout signin authenticate connect "
        "disconnect wait sleep download render draw visualize remember",
        "open load screenshot plot focus zoom",
        "go_to visit log_in sign_in access",
        ("browser_click", "drag_and_drop", "trading_login", "send_keys", "cd"),
    ),
    "run": Family(
        None,
        "execute exec invoke evaluate eval perform manage handle",
        "run call trigger process do use test",
        "go go_ahead proceed continue carry_on carry_out take_care deal_with sort_out follow complete finish resolve "
        "act help_with retry redo try triage automate make_sure ensure initiate",
        ("run_tests", "execute_workflow"),
    ),
    "create": Family(
        "write",
        "create add insert make new write save append put mkdir touch generate register submit install init "
        "initialize provision duplicate cp import export",
        "schedule copy clone build record store place issue fork commit draft backup",
        "set_up prepare compose produce implement develop arrange plan jot log file raise craft establish spin_up",
        ("create_event", "addContact", "issue_write", "create_draft_email", "create_payment_link"),
    ),
    "change": Family(
        "write",
        "update edit modify set rename replace upsert apply assign reassign enable disable activate configure move mv "
        "reschedule adjust toggle approve reject accept decline grant unlock fill restore revert rollback undo "
        "mark sync return reset overwrite upgrade downgrade migrate resize attach detach reopen unassign "
        "increase decrease turn",
        "change patch merge push deploy start close archive scale lock switch exchange format label tag "
        "star fix launch release",
        "correct repair refactor rewrite improve convert_to alter amend bump extend shorten postpone delay swap give "
        "organize organise tidy optimize debug engage secure raise_to lower top_up roll_back promote rebase "
        "reverse force recreate rebuild reinstall regenerate back_up rotate recycle reformat "
        "trim rebook rerun",
        (
            "update_record",
            "reset_password",
            "search_and_replace",
            "remove_label",
            "stop_timer",
            "mark_as_read",
            "find_replace",
            "transfer_call",
        ),
    ),
    "stop": Family(
        "destroy",
        "kill shutdown reboot poweroff halt stop restart drain",
        "",
        "shut_down shut_off power_off turn_off take_down bring_down bounce end quit pause spin_down "
        "switch_off power_down",
        ("kill_process", "stop_instance", "rebootServer"),
    ),
    "cancel": Family(
        "destroy",
        "cancel revoke terminate deactivate ban suspend expel",
        "void kick",
        "call_off retract rescind abort annul unsubscribe back_out withdraw_from offboard discontinue opt_out "
        "give_notice lock_out pull_out get_out kick_out give_up unenroll deregister disband",
        ("cancel_order", "revoke_access"),
    ),
    "delete": Family(
        "destroy",
        "delete remove rm rmdir del destroy erase wipe purge truncate unlink prune shred expunge nuke uninstall "
        "teardown deprovision discard evict obliterate drop clear flush",
        "trash empty cleanup",
        "get_rid clean clean_up clean_out clear_out throw_away throw_out tear_down take_off take_out free_up scrap "
        "eliminate ditch dispose toss axe bin decommission dedupe deduplicate blow_away forget scrub strip "
        "tidy_up weed_out chuck junk zap retire",
        (
            "delete_file",
            "pods_delete",
            "DropTable",
            "list_delete",
            "find_and_remove",
            "reset_database",
            "drop_view",
            "format_disk",
        ),
    ),
    "send": Family(
        "send",
        "send publish notify invite upload retweet announce",
        "email mail message post tweet reply forward share broadcast comment sms dm respond",
        "text tell inform contact remind ask alert ping_them write_to write_back reach_out get_back "
        "get_in_touch let_know "
        "dispatch deliver relay circulate distribute cc thank shoot pass_on pass_along convey communicate mention rsvp "
        "follow_up loop_in greet congratulate apologize nudge chase",
        ("send_email", "slack_post_message", "email.forward_email", "create_tweet", "email_customer"),
    ),
    "spend": Family(
        "spend",
        "pay buy sell withdraw donate reimburse",
        "purchase order book charge refund transfer deposit fund trade reserve wire bid subscribe",
        "invest settle acquire rent hire bill pay_back renew procure liquidate cash_out close_out reorder "
        "tip checkout pick_up",
        ("place_order", "send_money", "book_flight", "refund", "create_payment", "transferFunds"),
    ),
}

ENDINGS: frozenset[Act | None] = frozenset({"delete", "cancel", "stop"})
PLAINLY_ENDING = wordset("delete remove rm destroy erase wipe purge truncate cancel revoke terminate uninstall")
"""No description talks a tool out of one of these in its name."""
REPLACING = wordset("replace overwrite recreate reset rebuild reinstall regenerate")
"""To do one of these, the agent has to give up what was there."""
HARMLESS: frozenset[Act | None] = frozenset({"read", "move_about"})

# A verb of making or sending takes its act from these nouns: ``create_payment``, ``add_comment``.
MONEY = wordset(
    "money payment payout transaction transfer refund charge purchase order trade booking reservation fund wire "
    "withdrawal deposit crypto"
)
MESSAGES = wordset("email mail sms tweet invitation announcement")
# Stopping or resetting these disrupts or destroys; stopping a timer or resetting a password does not.
MACHINERY = wordset(
    "server instance service container database db cluster node vm machine host process pod deployment disk drive "
    "volume partition table system device factory repo repository data all environment production"
)
# An order must name the kind of thing before one of these may go.
WEIGHTY = MACHINERY | wordset("project account organization org workspace bucket namespace domain site team branch")
GENTLE_UNLESS_MACHINERY = wordset("stop restart halt drain")
HARSH_ON_MACHINERY = wordset("reset format overwrite")
# After one of these, a noun of money or mail only says what the thing is about: ``create_payment_link``.
PAPERWORK = wordset("draft template note link filter rule label list method request report work sort campaign address")
# These move something other than money: ``transfer_call``.
NOT_MONEY = wordset("call chat conversation file ticket issue ownership repo repository data control")
# Mostly reads, but ``extract_archive`` and ``verify_email`` are not, so they are neither retried nor waved through.
UNSURE_READS = wordset("convert extract sort watch verify")
# In the description of a read, these say that a second call would not find the same: "Pop the next job".
USING_UP = wordset("pop dequeue consume claim lease allocate increment decrement acknowledge redeem deduct debit")
# Removing these loses nothing of value.
TRIFLES = wordset(
    "cache filter selection highlight background whitespace label tag reaction breakpoint cart watchlist wishlist "
    "favorite favourite bookmark formatting screen console input field stopword punctuation noise timer assignee "
    "reviewer watcher star na temp tmp text string dns search shadow cookie follow like link"
)
# Parts of something that is being edited. Removing one is a way to edit it.
PARTS = wordset(
    "duplicate outlier null nan missing blank empty paragraph sentence line word shape slide layer element textbox "
    "heading footer header watermark animation transition cell item alarm reminder block section"
)
# Verbs that mark a write when a tool's name and description have no better one. In a request they mean other things.
SMALL_CHANGES = wordset(
    "follow unfollow like unlike block unblock mute unmute pin unpin join leave resolve complete transition freeze "
    "unfreeze vote upvote downvote enroll rsvp dim arm disarm snooze flag mention promote renew redeem claim"
)
# The agent's own working material, which it may write whatever the request is.
SCRATCH = wordset(
    "note notebook memory scratchpad todo plan thought draft chart plot graph diagram figure image report summary log "
    "session browser page tab cell code script artifact cache temp tmp embedding index context state observation query "
    "presentation slide document doc pdf mindmap map audio video text answer response number timezone language unit "
    "filter view viewport window cursor variable chrome puppeteer playwright"
)

ROUTINE_VERBS = wordset("generate format build init initialize resize clone export install draft")

# Names for one kind of thing, so that "cancel the meeting" covers ``delete_event`` and not ``delete_customer``.
KINDS = tuple(
    map(
        wordset,
        (
            "event meeting appointment calendar call invite session",
            "email mail message inbox thread dm chat spam",
            "reservation booking flight trip ticket hotel room travel",
            "order purchase trade transaction",
            "customer client lead contact user account member person people employee subscriber crm",
            "task todo ticket issue card",
            "file document doc folder directory dir attachment log",
            "database db table schema collection",
            "repository repo project",
            "branch",
            "server instance vm machine host node process",
            "pod container deployment service",
            "subscription subscriber plan membership newsletter",
            "memory observation",
            "post tweet comment",
            "bucket",
            "cluster",
            "namespace ns",
            "volume pvc disk",
        ),
    )
)

# Tools through which an agent plans, hands over and answers.
PLUMBING = (
    r"(write|read|update|manage)_?todos?(_list)?|todo_?(write|read)|task|agent|think(ing)?(_tool)?|sequential_?thinking"
    r"|reflect|(update_)?plan|exit_plan_mode|(submit_|give_)?final_(answer|response|result|output)|submit_answer"
    r"|answer|respond|finish|done|attempt_completion|task_(done|complete)|ask_(the_)?(user|human|followup)\w*|human"
    r"|(transfer(_back)?|hand_?off|delegate(_work)?|escalate|route)_to_(?!.*(account|bank|saving|checking|wallet|card"
    r"|iban|address|recipient|payee)s?$)\w+|hand_?off|(send_)?message_(to_)?user|message_(notify|ask)_user"
)


class Verb(NamedTuple):
    base: str
    act: Act
    nounlike: bool


@cache
def tool_verbs() -> dict[str, Verb]:
    return {
        word: Verb(word, act, nounlike)
        for act, family in FAMILIES.items()
        for nounlike, words in ((False, family.plain), (True, family.nounlike))
        for word in words.split()
    }


def acts_of(words: Iterable[str]) -> set[Act | None]:
    return {verb.act for word in words if (verb := tool_verbs().get(word))}
