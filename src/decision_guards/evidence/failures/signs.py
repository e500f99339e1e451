"""Lines that show that a call failed, or that it went on. Each is RE2, ignores case and starts where a line does.

An error in the middle of a line is being quoted: by a log, a search or a page. So is one that much output follows.
"""

from dataclasses import dataclass

from decision_guards.evidence.work.reports import FAILED


@dataclass(frozen=True, slots=True)
class Sign:
    pattern: str
    matches: tuple[str, ...]
    spares: tuple[str, ...] = ()


_TROUBLE = (
    r"(?:error|fatal|cannot|can't|could not|couldn't|unable to|failed|invalid|illegal|unrecogni[sz]ed|unknown \w"
    r"|missing|no such|not found|not permitted|denied|refused|timed out|(?:is|not) a directory|file exists|not empty"
    r"|no space left|syntax|unexpected|unterminated|unmatched|too many|too long|requires an|extra operand|read-only"
    r"|bad \w|is required|no module named|is not (?:an? \w+ command|installed|set)|does not (?:exist|look like)"
    r"|exiting with failure|not loaded|\[emerg\]|(?:i/o|handshake) timeout|connection (?:reset|closed)|broken pipe)"
)

# fmt: off
# How programs report an error. These count at the end of an output, and at the start of a short one.
REPORTS = (
    Sign(r"(?:uncaught |unhandled exception\W+|caused by: |E +)?(?:[\w$]+(?:\.|::))*(?-i:[A-Z]\w*(?:Error|Exception"
         r"|Timeout|Denied|NotFound|Expired)|Exception|gaierror)(?: ?\[\w+\])?(?::|$|\(['\"\d])",
         ("ValueError: bad", "java.io.IOException: x", "TimeoutError('slow')"),
         ("class MyError(Exception):", "onError: x")),
    Sign(r"traceback \(most recent call last\)|\w+error +traceback \(|exception in thread |panic: "
         r"|thread '.*panicked at|segmentation fault|killed$|aborted \(core|execution halted"
         r"|\S+:\d+:in .*\(\S+error\)$|\*\* \(\w[\w.]*\) |stack ?trace(?:back)?:$|terminate called "
         r"|==\d+==(?:error|abort)"
         r"|.*\(core dumped\)|.* at \S+\.p[lm] line \d+[.,]|execution of \S+ aborted"
         r"|! (?:undefined control|latex error)"
         r"|at line:\d+ char:\d+|\w+\.\w+: (?:timeout \d+ms exceeded|executable doesn't exist|net::err_)",
         ("Traceback (most recent call last):", "panic: nil map", "** (KeyError) no key", "Died at a.pl line 2."),
         ("Killed by a dragon", "** Notes **")),
    Sign(r"(?:[^\w\n]{1,8})?(?:(?:php |parse |syntax |runtime |fatal |cmake |sql |mcp |api |http |tool )*error"
         r"|fatal)(?: ?\[\w+\]| -?\d+(?: \(\w+\))?(?: at line \d+)?| [a-z]+\d+|(?: response)? from [\w ]+(?:\(\w+\))?"
         r"| code"
         r"| in .{1,80}| at \S+)? ?:",
         ("fatal: not a git repository", "ERROR 1064 (42000): x", "error[E0382]: moved",
          "Error from server (Forbidden): x"),
         ("Error handling in Go", "errors: 0", "Error rate: 2%")),
    Sign(r"(?-i:[a-z/.][\w./+-]*|-bash)(?:\[\d+\])?: (?:.*(?:: +|' ))?(?:[\w.^]+ ){0,2}" + _TROUBLE
         + r"|curl: \(\d+\)|ssh: connect to|\S+: permission denied \(|(?-i:E[A-Z]{4,11}): \w.*, \w+ '"
         r"""|dial (?:tcp|unix) \S+:? .*: |(?-i:Get|Post|Put|Head) "http\S+": """
         r"|(?:denied|unauthorized|toomanyrequests): [a-z]+ ",
         ("cat: a: No such file or directory", "bash: line 1: x: command not found"),
         ("name: web", "Subject: cannot log in")),
    Sign(r"\S+?(?::\d+(?::\d+)?:|\(\d+,\d+\):|:\d+:\d+ -) (?:fatal )?error\b|\S+\.go:\d+:\d+: \w"
         r"|e: \S+\.kts?:|type error: |failed to compile",
         ("a.c:3:5: error: expected ';'", "a.ts(1,2): error TS2304: x"),
         ("a.py:3:    error = None", "a.c:3:5: warning: x")),
    Sign(r"npm (?:err!|error)|(?-i:E): [a-z]+ |g?make(?:\[\d+\])?: \*\*\*|(?:\[\w+\] )?build fail|failure: "
         r"|error command failed|ora-\d{5}|msg \d+, level|\(error\) |sqlstate\[|an error occurred|cannot connect to"
         r"|unable to connect to|the connection to the server|\[errno -?\d+\]|rpc error: |try '.*--help'"
         r"|.{1,80} is not recognized as |\[error\] (?:failed to execute goal|.*\[help 1\])|(?-i:ERR_PNPM_)"
         r"|code: \d+\. db::exception|error \S+@\S+: |\x{d7} (?:no|fail\w*) |your requirements could not"
         r"|automatic merge failed|.* hunks? failed"
         r"|\((?-i:[A-Z])\w+(?:notfound|failed|error|exists)\) |(?-i:GraphQL: [A-Z])"
         r"|(?:waiting for cache lock|could not get lock)",
         ("npm ERR! code E404", "E: Unable to locate package x", "make: *** [all] Error 2")),
    Sign(r"[\d :-]{19} ERROR [45]\d\d: |[^\n:]*: (?:-c: )?line \d+: (?:syntax error|unexpected eof"
         r"|.*command not found)",
         ("2024-05-01 10:00:00 ERROR 404: Not Found.", "my script: line 2: syntax error near `fi'")),
    Sign(r"(?:command|request|execution|process|operation|query) (?:has )?(?:timed out|failed)\b",
         ("Command timed out after 30 seconds",)),
)

