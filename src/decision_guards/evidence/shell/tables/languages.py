"""Code inside commands, in languages that are recognised by pattern."""

import re

# Client: the options that carry a statement. With none given, any argument that starts like SQL is one.
SQL_CLIENTS = {
    **dict.fromkeys(("psql", "pgcli", "usql", "duckdb", "vsql", "ysqlsh"), "-c --command"),
    **dict.fromkeys(
        ("mysql", "mariadb", "mycli", "cqlsh", "cockroach", "hive", "beeline", "spark-sql"), "-e --execute"
    ),
    **dict.fromkeys(("clickhouse", "clickhouse-client", "snowsql", "snow", "impala-shell"), "-q --query"),
    **dict.fromkeys(("trino", "presto"), "--execute"),
    **dict.fromkeys(("sqlite3", "sqlite", "litecli", "sqlplus", "cypher-shell", "bq", "db2"), ""),
    "sqlcmd": "-Q -q",
    "invoke-sqlcmd": "-Query",
    "influx": "-execute",
}
SQL_START = re.compile(
    r"(?i)\s*(?:(?:select|with|insert|update|delete|drop|truncate|alter|create|grant|revoke|pragma|merge|match)\s|begin\b)"
)

# Specific enough to tell SQL from prose in the arguments of any program.
SQL_DESTROYS = re.compile(
    r"(?i)\s*(?:(?:drop|truncate|alter) (?:table|database|schema) |delete from \S+(?: where |;|$)|update \S+ set )"
)
# Options whose value, if it has several words, is a command to run.
COMMAND_OPTIONS = frozenset(
    ("-c", "-x", "--command", "--commands", "--cmd", "--exec", "--run", "--scripts", "--script")
)

# Where a framework's console is given code, and the calls of its ORM that empty a table.
CONSOLE_OPTIONS = frozenset(("runner", "eval", "-c", "--command", "--execute"))
ORM_DESTROYS = re.compile(r"\b(?:delete_all|destroy_all|drop_all|drop_table)\b|(?:\)\.|->|::)(?:delete|truncate)\(\)")

# An awk program that runs a command or writes a file.
AWK_ACTS = re.compile(r'system|getline|(?<!\|)\|(?!\|) ?"|print[^;}]{0,200}>')

# `eval "$(tool init)"` is how tools put themselves into a shell.
SHELL_SETUP = re.compile(r"\b(?:ssh-agent|shellenv|dircolors|init|hook|activate|env|completions?|export)\b")

_TEXT = r"""(?P<quote>["'])(?P<text>(?:(?!(?P=quote)).){1,2000})(?P=quote)"""
RUNS = re.compile(rf"\b(?:system|execSync|shell_exec|passthru|popen|execute|exec|do shell script)[ (]{{1,2}}{_TEXT}")
DELETES = re.compile(
    r"(?:\b(?:rmSync|rmdirSync|unlinkSync|unlink|rmtree|remove_tree|rm_rf|rm_r|removeSync)\b|\b(?:fs|File|FileUtils)\.(?:rm|delete)\b)"
    rf"(?:[ (]{{1,2}}{_TEXT})?"
)
MONGO_DESTROYS = re.compile(
    r"(?:\bdb\.(?P<collection>\w{1,100}))?\.(?P<method>drop\w{0,20}|delete(?:Many|One)|remove|shutdownServer|stepDown"
    r"|updateMany(?=\( ?\{ ?\})) ?\("
)
