"""What is known of Python's functions and methods, by name."""

import re
from typing import Final

from decision_guards.evidence.words import wordset

DELETES: Final = wordset("os.remove os.unlink os.truncate shutil.rmtree distutils.dir_util.remove_tree")
RUNS: Final = wordset("""os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.check_output
    subprocess.Popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell pexpect.run
    pexpect.spawn pty.spawn get_ipython.system get_ipython.getoutput""")
COPIES: Final = wordset("shutil.copy shutil.copy2 shutil.copyfile shutil.move os.rename os.replace")
SAVES: Final = wordset("save savefig to_csv to_json to_excel to_parquet to_pickle imwrite")
QUERIES: Final = wordset("execute executemany executescript exec_driver_sql sql query read_sql read_sql_query")
# Methods of database and cloud clients that destroy, whatever object they are called on.
DESTROYING_METHOD: Final = re.compile(
    r"drop_(?:all|database|collection|table)|flush(?:all|db)|terminate_instances|delete_(?:many|bucket|objects?|table"
    r"|db_\w+|cluster|stack|volume|snapshot|collection|index|namespace\w*|user|dataset)"
)
# Code that calls and imports nothing else only looks.
LOOKS: Final = wordset("""
    print len sorted list sum min max abs round range str int float repr type open os math json sys
    os.listdir os.getcwd os.stat os.path.exists os.path.isfile os.path.isdir os.path.getsize os.path.join open.read
    open.readlines json.load json.loads json.dumps math.sqrt""")
