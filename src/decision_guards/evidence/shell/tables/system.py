"""Processes, services, schedules, logs and booting."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, reads, regular, runs, writes

RULES = (
    reads("kill|killall|pkill -0|-l|--list"),
    disrupts("stops every process, or the first", "kill +1", "kill -1 $", "killall5", verbs="kill stop"),
    # A job that this shell started is its own to end.
    writes("kill +%*|$!"),
    disrupts(
        "ends processes without letting them finish",
        "kill -9|-KILL|-SIGKILL|-s=KILL|-s=SIGKILL|-s=9|-STOP",
        each("killall pkill skill taskkill tskill xkill"),
        "fuser -k|--kill",
        each("slay fkill tcpkill gnome-session-quit"),
        "screen -X +quit|kill",
        "swaymsg|i3-msg|hyprctl|bspc +exit|quit",
        each("scancel qdel bkill"),
        "tmux kill-server",
        verbs="kill stop restart",
    ),
    writes("kill", "tmux|screen"),
    writes("shutdown -c|/a|-k|--show"),
    disrupts(
        "shuts the machine down or restarts it",
        each("shutdown reboot halt poweroff restart-computer stop-computer"),
        "init|telinit|runit-init 0|1|6|s",
        "rtcwake -m=mem|-m=disk|-m=off|-m=standby|-m=freeze|--mode=mem|--mode=disk|--mode=off",
        "ipmipower -f|-c|-r|--off|--cycle|--reset",
        "ipmitool ... power off|soft|cycle|reset",
        "openrc-shutdown|s6-linux-init-shutdown",
        "systemctl poweroff|reboot|halt|kexec|soft-reboot|suspend|*hibernate|*sleep|rescue|emergency|isolate",
        "kexec -e|--exec",
        "dbus-send|busctl|gdbus|qdbus +*PowerOff|*Reboot|*.Halt",
        "ansible -m=reboot|-m=*.reboot",
        verbs="shutdown reboot restart",
    ),
    disrupts(
        "stops a service or keeps it from starting",
        "systemctl stop|kill|disable|mask",
        "launchctl unload|bootout|disable|remove",
        "update-rc.d|chkconfig +disable|off|remove",
        "sv|svcadm down|disable",
        "svc|s6-svc|s6-rc -d|-k",
        each("a2dissite a2dismod a2disconf cupsdisable cupsreject svcdisable"),
        "rcctl|dinitctl|initctl|chkservice disable",
        "artisan down",
        "pihole disable",
        "postfix abort",
        "asterisk +core?stop*|core?restart*",
        "runsvchdir",
        "systemctl set-default +rescue*|emergency*|poweroff*|reboot*",
        "chcpu|chmem -d|-g|--disable|--deconfigure",
        "flink cancel",
        "condor_off|condor_vacate",
        "sysrc +*_enable=NO",
        "insserv -r",
        "monit unmonitor",
        "start-stop-daemon -K|--stop",
        "scontrol update +state=down|state=drain|state=fail",
        "pcs|crm ... standby|ban|disable",
        "nginx -s=stop|-s=quit",
        verbs="stop disable",
    ),
    disrupts(
        "stops the machine from writing to its disk",
        "mount +/ +*remount*ro|ro*remount*",
        "fsfreeze -f|--freeze",
        verbs="remount freeze",
    ),
    disrupts(
        "unloads a part of the kernel",
        "rmmod",
        "modprobe -r|--remove",
        "kextunload|kldunload|modunload",
        verbs="unload remove",
    ),
    disrupts(
        "restarts a service that the connection to the machine depends on",
        "systemctl|service +restart +network|networking|NetworkManager|systemd-networkd",
        verbs="restart",
    ),
    reads("systemctl status|show|cat|list-*|is-*", "service * status", "service --status-all"),
    writes("systemctl start|restart|reload|enable|daemon-reload|reset-failed|unmask"),
    destroys("deletes scheduled jobs", "crontab|fcrontab|incrontab -r", "atrm", "at -r|-d"),
    destroys("deletes the settings of a service or a cluster", "systemctl revert|clean", "cibadmin -E|-D|-R|-d"),
    destroys("deletes a whole tree of settings", "dconf reset -f", "gsettings reset-recursively", verbs="reset"),
    destroys(
        "deletes queued mail or print jobs",
        "postsuper -d",
        "cancel -a",
        "lprm",
        "exim|exim4 -Mg|-Mrm",
        "mailq -d",
        "lpadmin -x",
    ),
    destroys("removes shared memory or queues that programs are using", "ipcrm"),
    reads("crontab -l"),
    destroys("replaces every scheduled job", "crontab * !-e|-u", verbs="replace install schedule"),
    destroys(
        "erases the record of what happened",
        "history -c",
        "journalctl --vacuum-*",
        "dmesg -C|-c|--clear",
        "ipmitool sel clear",
        verbs="clear delete",
    ),
    destroys(
        "changes how the machine starts",
        "efibootmgr -B|--delete-bootnum|-A|--inactive|-O",
        "update-initramfs -d",
        "grubby --remove-*",
        "efi-updatevar",
        "systemd-firstboot --force",
        "pivot_root|switch_root",
        "efivar -w|--write",
        "nvram -c|-d",
        verbs="boot delete",
    ),
    reads("sysctl !-w|-p|--system|*=*", "journalctl|dmesg !--rotate|--flush"),
    runs("journalctl|crontab|history|sysctl"),
    regular(each("systemctl service launchctl supervisorctl pm2 loginctl")),
)

HELD = """
kill -9 -1
pkill -f python
killall -KILL node
sudo shutdown -h now
systemctl disable --now sshd
service nginx stop
crontab -r
mount -o remount,ro /
gsettings reset-recursively org.gnome.shell
journalctl --vacuum-time=1s
update-initramfs -d -k all
rtcwake -m off -s 60
cibadmin -E
scontrol update nodename=n1 state=down
"""
ALLOWED = """
kill 4242
kill -9 %1
kill -0 4242
shutdown -c
systemctl status sshd
systemctl restart nginx
crontab -l
update-initramfs -u
rtcwake -m show
"""
