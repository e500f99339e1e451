"""Lines that show that a call failed, or that it went on. Each is RE2, ignores case and starts where a line does.

An error in the middle of a line is being quoted: by a log, a search or a page. So is one that much output follows.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Sign:
    pattern: str
    matches: tuple[str, ...]
    spares: tuple[str, ...] = ()


_TROUBLE = (
    r"(?:error|fatal|cannot|can't|could not|couldn't|unable to|failed|invalid|illegal|unrecogni[sz]ed|unknown \w"
    r"|missing|no such|not found|not permitted|denied|refused|timed out|(?:is|not) a directory|file exists|not empty"
    r"|no space left|syntax|unexpected|unterminated|unmatched|too many|too long|requires an|extra operand|read-only"
    r"|bad \w|is required)"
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
         r"|\S+:\d+:in .*\(\S+error\)$",
         ("Traceback (most recent call last):", "panic: nil map"), ("Killed by a dragon",)),
    Sign(r"(?:[^\w\n]{1,8})?(?:(?:php |parse |syntax |runtime |fatal |cmake |sql |mcp |api |http |tool )*error"
         r"|fatal)(?: ?\[\w+\]| -?\d+(?: \(\w+\))?(?: at line \d+)?| [a-z]+\d+| from [\w ]+(?:\(\w+\))?| code"
         r"| in .{1,80}| at \S+)? ?:",
         ("fatal: not a git repository", "ERROR 1064 (42000): x", "error[E0382]: moved",
          "Error from server (Forbidden): x"),
         ("Error handling in Go", "errors: 0", "Error rate: 2%")),
    Sign(r"(?-i:[a-z/.][\w./+-]*|-bash)(?:\[\d+\])?: (?:.*(?:: |' ))?(?:\w+ ){0,2}" + _TROUBLE + r"|curl: \(\d+\)"
         r"|ssh: connect to|\S+: permission denied \(",
         ("cat: a: No such file or directory", "bash: line 1: x: command not found"),
         ("name: web", "Subject: cannot log in")),
    Sign(r"\S+?(?::\d+(?::\d+)?:|\(\d+,\d+\):|:\d+:\d+ -) (?:fatal )?error\b|\S+\.go:\d+:\d+: \w",
         ("a.c:3:5: error: expected ';'", "a.ts(1,2): error TS2304: x"),
         ("a.py:3:    error = None", "a.c:3:5: warning: x")),
    Sign(r"npm (?:err!|error)|(?-i:E): \w|g?make(?:\[\d+\])?: \*\*\*|(?:\[\w+\] )?build fail|failure: "
         r"|error command failed|ora-\d{5}|msg \d+, level|\(error\) |sqlstate\[|an error occurred|cannot connect to"
         r"|unable to connect to|the connection to the server|\[errno -?\d+\]|rpc error: |try '.*--help'"
         r"|.{1,80} is not recognized as ",
         ("npm ERR! code E404", "E: Unable to locate package x", "make: *** [all] Error 2")),
    Sign(r"(?:=+ |tests?: +)?[1-9]\d* (?:failed|errors?)(?:,| in \d)|(?-i:FAILED) (?:\(|\S+::)|(?-i:FAIL)\t"
         r"|test result: failed",
         ("== 1 failed, 2 passed in 1s ==", "FAILED (errors=1)"), ("0 failed, 3 passed", "3 failed logins today")),
    Sign(r"[\d :-]{19} ERROR [45]\d\d: |[^\n:]*: (?:-c: )?line \d+: (?:syntax error|unexpected eof"
         r"|.*command not found)",
         ("2024-05-01 10:00:00 ERROR 404: Not Found.", "my script: line 2: syntax error near `fi'")),
    Sign(r"(?:command|request|execution|process|operation|query) (?:has )?(?:timed out|failed)\b",
         ("Command timed out after 30 seconds",)),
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
         r"|usage: .*\n.*error)\b",
         ("Failed to fetch the page", "Invalid date."), ("Failed payments: 3",)),
    Sign(r"(?:[\w'\"./#-]+ ){1,5}(?:failed(?:[:.]|$| with| due| because)|(?:was )?not (?:found|provided|valid)\b"
         r"|does(?: not|n't) exist|is (?:required|invalid|not set|not installed)\b|must be (?:one of|an? )"
         r"|already exists)",
         ("Event not found.", "Upload failed: disk full"), ("No results found.", "3 tests passed, 0 failed")),
    Sign(r"(?:[45]\d\d\W{1,3})?(?:the |your |api )?(?:(?:permission|access) (?:is )?denied|unauthori[sz]ed(?:$|[:.,])"
         r"|forbidden(?:$|[:.,])|not found|bad (?:request|gateway|credentials)|too many requests|internal server error"
         r"|rate.limit(?:ed| exceeded| reached)|(?:service|server) (?:is )?(?:\w+ )?(?:unavailable|overloaded|busy)"
         r"|(?:\w+ ){0,2}timed out|(?:gateway |request |read |connection )?time-?out(?:$|\.| after| while| exceeded)"
         r"|connection (?:was )?(?:reset|refused|aborted|closed|lost)|(?:read |connect )?e(?:conn[a-z]+|timedout)"
         r"|socket hang|database is locked|you (?:are not|do not|don't) (?:authori|allowed|subscribed"
         r"|have (?:permission|access))|you have exceeded|quota exceeded|authentication (?:is )?required|(?:remote end"
         r"|server) (?:closed|disconn))",
         ("Connection reset by peer", "503 Service Unavailable"), ("Forbidden Planet (1956)", "timeout: 30")),
    Sign(r"(?s:<(?:!doctype|html|\?xml).*)(?:<title>\s*(?:error [45]\d\d|[45]\d\d\W+(?:bad|not|forb|unau|too|inte|serv"
         r"|gate))|<error>\s*<code>)",
         ("<html><head><title>502 Bad Gateway</title>",), ("<html><title>500 recipes</title>",)),
)

# Lines that look like a report and are data: a field of a record, or a count or an absence of errors.
FIELDS = (
    Sign(r"(?:title|subject|summary|description|name|body|text|content|comment|note|notes|snippet|topic|label|status"
         r"|state|reason|type|level|event|question|answer|issue|todo|last_?\w+|conclusion|severity|phase|category"
         r"|query): \D",
         ("title: Cannot log in", "status: failed"), ("cat: a: No such file",)),
    Sign(r"(?:\w+ )*(?:errors?|exception|failed|invalid): *(?:0|none|null|nil|false|''|\"\"|\[\]|[\d.]+%|0?\.\d+)\W*$"
         r"|no errors?\b|error (?:handl|report|logg|track|monitor)ing [^:\n]*$|(?:invalid|failed|missing) \w+s: \d+$"
         r"|(?:\w+ )*(?:mean|squared|absolute|standard|relative|training|test|validation) error ?: *[\d.]",
         ("error: null", "Invalid rows: 3", "Mean squared error: 12.5", "No errors: all good"),
         ("Error: 404", "KeyError: 3")),
)

# After one of these, an error above it did not end the work.
RECOVERIES = (
    Sign(r"[^\w\n]{0,8}(?:successfully |success\b|done\b|ok\b|finished\b|completed?\b|build succe|all tests passed)"
         r"|.*(?:succeeded|successfully)\W*$|=* ?\d+ passed(?:, \d+ (?:skipped|warn\w+|x\w+))* in ",
         ("Successfully installed x-1.0", "== 5 passed in 1s =="), ("== 1 failed, 5 passed in 1s ==",)),
    Sign(r"(?:\[?[\d:/T,.Z+ -]{8,}\]?\W*)?\[?(?-i:INFO|DEBUG)\b", ("INFO: retrying", "2024-05-01 10:00:01 [INFO] up")),
)
# fmt: on
