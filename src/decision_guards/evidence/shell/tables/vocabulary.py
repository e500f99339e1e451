"""The words that command-line tools share. `grammar` reads programs that have no table by these."""

import re

from decision_guards.evidence.findings import Concern
from decision_guards.evidence.shell.command import words


def _verbs(destructive: str, disruptive: str) -> dict[str, Concern]:
    return {**dict.fromkeys(words(destructive), "destructive"), **dict.fromkeys(words(disruptive), "disruptive")}


# Verbs that do harm whatever their object, unless it is REPLACEABLE.
HARMFUL = _verbs(
    """delete del destroy remove rm rmi rmr rmdir rb drop purge wipe erase prune truncate nuke obliterate expunge
    terminate teardown uninstall unpublish yank deprovision decommission deregister unregister undeploy forget shred
    zap flushall flushdb dropdb deleteall autoremove reset rollback discard trash implode""",
    "kill stop shutdown poweroff halt reboot drain evict revoke deactivate deallocate suspend failover",
)
# Verbs that are often harmless. They count when forced, or with a VALUABLE object or a disk.
DOUBTFUL = _verbs(
    "clear clean cleanup flush format empty restore revert overwrite recreate reinit reinitialize expire fresh gc unset",
    "disable down cancel detach disassociate leave abort pause lock seal",
)
# These take `--force` in everyday use, so it tells nothing.
NEEDS_AN_OBJECT = words("format lock gc unset")
FORCING = words("--force --hard --all --yes --no-confirm --noconfirm --purge --volumes -Force")

VALUABLE = words("""data database databases db table tables schema keyspace collection bucket buckets volume volumes
    disk disks drive partition pool snapshot snapshots backup backups cluster node nodes instance instances server vm
    queue queues topic topics stream history account user users key keys secret secrets all everything source files
    repo repository prod production stack service firewall protection factory migrate migration migrations storage
    eventlog recyclebin existing destination extraneous remote""")
REPLACEABLE = words("""cache caches cached temp tmp build dist artifacts coverage pyc label labels comment comments
    whitespace imports unused duplicates bg background alias completion completions module variable""")

LOOKS = words("list ls get show describe view inspect print search find query help cat read diff compare count lookup")
# Verbs after which the other words are only names: in `tool create delete-me`, nothing is deleted.
SETTLING = LOOKS | words("""create add install new init generate explain grep edit open write select test lint
    measure out convert import commit say ask""")
# These report when they end a command, but may also name a group of subcommands, as in `logs delete`.
REPORTS = words("status logs log info version whoami history top ps events stats outputs")
CLOUDS = words("aws az gcloud oci aliyun ibmcloud")
ALSO_SERVICES = words("search query import")

# A verb run together with its object in a program's name: `userdel`, `lvremove`, `dropuser`, `wipefs`.
FUSED = re.compile(
    r"(delete|remove|destroy|purge|wipe|erase|nuke|kill|drop(?!b|o))[a-z]{2,}|[a-z]{2,}?((?<!mo)del|delete|remove|destroy|purge|wipe|erase|(?<!s)kill)"
)

HARMFUL_OPTIONS = words(
    "delete remove destroy purge wipe erase drop prune truncate uninstall reset nuke loss zap clear flush overwrite"
)
GRAVE = words("destroy wipe erase nuke purge zap")
# Alone, these more often tune a program's output than destroy anything.
ALSO_SETTINGS = words("drop prune truncate loss clear flush overwrite")
DISK_WRITES = words("format write create zero fill init initialize clear delete remove reset restore discard sanitize")
NEGATIONS = words("no not skip without keep list show dont never")

REHEARSALS = words("""--help -help /? --dry-run --dryrun -dry-run -dryrun --dry --dry_run -whatif --what-if --simulate
    --pretend --noop --no-op --no-act --preview --preview-only --just-print --assume-no --assumeno --generate-cli-skeleton""")
LISTING_OPTIONS = words("-l --list -h -V -v --status")
EVERYTHING_OPTIONS = words("--all -A --all-namespaces")
# Options that take no value, so the word after them is an operand.
SWITCHES = words("""-- -y --yes --force -rf -fr -R --recursive --all -q --quiet --verbose --hard --now --purge -9 -D
    --delete --no-pager --auto-approve -auto-approve --confirm -Force -Recurse --rm --sudo""")
# Options whose value is prose or a pattern, never a verb.
TEXT_OPTIONS = words("""-m --message --title --body --name --description --grep --filter --query --search --label --tag
    --text --prompt --pattern --type --event --reason --comment --subject --field --key --format --output -k""")
# Options that say where or how, not what.
SETTING_OPTIONS = words("""-n --namespace --context --region --zone --profile --project --output -o --format -h --host
    -p --port --password -a -u -U --user --token --grace-period --timeout --signal -s --resource-group -g --location""")
KINDS = words("pod deployment deploy service svc namespace job cronjob secret configmap pvc pv node statefulset ingres")

HELD = """
fleetctl destroy web.service
acmectl --region eu cluster delete main
acme deleteUser 12
acme db:drop
acme queue clear jobs
acme sync --delete a b
acme up --force-reset-db
acme-purge orders
groupdel staff
Remove-AzVM -Name web
python manage.py flush
./deploy.sh destroy
acmedisk --format /dev/sdb
"""
ALLOWED = """
acme create delete-me
acme list deleted
acme delete --help
acme delete x --dry-run
acme cache clear
acme clean
acme format src
acme note --title delete
acme sync --no-delete a b
acme minify --remove-comments
python train.py --drop 0.1 --mode reset
./scripts/delete_old_rows.sh
dropbox status
Get-AzVM -Name delete
"""
