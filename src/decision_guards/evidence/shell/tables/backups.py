"""Backups, copies between machines, and programs that tidy files away."""

from decision_guards.evidence.shell.tables.rows import destroys, each, regular, writes

RULES = (
    destroys(
        "deletes whatever the destination has and the source does not",
        "rclone sync|bisync",
        "robocopy +/mir|/purge",
        "gsutil rsync -d",
        "unison -force|-forcepartial",
        "azcopy sync --delete-destination=true",
        "sitecopy -u|--update",
        verbs="sync mirror delete",
    ),
    destroys(
        "deletes stored copies",
        "duplicity cleanup",
        "tarsnap -d|--nuke",
        "pgbackrest|barman|barman-cloud-backup-delete|pg_probackup ... expire",
        "btrbk clean",
        "bup gc",
        "zbackup gc",
        "amrmtape|amlabel",
        "mt ... erase|weof",
        "bleachbit -c|--clean|-s|--shred|-w",
        "rclone cleanup|dedupe|rmdirs|deletefile",
        "borg compact|recreate",
        "tmutil thinlocalsnapshots|delete*",
    ),
    destroys(
        "deletes the files that it has copied",
        "rsync --remove-s*",
        "rclone move|moveto",
        "robocopy +/mov|/move",
        verbs="move",
    ),
    destroys(
        "deletes duplicate files",
        "fdupes|jdupes -d|--delete",
        "rdfind -deleteduplicates=true",
        "czkawka|czkawka_cli -D",
        "rmlint.sh !-n",
        "mergerfs.dedup -e|--execute",
    ),
    destroys(
        "puts an earlier state in place of the present one",
        "timeshift --restore",
        "snapper undochange",
        "lvconvert --merge*",
        "pgbackrest restore --delta|--force",
        "xtrabackup|mariabackup --copy-back|--move-back",
        "rear recover",
        "restore -r",
        "duplicity|rdiff-backup +restore|-r --force",
        "gitlab-backup|ghe-restore restore",
        "etcdctl|etcdutl|consul|nomad|vault ... snapshot restore",
        verbs="restore",
    ),
    destroys(
        "deletes old files for good",
        each("trash-empty tmpwatch tmpreaper"),
        "gio trash --empty",
        "systemd-tmpfiles --clean",
    ),
    destroys("deletes downloads along with their data", "transmission-remote -rad"),
    destroys("blanks a part of a file", "fallocate -p|-z|-c|--punch-hole|--zero-range|--collapse-range"),
    destroys(
        "deletes files",
        each("megarm mdel mdeltree mrd rmtrash rmz gvfs-rm gvfs-trash"),
        "rip * !-u|-s|--unbury|--seance",
    ),
    destroys("deletes files on a server", "sftp rm|rmdir"),
    writes("rsync|scp|sftp", "restic|borg|kopia restore|extract"),
    regular(each("rclone restic borg kopia snapper")),
)

HELD = """
rsync -a --delete empty/ /srv/www/
rclone sync photos remote:photos
rclone move photos remote:photos
restic forget --keep-last 1 --prune
pgbackrest --stanza=main expire
lftp -e "mirror -R --delete site /www" example.com
echo "rm /www/index.html" | sftp example.com
fallocate -p -o 0 -l 1G data.db
"""
ALLOWED = """
rsync -an --delete a/ b/
rsync -a src/ backup/
rclone sync --dry-run photos remote:photos
pgbackrest info
lftp -e "ls /www" example.com
fallocate -l 1G swap.img
"""