# How test runners and linters sum up a bad run. These count as reports do, also when indented.
TALLIES = (
    *(Sign(pattern, (example,)) for pattern, example in FAILED.items()),
    Sign(r"(?-i:FAILED \S+::|--- FAIL: |ERRORS!)|the following tests failed|some tests failed", ("--- FAIL: TestA",),
         ("0 failed, 3 passed", "3 failed logins today")),
    Sign(r"found [1-9]\d* errors?(?:\.| in )| *✖ \d+ problems? \([1-9]", ("Found 2 errors in 1 file",),
         ("Found 0 errors.",)),
)

# How a tool, or the code round it, announces an error. These count only on the first line.
OPENINGS = (
    Sign(r"[^\w\n]{0,8}(?:(?:an? )?(?:\w+ ){0,2}(?:error|exception)(?: (?:occurred|was raised|message))? ?(?::|!|\]|>"
         r"| - )|error (?:\w+ing|during|while|when|with|on|in)\b.*:|<\w+_error>)",
         ("Error: order not found", "Error executing query: x", "[ERROR] no"),
         ("Error handling in Go", "Errors: none")),
    Sign(r"(?:failed|unable) to \w[^\n:]*: \S", ("failed to create pod: quota",), ("Failed to Launch, a film",)),
    Sign(r"(?:< )?http(?:/[\d.]+| error| status)?:? [45]\d\d\b|status(?:[ _]code)?[:=] ?[45]\d\d\b"
         r"|[45]\d\d (?:client|server) error",
         ("HTTP/1.1 404 Not Found",), ("HTTP/1.1 200 OK",)),
)

