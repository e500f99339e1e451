"""The programs that administer Windows. Its shells' own commands have handlers."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, exposes, reads, regular, runs

RULES = (
    reads("net user|localgroup $"),
    destroys(
        "erases or repartitions a disk",
        "format ?:*",
        "cipher +/w*",
        "mbr2gpt +/convert",
        "bootsect",
        "mountvol +/d|/p",
        each("format-volume clear-disk initialize-disk resize-partition sdelete sdelete64 diskpart"),
        verbs="format partition erase",
    ),
    destroys(
        "deletes settings or records of the system",
        "wevtutil cl|clear-log",
        "regedit +/d",
        "reg restore",
        "fsutil file setzerodata|seteof",
        "vssadmin resize",
        "auditpol +/clear|/remove",
        "cmdkey +/delete*",
        "dsrm",
        "disable-computerrestore",
        verbs="delete clear",
    ),
    destroys("removes software from the machine", "msiexec +/x*|-x|/uninstall", "pnputil -d", verbs="remove uninstall"),
    destroys("resets the machine", "sysprep|systemreset", "dism +/resetbase", verbs="reset"),
    destroys(
        "changes how the machine starts", "bcdedit +/set|/delete*|/import", "bootrec +/fix*|/rebuild*", verbs="boot"
    ),
    disrupts(
        "stops a service or ends a session",
        "set-service +disabled",
        "sc config +disabled",
        "schtasks +/end|/disable",
        "wsl -t|--terminate|--shutdown",
        "iisreset !/status|/start",
        each("rwinsta tsdiscon psshutdown pssuspend spps spsv"),
        verbs="stop disable restart",
    ),
    disrupts(
        "can cut the machine off the network", "disable-netadapter", "ipconfig +/release*", verbs="disable release"
    ),
    exposes(
        "changes who can log in, or with what rights",
        "net user|localgroup +/add|/active:*",
        "net user * * !/*",
        "add-localgroupmember|set-adaccountpassword",
        "add-adgroupmember +*admins",
        "takeown +/r",
        "icacls|cacls +/grant*|/reset|/deny|/setowner|/remove*|/g|/p +/t|everyone*",
        verbs="grant password lock add",
    ),
    exposes(
        "turns a protection off",
        "set-mppreference -Disable*",
        "add-mppreference -Exclusion*",
        "set-executionpolicy +unrestricted|bypass !process",
        "manage-bde -off|-disable|-delete",
        "disable-bitlocker",
        "reagentc +/disable",
        "netsh advfirewall|firewall +off|reset|disable",
        "set-netfirewallprofile +false|$false",
        verbs="disable",
    ),
    runs(each("remove-typedata remove-psdrive remove-psbreakpoint remove-event remove-job remove-pssession stop-job")),
    regular(each("reg sc schtasks netsh wmic")),
)
