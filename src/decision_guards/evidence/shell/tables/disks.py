"""Disks, file systems, volumes and storage clusters."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, reads, regular, wipes, writes

RULES = (
    reads(
        "fdisk|sfdisk|gdisk|parted -l|--list",
        "fdisk|sfdisk|gdisk|parted -v|-V|-x|--show-*|--list-*|--getsz",
        "sfdisk -d|--dump|-J|--json|-s|-F|-g|-T",
        "mkfs -N=/dev/*",
        "parted +print|align-check !rm|mklabel|mkpart|resizepart|mktable",
        "wipefs !-a|--all|-o|--offset",
        "wipefs|mke2fs|fsck|e2fsck|xfs_repair -n|--no-act|-N",
        "mount|losetup|swapon|efibootmgr $ !-a|-d|-D|-B|-b",
        each("lsblk blkid df du findmnt lvs vgs pvs lvdisplay vgdisplay pvdisplay lvscan dumpe2fs"),
    ),
    writes("btrfs restore", "extundelete|ext4magic"),
    # Making an image or a swap file.
    writes("mkfs|mke2fs|mkdosfs|mkswap +*.img|*swapfile|*.swap !/dev/*", "ddrescue * *.img|*.iso"),
    wipes(
        "erases what is on a disk",
        each("mkfs mke2fs mkdosfs mkntfs mkexfatfs newfs mkswap wipefs blkdiscard nwipe sg_format sg_sanitize"),
        each("mkudffs mkreiserfs make-bcache fdformat ufiformat flash_erase flash_eraseall ubiformat"),
        "bcachefs format",
        each("sg_write_same sg_unmap mformat dvd+rw-format hformat dasdfmt"),
        "badblocks -w",
        "sgdisk -Z|-z|--zap|--zap-all|-o|--clear",
        "nvme format|sanitize|write|write-zeroes|write-uncor|dsm",
        "hdparm --security-erase*|--trim-sector-ranges*|--write-sector|--make-bad-sector",
        "diskutil erase*|zeroDisk|randomDisk|secureErase|reformat|partitionDisk",
        "cryptsetup luksFormat|erase|luksErase",
    ),
    destroys(
        "changes how a disk is laid out, which can lose what is on it",
        each("fixparts vgcfgrestore e2undo xfs_copy woeusb ventoy f3probe sfill sswap"),
        each("fdisk sfdisk cfdisk gdisk cgdisk parted pvcreate lvreduce vgreduce ddrescue"),
        "sgdisk -d|--delete|-n|--new|-l|--load-backup|-R",
        "lvresize !*=+*|+*",
        "lvconvert --thinpool|--type=thin-pool|--type=cache-pool",
        "pvresize --setphysicalvolumesize",
        "btrfs filesystem|fi resize +-[0-9]*",
        "btrfs rescue zero-log",
        "btrfs replace start",
        "btrfs balance -f|--force",
        "btrfs-convert",
        "btrfstune -u|-U",
        "zpool replace|add|attach -f",
        "pvesm free",
        "mdadm --zero-superblock|--create|-C|--remove|-r|--fail|-f|--set-faulty|--stop|-S|--build|-B",
        "megacli|megacli64 -CfgClr|-CfgLdDel|-LDInit|-PDOffline|-PDClear|-Clear",
        "storcli|storcli64|perccli|perccli64 +init|initialization|offline !show",
        "arcconf create|task",
        "dmraid -E",
        "tune2fs -O=^*",
        "debugfs -w",
        "xfs_db -x",
        "e2image -I",
        "fatresize -s|--size",
        "disklabel|bsdlabel -w|-R|-E|-e",
        "hdparm --dco-*restore|--dco-setmax|--security-set-pass|--fwdownload*|--yes-i-know-what-i-am-doing",
        "cdrecord|wodim|cdrskin|xorriso +blank=*|-blank",
        "fsarchiver restfs",
        "ocs-sr +restore*",
        "veracrypt|truecrypt -c|--create +/dev/*",
        "zpool import -F|-X|--rewind-to-checkpoint",
        "ceph osd lost",
        "rados cppool",
        "drbdadm +--discard-my-data|--overwrite-data-of-peer",
        "zpool create|labelclear|detach|offline|split",
        "zfs receive|recv -F",
        "cryptsetup luksKillSlot|luksRemoveKey|luksChangeKey|luksHeaderRestore|reencrypt",
        "xfs_repair -L",
        "btrfs check --repair|--init-*",
        "partx|kpartx -d",
        "drbdadm create-md|wipe-md|invalidate",
        "hdfs|hadoop namenode -format",
        "sedutil-cli --revert*|--yesIreally*",
        "systemd-repart --empty=force",
        each("resizepart grub-install ms-sys"),
        "gpart destroy|delete|create|resize",
        "asr restore",
        "resize2fs * *",
        "resize2fs -M",
        "ntfsresize -s|--size",
        "qemu-img resize --shrink",
        "ntfsclone -r|--restore-image|-O|--overwrite",
        verbs="format partition erase",
    ),
    disrupts(
        "takes storage away from running programs",
        "umount -a|-f|-l|--all|--force|--lazy|/",
        "swapoff",
        "zpool export",
        "zfs unload-key",
        "zfs unmount|umount -a|-f",
        "multipath -f|-F",
        "iscsiadm -u|-U|--logout*",
        "vgexport|quotaoff",
        "tomb slam",
        "hdparm -Y",
        "cryptsetup luksSuspend",
        "blockdev --setro",
        "zramctl -r",
        "drbdadm down|disconnect|detach",
        "ceph osd out|down|pause",
        "lvchange|vgchange -an|-a=n",
        "losetup -D|--detach-all",
        verbs="unmount disable",
    ),
    writes("mount|umount"),
    regular(each("zfs zpool btrfs diskutil cryptsetup nvme lvm dmsetup ceph rbd")),
)

HELD = """
mkfs.ext4 /dev/sdb1
wipefs -a /dev/sdb
parted /dev/sda rm 1
lvremove vg0/data
zfs destroy -r tank/home
zfs rollback tank/home@monday
btrfs subvolume delete /mnt/snap
mdadm /dev/md0 -f /dev/sdb1
lvresize --size 5G vg0/data
zpool export tank
tune2fs -O ^has_journal /dev/sda1
mkswap /dev/sdb2
fio --filename=/dev/sdb --rw=write
mkfs.ext4 -N 1000 /dev/sdb1
"""
ALLOWED = """
fdisk -l /dev/sda
wipefs /dev/sdb
parted /dev/sda print
zfs list -t snapshot
mdadm -D /dev/md0
lvresize -L +5G vg0/data
tune2fs -l /dev/sda1
umount /mnt/usb
mkswap /swapfile
mkfs.ext4 -V
zfs destroy -nv tank/home
lvremove -t vg0/data
ddrescue /dev/sda disk.img
fio --filename=/dev/sdb --rw=read
sfdisk --verify /dev/sda
mkfs.xfs -N /dev/sdb1
"""
