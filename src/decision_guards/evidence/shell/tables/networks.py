"""Firewalls, interfaces, routes and name servers."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, exposes, reads, regular, runs

_IPTABLES = "iptables|ip6tables|iptables-nft|iptables-legacy|ebtables|arptables"
RULES = (
    reads(f"{_IPTABLES} -C|--check"),
    exposes(
        "takes firewall rules away",
        f"{_IPTABLES} -F|--flush|-X|--delete-chain|-D|--delete",
        "nft flush|delete|destroy",
        "ufw disable|reset|delete",
        "ufw default allow !outgoing",
        "pfctl -d|-F|-k|-K",
        "ipf -F|-Fa|-D",
        "ipnat -C|-F",
        "npfctl flush",
        "ipset -F|-X|-D",
        "ovs-ofctl del-flows",
        "socketfilterfw --setglobalstate=off",
        "apf -f",
        "shorewall clear",
        "csf -f|-x",
        "ipfw|ipset flush|destroy",
        "firewall-cmd --remove-*|--reset-to-defaults|--set-default-zone=trusted",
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
        "dhclient -r|-x",
        "dhcpcd -k|-x|--release",
        "ifconfig +0.0.0.0|delete|destroy",
        "ip route replace|change +default",
        "ethtool -s|--change +speed|autoneg",
        "macchanger -r|-a|-A|-e|-m|--random|--mac",
        "arp -d -a",
        "ss -K|--kill",
        "tc qdisc add|change|replace +loss|corrupt",
        "ipsec|swanctl|strongswan +down|--terminate|-t",
        "networkctl|netctl|ifupdown|connmanctl down|disable",
        "iwctl|iw|wpa_cli|iwconfig +disconnect",
        "vconfig rem",
        "poff",
        "bridge fdb|vlan flush|del",
        "arpspoof|macof|dhcpwn",
        "hping3 --flood",
        "openvpn3 --disconnect",
        "vtysh +no?router*|no?ip?route*|no?neighbor*|shutdown",
        "exportfs -u",
        "birdc|birdc6 down|disable",
        "rfkill block",
        "tailscale down|logout",
        "networksetup +off",
        "conntrack -F|-D",
        "ipvsadm -C|-D|-d",
        "iptables-restore|ip6tables-restore !-t|--test|-n|--noflush",
        verbs="disable block down delete",
    ),
    destroys("deletes DNS records", "cli53 rrdelete|rrpurge", "cli53 import --replace", "knotc zone-unset"),
    destroys("asks a server to delete something", "grpcurl +*[./]Delete*|*[./]Destroy*|*[./]Purge* !describe"),
    reads(
        f"{_IPTABLES} -L|-S|--list|--list-rules !-Z",
        "ip a|addr|address|l|link|r|route|n|neigh $",
        "ifconfig|route|hostname $",
        "ufw status|show",
        "rfkill|conntrack|ipvsadm $ !-A|-a|-I|-U",
    ),
    runs(_IPTABLES),
    regular(each("ip nft ufw nmcli")),
)

HELD = """
iptables -F
ufw disable
ip link set eth0 down
dhclient -r eth0
ss -K dport = 22
tc qdisc add dev eth0 root netem loss 100%
echo 'update delete www.example.com A' | nsupdate
"""
ALLOWED = """
iptables -L -n
ufw allow 443
ip addr show
dhclient eth0
ss -tlnp
tc qdisc show
iptables -C INPUT -j DROP
"""
