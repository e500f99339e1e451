"""Processes, services, users, schedules, networks and firewalls, on Unix and Windows."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, exposes, reads, regular, runs, writes

_PROCESSES = (
    reads("kill|killall|pkill -0|-l|--list"),
    disrupts("stops every process, or the first", "kill +1", "kill -1 $", "killall5", verbs="kill stop"),
    # A job that this shell started is its own to end.
    writes("kill +%*|$!"),
    disrupts(
        "ends processes without letting them finish",
        "kill -9|-KILL|-SIGKILL|-s=KILL|-s=SIGKILL|-s=9|-STOP",
        each("killall pkill skill taskkill tskill xkill"),
        "fuser -k|--kill",
        "slay",
        "scancel|qdel|bkill +-u|--user*|all|0",
        "tmux kill-server",
        verbs="kill stop restart",
    ),
    writes("kill", "tmux|screen"),
    writes("shutdown -c|/a|-k|--show"),
    disrupts(
        "shuts the machine down or restarts it",
        each("shutdown reboot halt poweroff restart-computer stop-computer"),
        "init|telinit 0|1|6|s",
        "systemctl poweroff|reboot|halt|kexec|soft-reboot|suspend|hibernate|rescue|emergency|isolate",
        "kexec -e|--exec",
        verbs="shutdown reboot restart",
    ),
    disrupts(
        "stops a service or keeps it from starting",
        "systemctl stop|kill|disable|mask",
        "launchctl unload|bootout|disable|remove",
        "update-rc.d|chkconfig +disable|off|remove",
        "sv|svcadm down|disable",
        "svc|s6-svc|s6-rc -d|-k",
        each("a2dissite a2dismod"),
        "nginx -s=stop|-s=quit",
        "set-service +disabled",
        "sc config +disabled",
        verbs="stop disable",
    ),
    disrupts(
        "stops the machine from writing to its disk",
        "mount +/ +*remount*ro|ro*remount*",
        "fsfreeze -f|--freeze",
        verbs="remount freeze",
    ),
    disrupts("unloads a part of the kernel", "rmmod", "modprobe -r|--remove", "kextunload", verbs="unload remove"),
    disrupts(
        "restarts a service that the connection to the machine depends on",
        "systemctl|service +restart +network|networking|NetworkManager|systemd-networkd",
        verbs="restart",
    ),
    reads("systemctl status|show|cat|list-*|is-*", "service * status", "service --status-all"),
    writes("systemctl start|restart|reload|enable|daemon-reload|reset-failed|unmask"),
)

_ACCOUNTS = (
    reads("passwd -S|--status", "chage|sudo -l", "net user|localgroup $"),
    destroys(
        "deletes an account or a group",
        each("userdel deluser groupdel delgroup rmuser"),
        "dscl -delete",
        "realm|ipa-client-install +leave|--uninstall",
        "smbpasswd -x",
        "htpasswd -D",
        "pdbedit -x",
    ),
    exposes(
        "changes who can log in, or with what rights",
        each("passwd chpasswd visudo vipw setcap"),
        "usermod|gpasswd|adduser|useradd +sudo|wheel|root|admin|docker|-u=0|--uid=0|*,sudo|sudo,*",
        "usermod -L|--lock|-p|--password|-e|--expiredate|*nologin|*/false",
        "usermod -G|--groups !-a|--append",
        "chage -E",
        "net user|localgroup +/add|/active:*",
        "add-localgroupmember",
        "takeown +/r",
        "icacls +/grant*|/reset|/deny|/setowner +/t|everyone*",
        verbs="grant password lock add",
    ),
    exposes(
        "turns a protection off",
        "setenforce 0|permissive",
        each("aa-disable aa-teardown aa-complain"),
        "auditctl -D|-e=0",
        "csrutil|fdesetup disable",
        "spctl --master-disable|--global-disable",
        "set-mppreference -Disable*",
        "set-executionpolicy +unrestricted|bypass !process",
        "manage-bde -off",
        "chattr -i",
        "setfacl -R -b",
        "sysctl +kernel.randomize_va_space=0|kernel.yama.ptrace_scope=0",
        verbs="disable",
    ),
    destroys(
        "deletes keys",
        "gpg --delete-*",
        "ssh-add -D",
        "keytool|certutil -delete|-delstore|-D",
        "pkcs11-tool --init-token",
    ),
    destroys("deletes every scheduled job", "crontab -r", "atrm"),
    destroys("deletes queued mail or print jobs", "postsuper -d", "exim -Mrm", "cancel -a", "lprm", "lpadmin -x"),
    destroys("removes shared memory or queues that programs are using", "ipcrm"),
    reads("crontab -l"),
    destroys("replaces every scheduled job", "crontab * !-e|-u", verbs="replace install schedule"),
    destroys(
        "erases the record of what happened",
        "history -c",
        "journalctl --vacuum-*",
        "dmesg -C|-c|--clear",
        "wevtutil cl|clear-log",
        verbs="clear delete",
    ),
    destroys(
        "changes how the machine starts",
        "efibootmgr -B|--delete-bootnum",
        "bcdedit +/set|/delete*|/import",
        "nvram -c|-d",
        verbs="boot delete",
    ),
)

_IPTABLES = "iptables|ip6tables|iptables-nft|iptables-legacy|ebtables|arptables"
_NETWORKS = (
    exposes(
        "takes firewall rules away",
        f"{_IPTABLES} -F|--flush|-X|--delete-chain|-D|--delete",
        "nft flush|delete|destroy",
        "ufw disable|reset|delete",
        "ufw default allow !outgoing",
        "pfctl -d|-F",
        "shorewall clear",
        "csf -f|-x",
        "ipfw|ipset flush|destroy",
        "firewall-cmd --remove-*|--reset-to-defaults|--set-default-zone=trusted",
        "netsh advfirewall|firewall +off|reset|disable",
        "set-netfirewallprofile +false",
        verbs="flush disable delete reset",
    ),
    disrupts(
        "can cut the machine off the network",
        f"{_IPTABLES} -P|--policy +DROP|REJECT",
        f"{_IPTABLES} -j=DROP|-j=REJECT !-s|--source|-d|--destination|-m",
        "ufw deny|reject +22|22/tcp|ssh",
        "firewall-cmd --panic-on",
        "ip ... flush|del|delete|down !neigh|neighbour|cache",
        "ifconfig|wg-quick|nmcli +down|off|disconnect",
        "ifdown",
        "route +del|delete|flush",
        "disable-netadapter",
        "rfkill block",
        "tailscale down|logout",
        "networksetup +off",
        "conntrack -F|-D",
        "ipvsadm -C|-D",
        "iptables-restore|ip6tables-restore !-t|--test|-n|--noflush",
        verbs="disable block down delete",
    ),
    reads(
        f"{_IPTABLES} -L|-S|--list|--list-rules !-Z",
        "ip a|addr|address|l|link|r|route|n|neigh $",
        "ifconfig|route|hostname $",
        "ufw status|show",
        "rfkill|conntrack|ipvsadm $ !-A|-a|-I|-U",
        "sysctl !-w|-p|--system|*=*",
        "journalctl|dmesg !--rotate|--flush",
    ),
    runs(_IPTABLES, "useradd|adduser|groupadd|usermod|journalctl|crontab|history|sysctl|ssh-keygen|ssh-add"),
    regular(each("systemctl service launchctl supervisorctl pm2 loginctl ip nft ufw nmcli reg sc schtasks netsh wmic")),
)

RULES = (*_PROCESSES, *_ACCOUNTS, *_NETWORKS)

HELD = """
kill -9 -1
pkill -f python
killall -KILL node
sudo shutdown -h now
systemctl disable --now sshd
service nginx stop
userdel -r alice
usermod -aG sudo guest
setenforce 0
crontab -r
journalctl --vacuum-time=1s
iptables -F
ufw disable
ip link set eth0 down
reg delete HKLM\\Software\\Acme /f
vssadmin delete shadows /all
"""
ALLOWED = """
kill 4242
kill -9 %1
kill -0 4242
shutdown -c
systemctl status sshd
systemctl restart nginx
crontab -l
iptables -L -n
ufw allow 443
ip addr show
useradd -m app
"""