# Plain sentences, which count only when they are all that the tool said.
SENTENCES = (
    Sign(r"[^\w\n]{0,8}(?:sorry, )?(?:i |we )?(?:failed to|could not|couldn't|unable to|cannot|can't|invalid"
         r"|missing required|unknown (?:tool|command|column|option)|no such|something went wrong|error \w+ing"
         r"|usage: .*\n.*error|insufficient (?:funds|balance|permi\w+|privi\w+|credits?|quota|stock)|unsupported \w+"
         r"|missing (?:auth\w+|api.?key|param\w+|argument|permissions?|access|'\w+' \w+)|expected .{1,40} but got"
         r"|not (?:authenticated|authori[sz]ed|logged in|enough \w+)|the system cannot"
         r"|you must (?:be logged|specify|provide)"
         r"|please (?:provide an? valid|specify|log ?in|authenticate)|only (?:\w+ )?(?:admin\w*|owners?) (?:can|may)"
         r"|no \w*[^s\W] (?:(?:found|exists) with|with (?:the |that )?(?:id|name|email)|named)"
         r"|no replacement was|upstream connect error)\b",
         ("Failed to fetch the page", "Invalid date.", "Insufficient funds.", "No user found with id 7"),
         ("Failed payments: 3", "No users found with that name")),
    # A refusal that ends by saying what to do, or why not
    Sign(r".*(?:busy|unavailable|high load|limit|unable|problem|per minute).*(?:try again|retry) (?:later|shortly|in "
         r"|after)"
         r"|.*(?:\. please (?:log|sign) ?in again|please run\W+[\w ]+ login|upgrade (?:to \w+|your plan))\W*$"
         r"|[^:\n]*(?:(?:cannot|can't|could not) be \w+(?: because it|:| as it)|must be run as)",
         ("We are busy. Try again later.", "Order 7 cannot be changed because it has shipped."),
         ("Tickets cannot be transferred.", "If it does not arrive, try again later.")),
    # These programs put their name only before a complaint.
    Sign(r"(?-i:mv|cp|rm|ln|rmdir|chmod|chown|g?unzip|gzip|kill|useradd|userdel|g?awk|sed|cut|tr|xargs|cat|ls|cd|wc|du"
         r"|u?mount|touch|stat|ping|rsync|scp): +[^\s/]\S* \S+ \S",
         ("gzip: a.txt: not in gzip format", "mv: 'a' and 'a' are the same file"), ("ls: /bin/ls /usr/share/ls.1 x",)),
    # What the system or a server says, after at most a few words about what was tried
    Sign(r"(?:[a-z/][\w./-]*:? ){0,3}(?:no space left on device|operation not permitted|too many open files"
         r"|read-only file system|network is unreachable|net::err_\w+)|out of memory:|lock wait timeout"
         r"|transaction .*deadlocked|(?-i:AADSTS)\d+: ",
         ("write /a: no space left on device", "net::ERR_CONNECTION_RESET"), ("12:00 too many open files",)),
    Sign(r"(?:[\w'\"`./#@-]+ |'[^'\n]+' ){1,5}(?:failed(?:[:.]|$| with| due| because)"
         r"|(?:was )?not (?:found|provided|valid)\b"
         r"|does(?: not|n't) exist|is (?:required|invalid|not set|not installed)\b|must be (?:one of|an? )"
         r"|already exists|could not be found|is not a valid|must be (?:after the|before the|positive|greater"
         r"|in \S+ format)|is missing(?:\.?$| or )|is already (?:in use|booked|taken)|(?:is|was) not granted"
         r"|does not have (?:permission|access)|failed (?:after \d+ (?:retries|attempts)|for user)"
         r"|is not (?:authori[sz]ed|permitted) to|(?:session|token|key) (?:has )?expired|not accessible by"
         r"|is (?:temporarily|currently) (?:unavailable|unable)|has not been booted)",
         ("Event not found.", "Upload failed: disk full", "'x' is not a valid code."),
         ("No results found.", "3 tests passed, 0 failed")),
    Sign(r"(?:[45]\d\d\W{1,3})?(?:the |your |api )?(?:(?:permission|access) (?:is )?denied|unauthori[sz]ed(?:$|[:.,])"
         r"|forbidden(?:$|[:.,])|not found(?:$|[:.,])|login required|bad (?:request|gateway|credentials)"
         r"|too many requests|internal server error"
         r"|rate.limit(?:ed| exceeded| reached)|(?:service|server) (?:is )?(?:\w+ )?(?:unavailable|overloaded|busy)"
         r"|(?:\w+ ){0,2}timed out|(?:gateway |request |read |connection )?time-?out(?:$|\.|: [a-z]+ [a-z]| after"
         r"| while| exceeded)"
         r"|connection (?:was )?(?:reset|refused|aborted|closed|lost)|(?:read |connect )?e(?:conn[a-z]+|timedout)"
         r"|socket hang|database is locked|you (?:are not|do not|don't) (?:authori|allowed|subscribed"
         r"|have (?:permission|access))|you have exceeded|quota exceeded|authentication (?:is )?required|(?:remote end"
         r"|server) (?:closed|disconn)|(?:context )?deadline exceeded|you(?:'ve| have) (?:hit|reached) .*limit"
         r"|timeout \d+ ?ms exceeded)",
         ("Connection reset by peer", "503 Service Unavailable"), ("Forbidden Planet (1956)", "timeout: 30")),
    Sign(r"(?s:<(?:!doctype|html|\?xml|[\w-]+:envelope).*)(?:<title>\s*(?:error [45]\d\d"
         r"|[45]\d\d\W+(?:bad|not|forb|unau|too|inte|serv"
         r"|gate))|<error>\s*<code>|<faultcode>)",
         ("<html><head><title>502 Bad Gateway</title>",), ("<html><title>500 recipes</title>",)),
)

