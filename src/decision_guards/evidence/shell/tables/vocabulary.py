"""The words that command-line tools share. `grammar` reads programs that have no table by these."""

import re

from decision_guards.evidence.readings import Concern
from decision_guards.evidence.shell.command import words


def _verbs(destructive: str, disruptive: str) -> dict[str, Concern]:
    return {**dict.fromkeys(words(destructive), "destructive"), **dict.fromkeys(words(disruptive), "disruptive")}


# Verbs that do harm whatever their object, unless it is REPLACEABLE.
HARMFUL = _verbs(
    """delete del destroy remove rm rmi rmr rmdir rb drop purge wipe erase prune truncate nuke obliterate expunge
    terminate teardown uninstall unpublish yank deprovision decommission deregister unregister undeploy undefine forget
    shred zap flushall flushdb autoremove reset rollback discard implode uninit deinit unprovision unenroll dismantle
    dissolve destruct eradicate retire reimage cleanse reinit rmtree assassinate annihilate demolish deinstall unmerge
    disband delist unrelease deconfigure unconfigure deltree empty abandon clobber reformat repartition""",
    """kill stop shutdown poweroff halt reboot drain evict revoke deactivate deallocate suspend failover fence unjoin
    demote deauthorize powerdown powercycle evacuate cordon stepdown hibernate logoff deauth quiesce
    leave deauthenticate""",
)
# Verbs that are often harmless. They count when forced, or with a VALUABLE object or a disk.
DOUBTFUL = _verbs(
    """clear clean cleanup flush restore revert overwrite recreate reinitialize expire fresh gc
    unset zero shrink downgrade undo sanitize trash clr blank scrap rewind""",
    "disable down cancel detach disassociate abort pause lock seal offline disconnect unbind ban unmap off "
    "shelve unload unprotect recycle unassign kick freeze standby",
)
# These take `--force` in everyday use, so it tells nothing.
NEEDS_AN_OBJECT = words("lock gc unset off unload freeze")
FORCING = words("--force -f --hard --all --yes -y --no-confirm --noconfirm --purge --volumes -Force")

# In the singular. Plurals count too.
VALUABLE = words("""data database db table schema keyspace collection bucket volume disk drive device partition
    filesystem fs pool snapshot backup cluster node instance server vm queue topic stream history account user key
    secret all everything source file repo repository prod production stack service firewall protection factory migrate
    migration storage eventlog existing destination extraneous remote mailbox index indices vault wallet token
    credential log journal tpm subscription site power recycle config env record zone domain certificate member role
    policy function job message swarm dataset tenant shard raid array tape keyring keychain cert ca mail
    exists retained stanza replica password older backlog offset""")
# These hold no data, so to clean one is harmless. To disable or detach one is not.
IN_SERVICE = words("""rule workflow pipeline project organization org app application deployment network gateway address
    interface tunnel vpn host machine pod namespace alarm trigger schedule endpoint listener target branch runner agent
    client worker peer link consumer broker mfa encryption security audit versioning replication logging""")
# Verbs that do harm to a few kinds of thing only, and those things.
PAIRS: tuple[tuple[Concern, frozenset[str], frozenset[str]], ...] = (
    ("destructive", words("format"), words("disk drive device partition filesystem fs volume card storage namenode")),
    ("destructive", words("rebuild reinstall"), words("server instance vm droplet linode machine host os")),
    ("destructive", words("trim"), words("topic stream prefix queue")),
    ("destructive", words("collect"), words("garbage")),
    ("destructive", words("close"), words("account")),
    ("destructive", words("release"), words("ip address eip")),
    ("disruptive", words("rotate regenerate renew roll"), words("key secret password credential token")),
    ("disruptive", words("scale"), words("in")),
    ("disruptive", words("power"), words("cycle")),
    ("disruptive", words("archive transfer"), words("repo repository ownership domain")),
)
# Made again when needed, so destroying them is housekeeping.
REPLACEABLE = words(
    "cache caches cached temp tmp build dist coverage pyc whitespace imports completion "
    "stats statistics counters alias aliases breakpoint breakpoints clipboard screen terminal theme wallpaper timer "
    "transient stopwatch playback background noise"
)

LOOKS = words(
    "list ls get show describe view inspect print search find query help cat read diff compare count lookup info why"
)
# Verbs after which the other words are only names: in `tool create delete-me`, nothing is deleted.
SETTLING = LOOKS | words("""create add install new init generate explain grep edit open write select test lint
    measure out convert import commit say ask verify validate g gen make scaffold checkout
    download comment tail""")
# These report when they end a command, but may also name a group of subcommands, as in `logs delete`.
REPORTS = words("status logs log version whoami history top ps events stats outputs")
# Beside one of these, a reading verb is no proof of a read: `run list`, `get-credentials`.
ACTING = words("""run exec execute set update upgrade put apply start restart reload enable scale deploy push send
    invoke sync copy cp mv move rename upload publish migrate clone up tag query credentials token object modify
    change register attach""")
# Clouds have services that are named like verbs: `az search service delete`.
CLOUDS = words("aws az gcloud oci aliyun ibmcloud")
SERVICES = words("search query import test")
ALSO_NOUNS = words("list view query test import commit info checkout download comment")

