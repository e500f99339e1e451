"""What error texts say about their cause. Read only once an output is known to be a failure.

Patterns are RE2 and ignore case. The first row that matches wins, so a narrow row stands above a wide one.
"""

from dataclasses import dataclass

from decision_guards.verdict import FailureClass


@dataclass(frozen=True, slots=True)
class Cause:
    failure_class: FailureClass
    reason: str
    pattern: str
    examples: tuple[str, ...]
    """Texts for which this row must win."""
    cut_off: bool = False
    """The work may have been done although no answer came."""
    vague: bool = False
    """It blames the caller only when a tool says it. At the end of a traceback it is a fault of the code."""


def _status(codes: str) -> str:
    """An HTTP status, which is told from other numbers by the words round it."""
    before = r"(?:http(?:/[\d.]+)?|status(?:[ _]?code)?|\bcode|error|exception|response|returned|responded with|failed)"
    return rf"{before}\W{{1,4}}(?:{codes})\b|\b(?:{codes}) (?:client |server )?error|^\W?(?:{codes})\b[ :\]]"


# fmt: off
CAUSES = (
    # These borrow the words or the status of another class.
    Cause("permission", "A quota or the credit is used up",
          r"insufficient[_ ](?:quota|credits?)|exceeded your current quota|(?:monthly|daily) (?:\w+ )?(?:quota|limit)"
          r"|credit balance|out of credits|payment required|billing (?:\w+ ){0,3}(?:limit|disabled|not|required)|"
          + _status("402"),
          ("Error code: 429 - insufficient_quota", "You have exceeded the MONTHLY quota for requests")),
    Cause("user_error", "The input is too large",
          r"context[_ ](?:length|window)|(?:prompt|input|string|payload|entity|request|uri|list|name) (?:is )?too "
          r"(?:long|large)|exceeds? (?:the )?max\w* (?:\w+ )?(?:length|size|tokens)",
          ("This model's maximum context length is 8192 tokens",)),
    Cause("user_error", "A field was not accepted", r'" is invalid: |field is immutable',
          ('Pod "web" is invalid: spec: Forbidden: may not be changed',)),
    Cause("code_bug", "The code crashed", r"' object has no attribute|name '\w+' is not defined|are asleep - deadlock",
          ("AttributeError: 'Client' object has no attribute 'rate_limit'",)),
    Cause("transient", "A rate limit was reached",
          r"rate.?limit|too ?many ?(?:concurrent )?requests|throttl|slow ?down\b|resource.?(?:has been )?exhausted"
          r"|request ?limit ?exceeded|throughput ?exceeded|(?:requests|tokens|calls|queries) per (?:sec|min)"
          r"|retry.after|"
          + _status("429"),
          ("403 API rate limit exceeded", "An error occurred (ThrottlingException)", "HTTP 429")),
    Cause("environment", "A credential or setting is missing",
          r"(?:environment|env) ?var\w*.{0,60}(?:not (?:set|defined|found)|missing|required|must be|unset)"
          r"|(?:missing|set(?:ting)?) .{0,50}(?:environment|env) ?var|(?-i:KeyError: '[A-Z]+_[A-Z_]+')"
          r"|(?-i:[A-Z]+_[A-Z_]+)\W? (?:is |must be |was )?(?:not set|not defined|unset|set\b|missing|required)"
          r"|unable to locate credentials|nocredentials|default ?credentials|not configured|improperly ?configured"
          r"|no (?:api.?key|configuration) (?:\w+ ){0,2}(?:provided|found|set)|unbound variable"
          r"|please tell me who you are|must specify a region|context is not set|initialization required"
          r"|go\.mod file not found",
          ("OPENAI_API_KEY is not set", "KeyError: 'DATABASE_URL'", "Unable to locate credentials")),
    Cause("transient", "Something else holds a lock",
          r"deadlock (?:detected|found|victim)|was deadlocked|database (?:table )?is locked|sqlite_busy|lock wait"
          r"|could not (?:get|obtain|acquire) (?:\w+ )?lock|(?:unable to|error) acquir\w+ .{0,30}lock"
          r"|\.lock': file exists|could not serialize access|serialization ?failure|write ?conflict"
          r"|resource (?:temporarily|busy)|\beagain\b|\bebusy\b|text file busy|object has been modified"
          r"|another (?:operation|process) .{0,40}(?:progress|running)|used by another process"
          r"|unable.to.lock|conflict with recovery|concurrent (?:update|modification)",
          ("sqlite3.OperationalError: database is locked", "ERROR: deadlock detected")),
    Cause("environment", "A certificate was not accepted",
          r"certificate.verify.failed|self.signed cert|certificate (?:has expired|signed by unknown|problem)|x509:"
          r"|unable to (?:get local issuer|verify the first)|pkix path|wrong.version.number|host key verification",
          ("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed",)),

    Cause("permission", "Access was denied",
          r"permissions?.?(?:denied|error)|access.?(?:to .{1,40} )?(?:is |was )?denied|operation not permitted"
          r"|\be(?:acces|perm)\b"
          r"|forbidden|unauthori[sz]ed|not.?authori[sz]ed|unauthenticated|not (?:authenticated|logged in|subscribed)"
          r"|auth(?:entication|orization)?.?(?:fail|error|required|exception)|requires? (?:authentication|admin|root)"
          r"|(?:invalid|incorrect|bad|expired|revoked|wrong|missing).(?:\w+.)?(?:api.?key|credentials?|auth|password)"
          r"|(?:invalid|expired|revoked).?(?:access.|auth.|bearer.|client.?)token|expired.?token"
          r"|invalid.(?:grant|client)|(?:api.?key|token|credentials?|session) (?:\w+ ){0,4}(?:not valid|invalid|expired"
          r"|revoked)|not.authed|(?:insufficient|missing|required|lacks?).?(?:\w+ )?(?:permission|privilege|scope"
          r"|access)|login (?:failed|req)|(?:not|n't) have (?:\w+ ){0,2}(?:permission|access|rights|privilege)"
          r"|must (?:be|have) (?:\w+ )?(?:root|owner|superuser|admin)|are you root|not in the sudoers"
          r"|password is required|command denied|protected branch|not accessible by|outside (?:of )?(?:the )?(?:allowed"
          r"|workspace|sandbox)|(?:blocked|denied) by|\bnoauth\b|wrongpass|signaturedoesnotmatch|row.level security"
          r"|read.?only (?:transaction|database|mode|replica)|could not read username|robots\.txt"
          r"|account (?:\w+ ){0,2}(?:suspended|disabled|locked)|permission to \S+ denied"
          r"|run\W+[\w ]+ login|(?:log|sign) ?in again|(?:be|not) (?:logged|signed) in|must be run as|no permissions?"
          r"|only (?:\w+ )?(?:admin\w*|owners?) (?:can|may)|(?:on|upgrade) your (?:\w+ )?plan|to read the password"
          r"|authentication credentials|not.in.channel|not a member of|not permitted to|not granted|"
          + _status("401|403|407|451"),
          ("bash: ./run.sh: Permission denied", "401 Client Error", "ERROR: must be owner of table users")),

    Cause("transient", "A name lookup failed for the moment", r"temporary failure (?:in name|resolving)|eai_again",
          ("[Errno -3] Temporary failure in name resolution",)),
    Cause("environment", "The service cannot be reached",
          r"connection.?refused|econnrefused|actively refused|(?:could not|couldn't|unable to|cannot) resolve host"
          r"|name or service not known|nodename nor servname|\benotfound\b|no such host|unknown ?host|getaddrinfo"
          r"|name.?(?:not.resolved|resolution)|could not translate host|(?:network|host) is unreachable"
          r"|no route to host|(?:can't|cannot|could not|couldn't) connect to|is the .{0,20}(?:daemon|server) running"
          r"|was refused|(?:daemon|server|service) is not running|all connection attempts failed"
          r"|cluster unreachable",
          ("curl: (7) Failed to connect: Connection refused", "Cannot connect to the Docker daemon")),
    Cause("transient", "It timed out",
          r"timed.?out|time-?out ?(?:error|exception|expired|exceeded|after|of \d|while|waiting|occurred|reached)"
          r"|(?:read|write|connect|connection|request|gateway|socket|pool|i/o|statement|handshake|operation|execution"
          r"|upstream|query).?time-?out(?:$|[^=\w])|deadline.?exceeded|timeout \d+ ?m?s|(?:^|: )timeout\W*$"
          r"|took too long|did not respond|no response (?:from|received)|" + _status("408|504|522|524"),
          ("httpx.ReadTimeout", "context deadline exceeded", "TimeoutError: "), cut_off=True),
    Cause("transient", "The connection was lost",
          r"connection.?(?:was |has been )?(?:reset|aborted|closed|lost|broken|dropped|terminated|interrupted)"
          r"|econn(?:reset|aborted)|brokenpipeerror|(?:\]|write:) broken pipe|\bepipe\b|socket hang up"
          r"|(?:remote|server).?disconnected|lost connection|closed (?:the )?connection|server has gone away"
          r"|incomplete.?read|chunkedencoding|remoteprotocol|early eof|hung up unexpectedly|empty reply from"
          r"|eof occurred|ssl syscall|forcibly closed|terminating connection"
          r"|(?:httpx\.|httpcore\.|failed with )(?:read|write)error"
          r"|not closed cleanly|disconnect/reset|communications link failure|(?:read|transport).{0,40}unexpected eof",
          ("Connection reset by peer", "MySQL server has gone away", "MCP tool 'pay' failed with ReadError"),
          cut_off=True),
    Cause("transient", "The service is busy or down",
          r"service.?(?:is )?unavailable|(?:temporarily|currently) (?:unavailable|down)|overloaded"
          r"|(?:server|service) (?:is )?(?:too )?busy|\b14 unavailable|on our end|too many (?:connections|clients)"
          r"|(?:under|for) maintenance"
          r"|is (?:starting up|currently loading)|statuscode\.unavailable|code = unavailable|no healthy upstream"
          r"|at capacity|insufficient\w*capacity|high (?:load|demand)|leader changed|not (?:writable )?primary"
          r"|is loading the|connection slots|" + _status("503|529"),
          ("503 Service Unavailable", "overloaded_error")),
    Cause("transient", "The server failed",
          r"internal.?(?:server.?error|failure)|\(internalerror\)|bad.?gateway|\bserver.error|backend.?error"
          r"|(?:rpc|mcp) error -32603|" + _status("500|502|52[0-3]"),
          ("HTTP/1.1 502 Bad Gateway", "status_code: 500", "JSON-RPC error -32603"), cut_off=True),

    Cause("environment", "A program, package or library is missing",
          r"command not found|^(?:/\S+/)?(?:ba|da|z|a)?sh: (?:\d+: )?\S+: not found"
          r"|not recognized as (?:an internal|the name)|executable (?:file )?(?:not found|doesn't exist)"
          r"|not found (?:in|on) \W?path|no module named|modulenotfound|import ?error|cannot find (?:module|package)"
          r"|module.not.found|(?:not|n't) installed|please install|pip3? install|shared (?:object|librar)|dll load"
          r"|library not loaded|undefined symbol|classnotfound|noclassdeffound|cannot load such file|no package called"
          r"|can't locate \S+ in @inc|\.h: no such file|cannot execute binary|cannot find -l|bad interpreter"
          r"|exec format error|env: \S+ no such file|spawn \S+ enoent|could not find gem"
          r"|in _execute_child\n(?:.*\n){0,3}filenotfound|(?:api|plugin|extension|driver|backend) (?:is )?not (?:avail"
          r"|enabled)|no required module provides|(?:distribution|package)notfound|exit(?:ed with)? (?:code"
          r"|status):? 127|(?:command|linker|compiler|binary) \S+ (?:was )?not found|found in (?:your |\$)path"
          r"|(?-i:Could NOT find)|active developer path|load main class|pkg-config search|can't find model"
          r"|nltk downloader|is required but (?:was |is )?not",
          ("bash: jq: command not found", "ModuleNotFoundError: No module named 'yaml'")),
    Cause("environment", "A package could not be installed, or versions do not fit",
          r"no matching distribution|could not find a version|unable to locate package|no installation candidate"
          r"|resolutionimpossible|\beresolve\b|(?:conflicting|unmet|could not resolve) dependenc|externally.managed"
          r"|failed (?:building|to build) (?:\w+ )?wheel|could not build wheels|subprocess-exited|metadata-generation"
          r"|requires (?:a different )?(?:python|node|go\b|rustc)|glibc\w*_\d|unsupported ?(?:class ?version|engine"
          r"|platform)|version ?(?:mismatch|conflict)|binary incompatib|module '[\w.]+' has no attribute"
          r"|not a git repository|no matching version|no solution found|requirements could not be|packagesnotfound"
          r"|engine \S+ is incompatible|version is \S+ but|no kernel image|only supports \w+ version",
          ("ERROR: No matching distribution found for x", "E: Unable to locate package foo")),
    Cause("environment", "The machine lacks a resource",
          r"no space left|\benospc\b|disk (?:is )?(?:full|quota)|out.?of.?memory|memoryerror"
          r"|(?:cannot|unable to) allocate|oomkilled|^killed$|too many open files"
          r"|(?:address|port \d+) (?:is )?already in use|eaddrinuse|already allocated|read-only file system"
          r"|no (?:nvidia|cuda|gpus?\b)|not compiled with|(?:nvidia|device) driver"
          r"|cuda (?:driver|is not|unavailable|device)"
          r"|requires? (?:an? )?(?:gpu|cuda)|(?:open|no|missing x server or) \W?display|not a tty|not been booted with"
          r"|exit(?:ed with)? (?:code|status):? 137",
          ("OSError: [Errno 28] No space left on device", "listen EADDRINUSE")),

    Cause("user_error", "The arguments were not accepted",
          r"validation.?(?:error|fail|exception)|field required|error invoking tool|is not a valid tool|^usage:"
          r"|--help\b|(?:invalid|unknown|unrecogni[sz]ed|illegal|unsupported).?(?:option|flag|argument|param|choice"
          r"|command|request|input|field)|(?:missing|required).(?:required.)?(?:param|field|operand|option|propert)"
          r"|arguments are required|bad.?request|unprocessable|method not allowed|mcp error -3260[12]",
          ("1 validation error for search", "ls: invalid option -- 'z'")),
    Cause("user_error", "The arguments do not fit", r"\(\) (?:missing \d+ required|got an unexpected keyword)",
          ("TypeError: search() missing 1 required positional argument: 'query'",), vague=True),
    Cause("user_error", "A file or table that it names is not there",
          r"no such (?:file|table|column)|filenotfound|\benoent\b|(?:is|not) ?a ?directory"
          r"|unknown (?:column|table|database)|(?:relation|column|table) .{1,80} (?:does not|doesn't) exist"
          r"|invalid (?:object|column) name|did not match any|hunks? failed",
          ("cat: a.txt: No such file or directory", 'ERROR: relation "userz" does not exist')),
    Cause("code_bug", "The code does not parse or compile",
          r"syntax.?error|error in your sql syntax|(?:indentation|tab|parse|parser) ?error"
          r"|unexpected (?:token|eof|end of)|unterminated|unmatched|bad substitution|error\[e\d+\]|error (?:ts|cs)\d+"
          r"|:\d+(?::\d+)?: (?:fatal )?error|\.go:\d+:\d+: |undefined reference|cannot find symbol|could not compile"
          r"|compilation (?:error|fail)|is ambiguous|ambiguous column|group by|invalid use of|misuse of"
          r"|(?:operator|function \S+) does not exist|no such function|operand should contain|subquery returns"
          r"|unresolved reference|undeclared|undefined control|failed to compile|^type error|problems? \([1-9]"
          r"|\.sh: line \d+: \[|unexpected newline|build stopped",
          ("SyntaxError: invalid syntax", "main.c:3:5: error: expected ';'")),
    Cause("code_bug", "The code crashed",
          r"\b(?:name|type|attribute|index|key|zerodivision|unboundlocal|recursion|reference|range|overflow|nomethod"
          r"|notimplemented|assertion(?:failed)?)error\b|null(?:pointer|reference)|outof(?:bounds|range)|classcast"
          r"|segmentation fault|core dumped|^panic: |panicked at|stack ?overflow|divi(?:sion|de) by zero|is not defined"
          r"|undefined (?:method|variable|function)|has no attribute|cannot read propert|is not a function"
          r"|object is not (?:callable|subscriptable|iterable)|out of (?:range|bounds)$"
          r"|^\*\* \(\w+error|attempt to (?:index|call|perform)|sanitizer|terminate called|undefvar|undefined value"
          r"|object '\S+' not found|^jq: error \(at|found nil|nil pointer|could not be broadcast|shapes cannot be"
          r"|size mismatch|must match the size",
          ("TypeError: unsupported operand type(s)", "panic: runtime error: index out of range")),
    Cause("code_bug", "Tests failed",
          r"^(?:--- )?(?-i:FAIL(?:ED)?)[: \t]+[\w(]|\b[1-9]\d* (?:failed|failing|failures?)\b|tests? failed"
          r"|assertion.{0,80}failed|(?:failed:|failures:|# fail) +[1-9]",
          ("=== 2 failed, 5 passed in 0.3s ===",)),
)

