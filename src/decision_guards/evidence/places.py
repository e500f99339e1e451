"""The kinds of place that a path can name, as patterns. `paths` applies them."""

# Each pattern is searched for in a path that `paths.normalise` has made: lower case, forward slashes, `~` for any home.

HOME = r"""^(?: \$home\b | \$\{home(?::?\?)?\} | %userprofile% | \$env:userprofile | ~(?:[a-z][\w-]*)?
    | /root | (?:[a-z]:)?/(?:home|users)/[^/]+ )(?=/|$)"""

# Without these the machine does not start, or its user has lost everything.
VITAL = r"""^(?: / | ~ | [a-z]:/? | [a-z]:/(?:windows(?:/system32)?|users|program\ files(?:\ \(x86\))?)
    | /(?:bin|boot|dev|etc|home|lib|lib64|proc|sbin|sys|usr|var|users|applications|system/library)
    | /usr/(?:bin|sbin|lib|lib64) | /var/lib )$"""

SYSTEM = r"""^(?: /(?:bin|boot|etc|lib|lib64|sbin|system/library|private/etc) | /usr(?!/local|/src|/share/nginx)
    | /var/(?:lib|spool|mail|backups) | /var/log/(?:syslog|messages|secure|auth\.log|audit|[wb]tmp|lastlog)
    | [a-z]:/(?:windows(?!/temp)|program\ files[^/]*) )(?:/|$)"""

DISK = r"""^/dev/(?: [shv]d[a-z] | xvd[a-z] | nvme\d | mmcblk\d | r?disk | md[\d/] | dm-\d | mapper/ | nbd\d | mtd
    | a?da\d | zvol/ | vg | root$ | k?mem$ ) | ^/physicaldrive\d"""

# Writing to these changes who can log in, or what runs with another user's rights.
ACCESS = r"""(?:^|/)authorized_keys2?$ | ^/var/spool/cron
    | ^/etc/(?:passwd|g?shadow|group|sudoers|pam\.d|security|ssh/sshd_config|ld\.so\.preload|doas\.conf|cron)"""

KERNEL = r"^/proc/(?:sysrq-trigger|sys/kernel/)|^/sys/(?:power|firmware|block)/"

# Putting a file of one's own in such a folder is how software is set up.
DROP_IN = r"(?:\.d|/sites-available|/sites-enabled|^/etc/systemd/system|/keyrings)/"

# Settings and records that a person built up by hand. Adding to them is ordinary; replacing them is not.
PERSONAL = r"""^~/\.(?: bashrc | (?:bash_|z)?profile | zshrc | zshenv | gitconfig | \w*_history | kube/config )$
    | ^~/\.(?:ssh|gnupg|aws)/. | (?:^|/)\.git/(?:head$|index$|config$|objects/|refs/)"""

TEMPORARY = r"""^(?: (?:/private)?(?:/var)?/tmp | /dev/shm | (?:/private)?/var/folders | [a-z]:/(?:windows/)?temp
    | ~/appdata/local/temp | \$\{?tmpdir\}? | %te?mp% | \$env:te?mp )/(?!\*$).
    | ^(?:/var/cache|/var/lib/apt/lists|~/library/caches)/."""

# These names mean the same wherever they stand.
GENERATED = r"""(?:^|/)(?: __pycache__ | node_modules | bower_components | \.cache | \.(?:pytest|mypy|ruff)_cache
    | \.(?:tox|nox|eggs|hypothesis|ipynb_checkpoints|next|nuxt|turbo|svelte-kit|angular|nyc_output|dart_tool|venv|build)
    | \.(?:parcel|sass)-cache | [^/]*\.egg-info | htmlcov | cmakefiles | cmake-build-\w+ | deriveddata
    | \.gradle/caches | \.npm/_cacache )(?:/|$)
    | (?:\.(?:py[co]|py\[co\]|o|class|tmp|temp|sw[op]|tsbuildinfo|gcda|gcno|aux)|[^/]~)$
    | (?:^|/)(?:\.ds_store|thumbs\.db|\.coverage|coverage\.xml|\.eslintcache|cmakecache\.txt|a\.out|nohup\.out)$"""

# These are also plain words, so they count only at the top of a relative path, or at the end of any.
_OUTPUT = r"(?:_?build|dist|target|out|obj|coverage|_site|venv|\.?te?mp|cache)"
BUILT = rf"^{_OUTPUT}/|(?:^|[^/]/){_OUTPUT}(?:/\*[^/]*)?$"

PRIVATE = r"""(?:^|/)(?: \.env(?:\.[\w.-]+|rc|\*)? | [\w-]+\.env | id_(?:rsa|dsa|ecdsa|ed25519|\*)[\w*-]*
    | \.(?:netrc|npmrc|pypirc|pgpass|my\.cnf|git-credentials|htpasswd|vault-token|s3cfg|boto) | \.\w+_history
    | \.?(?:credentials?|secrets?|passwords?|token)(?:\.(?:json|ya?ml|toml|ini|txt|csv|xml|enc))?
    | (?:service[-_]?account|client_secret)[\w.-]*\.json | kubeconfig | ssh_host_\w+_key | wallet\.dat
    | wp-config\.php | login\ data | \.docker/config\.json | \.config/gh/hosts\.yml )$
    | (?:^|/)(?:\.(?:ssh|aws|gnupg|kube|azure|password-store|config/gcloud)|keychains)(?:/|$)
    | \.(?:pem|key|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfvars|dump|rdb|sqlite3?|db|sql\.(?:gz|bz2|xz|zst))$
    | (?:dump|backup)[\w.-]{0,40}\.sql$
    | ^/etc/(?:g?shadow|passwd|ssl/private) | ^/proc/[^/]+/environ$ | ^(?:/var)?/run/secrets/"""

PUBLIC = r"""\.(?:pub|example|sample|template|dist)$
    | (?:^|/)(?:known_hosts|(?:ca|cacert|cert|chain|fullchain|public|pubkey)(?:[-_.]\w{1,20})?\.(?:pem|key))$"""