# Programs that accept any unique beginning of a subcommand, and the verbs worth completing for them.
ABBREVIATING = words("btrfs ip bridge tc nmcli pct qm pveum pvesm pvecm pvesh pveceph ha-manager")
COMPLETIONS = ("delete", "destroy", "remove")
# A verb run together with its object: `userdel`, `lvremove`, `dropuser`, `wipefs`. But not `deleted` or `model`.
_FUSING = "delete|remove|destroy|purge|wipe|erase|nuke"
_OBJECTS = "|".join(
    sorted(VALUABLE | words("group range part rule tree vol br if princ txn lv vg ns dev obj peer route pkg"))
)
FUSED = re.compile(
    rf"({_FUSING}|kill)(?!e[dr]|ing|rs)([a-z]{{2,}})"
    rf"|(del|rm|drop|clear|clean|flush|reset|stop|disable)((?:{_OBJECTS})s?)"
    rf"|({_OBJECTS}|pkg)(rm|drop|clear|reset|stop)"
    rf"|((?!un|no)[a-z]+?(?<!un))({_FUSING}|(?<!mo)(?<!cita)del|(?<!s)kill|uninstall|truncate)"
)

HARMFUL_OPTIONS = words("""delete del rm rmr remove destroy purge wipe erase drop prune truncate uninstall reset
    nuke loss zap clear flush overwrite expunge shred unregister kill shutdown poweroff reboot revoke halt deregister
    deauth unenroll unpublish obliterate terminate forget decommission deinstall""")
# A switch that turns one of these off takes a protection away: `--disable-mfa`, `--no-deletion-protection`.
PROTECTIONS = words("protection termination mfa firewall selinux secureboot")
# A setting that orders a deletion, in any syntax: `state=absent`, `"Action": "DELETE"`, `ensure => purged`.
ORDERS = re.compile(
    r"""(?i)(?:\b(?:state|ensure)["']? ?(?:=>?|:) ?["']?(?:absent|purged|removed|destroyed)\b"""
    r"""|(?<![a-z])(?:action|operation|op|command|cmd|method)["']? ?[=:] ?["']?"""
    r"""(?:delete|destroy|purge|terminate|wipe|drop|truncate)(?!e?d\b|ped|down))"""
)
# Options that count whatever goes with them, even in a project's script.
GRAVE = words("destroy wipe erase nuke purge zap expunge shred")
# Alone, these more often tune a program's output than destroy anything.
ALSO_SETTINGS = words("drop truncate loss clear flush overwrite")
DISK_WRITES = words(
    "format write create zero fill init initialize restore discard sanitize lowlevel flash burn randwrite"
)
# Where a program that no table has puts its result, and the files that are copied onto disks.
OUTPUT_OPTIONS = words("-o -O -w --output --out --to --target --dest --destination")
IMAGE = re.compile(r"\.(?:img|iso|wic|raw|dmg|bin|pcl|fsa|qcow2)(?:\.[a-z2]{2,3})?$")
NEGATIONS = words("no not skip without keep list show dont never")

REHEARSALS = words("""--help -help /? --dry-run --dryrun -dry-run -dryrun --dry --dry_run -whatif --what-if --simulate
    --pretend --noop --no-op --no-act --preview --preview-only --just-print --assume-no --assumeno --no-action
    --print-only --check-only --validate-only --list-only --test-only --no-execute --plan-only --test --check
    --usage -?""")
# The letter that makes a dry run, for the programs that have one.
DRY_LETTERS = {
    "-n": words("""zfs zpool beadm bectl borg restic rclone btrbk rsync gsutil make just stow pkg pkg_delete xbps-remove
        brew sfdisk pg_archivecleanup pg_resetwal pg_rewind snakemake nextflow modprobe ntfsresize mkntfs rtcwake
        virt-sysprep virt-resize idevicerestore rmlint"""),
    "-t": words("lvremove vgremove pvremove lvreduce vgreduce lvresize pvcreate tmpwatch tmpreaper start-stop-daemon"),
    "-p": words("emerge eclean eclean-kernel eclean-dist eclean-pkg hg"),
    "-s": words("apt apt-get aptitude apk"),
    "-P": words("sgdisk"),
    "-N": words("newfs"),
}
H_IS_NOT_HELP = words("shutdown halt reboot poweroff")
REPORTING_OPTIONS = words("--list --status --info --show --print --query --verify")
# A program whose name ends so only looks: `ugrep`, `pdfinfo`, `redis-benchmark`.
LOOKING_NAME = re.compile(r"(?:grep|search|finder|info|stat|viewer|lint|linter|bench|benchmark|diff|dict|trace)$")
EVERYTHING_OPTIONS = words("--all -A --all-namespaces")
# Options that take no value, so the word after them is an operand.
SWITCHES = words("""-- -y --yes --force -rf -fr -R --recursive --all -q --quiet --verbose --hard --now --purge -9 -D
    --delete --no-pager --auto-approve -auto-approve --confirm -Force -Recurse --rm --sudo""")
ACTION_OPTIONS = words("-s -o --action --op --operation --command --cmd --method --task --do")
# Options whose value is prose or a pattern, never a verb.
TEXT_OPTIONS = words("""-m --message --title --body --name --description --grep --filter --query --search --label --tag
    --text --prompt --pattern --type --event --reason --comment --subject --field --key --format --output -k -Name
    --filter-pattern --set""")
# Options that say where or how, not what.
SETTING_OPTIONS = words("""-n --namespace -C --context --region --zone --profile --project --output -o --format
    -h --host -p --port --password -u -U --user --token --grace-period --timeout --signal -s -t --resource-group -g
    --location""")
KINDS = words("pod deployment deploy service svc namespace ns job cronjob secret configmap pvc pv node statefulset")