# Everyday words. They count only when no row above matches anywhere in the error.
HINTS = (
    Cause("transient", "The error says to try later",
          r"(?:try|retry) (?:again )?(?:later|in \d|after|shortly)|temporar",
          ("Please try again later",), cut_off=True),
    Cause("transient", "The network failed",
          r"(?:connection|connect|network).?(?:error|fail)|fetch failed|failed to connect|max retries"
          r"""|(?:^|[^'"`\w-])timeout(?:$|[^'"`=\w])""",
          ("openai.APIConnectionError: Connection error.",), cut_off=True),
    Cause("user_error", "What it names is missing, or is there already",
          r"not.?found|(?:not|n't) (?:exist|find|be found)|no.?such|no \w+ (?:found|with|named)|unknown \w|\bexists\b"
          r"|already|duplicate|constraint|conflict|" + _status("404|409|410"),
          ("Error: user not found", "UNIQUE constraint failed: users.email"), vague=True),
    Cause("user_error", "A value was not accepted",
          r"invalid|not (?:a )?valid|malformed|must (?:be|have|not|contain|provide)|should be|required|missing|expected"
          r"|not (?:provided|supported|allowed|enough|available)|unsupported|insufficient|cannot be|"
          + _status(r"4\d\d"),
          ("amount must be positive", "HTTP 422"), vague=True),
)
# fmt: on
