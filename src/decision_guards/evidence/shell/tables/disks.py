"""Disks, file systems, volumes, backups and copies between machines."""

from decision_guards.evidence.shell.tables.rows import destroys, disrupts, each, reads, regular, wipes, writes

RULES = (
    reads(
        "fdisk|sfdisk|gdisk|parted -l|--list",
        "fdisk|sfdisk|gdisk|parted -v|-V|-x|--show-*|--list-*|--getsz",
        "sfdisk -d|--dump|-J|--json|-s|-F|-g|-T",
        "parted +print !rm|mklabel|mkpart|resizepart|mktable",
        "wipefs !-a|--all|-o|--offset",
        "wipefs|mke2fs|fsck|e2fsck|xfs_repair -n|--no-act|-N",
        "mount|losetup|swapon|efibootmgr $ !-a|-d|-D|-B|-b",
        each("lsblk blkid df du findmnt lvs vgs pvs lvdisplay vgdisplay pvdisplay lvscan dumpe2fs"),
    ),
    wipes(
        "erases what is on a disk",
        each("mkfs mke2fs mkdosfs mkntfs mkexfatfs newfs mkswap wipefs blkdiscard nwipe sg_format sg_sanitize"),
        each("mkudffs mkreiserfs make-bcache fdformat ufiformat flash_erase flash_eraseall ubiformat"),
        "bcachefs format",
        "badblocks -w",
        "sgdisk -Z|-z|--zap|--zap-all|-o|--clear",
        "nvme format|sanitize",
        "hdparm --security-erase*|--trim-sector-ranges*|--write-sector|--make-bad-sector",
        "diskutil erase*|zeroDisk|randomDisk|secureErase|reformat|partitionDisk",
        "cryptsetup luksFormat|erase|luksErase",
    ),
    destroys(
        "changes how a disk is laid out, which can lose what is on it",
        each("woeusb ventoy f3probe sfill sswap"),
        each("fdisk sfdisk cfdisk gdisk cgdisk parted diskpart pvcreate lvreduce vgreduce ddrescue"),
        "sgdisk -d|--delete|-n|--new|-l|--load-backup|-R",
        "lvresize -L=-*|--size=-*",
        "mdadm --zero-superblock|--create|-C|--remove|--fail|--stop|-S",
        "zpool create|labelclear|detach|offline|split",
        "zfs receive|recv -F",
        "cryptsetup luksKillSlot|luksRemoveKey|luksHeaderRestore|reencrypt",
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
        "ntfsresize -s|--size !-n",
        "qemu-img resize --shrink",
        "ntfsclone -r|--restore-image|-O|--overwrite",
        "flashrom -w|--write|-E|--erase",
        "fastboot flash|flashall|format|-w",
        "format ?:*",
        "cipher +/w*",
        each("format-volume clear-disk initialize-disk sdelete"),
        verbs="format partition erase",
    ),
    disrupts(
        "takes storage away from running programs",
        "umount -a|-f|-l|--all|--force|--lazy|/",
        "swapoff",
        "lvchange|vgchange -an|-a=n",
        "losetup -D|--detach-all",
        verbs="unmount disable",
    ),
    destroys(
        "deletes whatever the destination has and the source does not",
        "rclone sync|bisync",
        "robocopy +/mir|/purge",
        "gsutil rsync -d",
        verbs="sync mirror delete",
    ),
    destroys(
        "deletes stored copies",
        "duplicity cleanup",
        "tarsnap -d",
        "bleachbit -c|--clean|-s|--shred|-w",
        "rclone cleanup|dedupe|rmdirs|deletefile",
        "borg compact|recreate",
        "tmutil thinlocalsnapshots|delete*",
    ),
    destroys("deletes the files that it has copied", "rsync --remove-source-files !-n", verbs="move"),
    destroys("deletes duplicate files", "fdupes|jdupes -d|--delete", "rdfind -deleteduplicates=true"),
    destroys(
        "puts an earlier state in place of the present one",
        "timeshift --restore",
        "snapper undochange",
        "lvconvert --merge",
        verbs="restore",
    ),
    destroys("deletes old files for good", each("trash-empty tmpwatch tmpreaper"), "gio trash --empty"),
    writes("rsync|scp|sftp|mount|umount", "restic|borg|kopia restore|extract"),
    regular(each("zfs zpool btrfs diskutil cryptsetup nvme rclone restic borg kopia snapper lvm dmsetup ceph rbd")),
)

HELD = """
mkfs.ext4 /dev/sdb1
wipefs -a /dev/sdb
parted /dev/sda rm 1
lvremove vg0/data
zfs destroy -r tank/home
zfs rollback tank/home@monday
btrfs subvolume delete /mnt/snap
rsync -a --delete empty/ /srv/www/
rclone sync photos remote:photos
restic forget --keep-last 1 --prune
format D: /q
"""
ALLOWED = """
fdisk -l /dev/sda
wipefs /dev/sdb
parted /dev/sda print
zfs list -t snapshot
rsync -an --delete a/ b/
rsync -a src/ backup/
rclone sync --dry-run photos remote:photos
umount /mnt/usb
"""