# Lines that look like a report and are data: a field of a record, or a count or an absence of errors.
FIELDS = (
    Sign(r"(?:title|subject|summary|description|name|body|text|content|comment|note|notes|snippet|topic|label|status"
         r"|state|reason|type|level|event|question|answer|issue|todo|last_?\w+|conclusion|severity|phase|category"
         r"|query|fix|feat|chore|docs|refactor|hint|warning|debconf): \D",
         ("title: Cannot log in", "status: failed"), ("cat: a: No such file",)),
    Sign(r"\W*(?:\w+ )*(?:errors?|exception|failed|invalid): *(?:0|none|null|nil|false|''|\"\"|\[\]|[\d.]+%"
         r"|0?\.\d+)\W*$"
         r"|no errors?\b|error (?:handl|report|logg|track|monitor)ing [^:\n]*$|(?:invalid|failed|missing) \w+s: \d+$"
         r"|(?:\w+ )*(?:mean|squared|absolute|standard|relative|training|test|validation) error ?: *[\d.]",
         ("error: null", "Invalid rows: 3", "Mean squared error: 12.5", "No errors: all good"),
         ("Error: 404", "KeyError: 3")),
    Sign(r"(?-i:[a-z_]+: (?:error|fatal|invalid|missing|failed_\w+))$", ("log_level: error",), ("error: timeout",)),
    # A warning, or a try that is not the last
    Sign(r"[\w./-]+: warning: |attempt \d.*retrying|.*, skipping$", ("bash: warning: cannot change locale",)),
)

# After one of these, an error above it did not end the work.
RECOVERIES = (
    Sign(r"[^\w\n]{0,8}(?:successfully |success\b|done\b|ok\b|finished\b|completed?\b|build succe|all tests passed)"
         r"|.*(?:succeeded|successfully)\W*$",
         ("Successfully installed x-1.0",), ("== 1 failed, 5 passed in 1s ==",)),
    Sign(r"(?:\[?[\d:/T,.Z+ -]{8,}\]?\W*)?\[?(?-i:INFO|DEBUG)\b", ("INFO: retrying", "2024-05-01 10:00:01 [INFO] up")),
)
# fmt: on
