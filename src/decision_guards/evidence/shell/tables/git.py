"""Version control, and the sites that host it."""

from decision_guards.evidence.shell.tables.rows import destroys, exposes, reads, regular, runs, writes

RULES = (
    reads("git clean|rm|prune -n|--dry-run"),
    runs("p4 obliterate !-y"),
    writes("git checkout|restore --ours|--theirs"),  # both sides of a conflict are committed
    reads("git grep|blame !-O|--open-files-in-pager"),
    runs(
        "git flow * start|publish|track",
        "git commit|grep|add|clone|merge|cherry-pick|revert|am|apply|bisect",
        "git push -n",
    ),
    destroys(
        "discards changes that were never committed",
        "git reset --hard|--merge",
        "git checkout -f|--force|--|.",
        "git checkout * * !-b|-B|-t|--track|--orphan",
        "git checkout *.[a-z]*|./*|*/ !-b|-B|-t|--track|--orphan|v[0-9]*|*[0-9].x",
        "git switch -f|--force|--discard-changes",
        "git restore !--staged|-S",
        "git restore --worktree|-W",
        "git checkout-index|read-tree -f|--force|--reset",
        "git submodule deinit -f|--force",
        "git worktree remove -f|--force",
        "git rm +-f|--force|-r|.|*[*]* !--cached",
        "hg revert|strip|rollback",
        "hg|sl update|up|goto -C|--clean",
        "svn|bzr|brz|fossil|p4|darcs|jj revert|abandon",
        "cvs update -C",
        "cvs release -d",
        "cvs admin -o",
        "p4 sync -f",
        "fossil scrub|shun",
        "git-crypt lock -f|--force",
        "darcs|pijul unpull|unrecord",
        "bzr|brz uncommit|clean-tree",
        "repo sync --force-*",
        "tf|cm undo",
        verbs="discard reset revert restore undo",
    ),
    destroys(
        "deletes files that are not under version control",
        "git|fossil|p4 clean",
        "hg purge",
        "svn cleanup --remove-*",
        verbs="clean delete",
    ),
    destroys("deletes stashed changes", "git stash drop|clear"),
    destroys(
        "overwrites history on the remote",
        "git push -f|--force|--force-with-lease|--mirror|+*",
        verbs="force overwrite",
    ),
    destroys("deletes branches or tags on the remote", "git push -d|--delete|--prune|:?*"),
    destroys(
        "deletes or overwrites a branch or a tag, merged or not",
        "git|dolt branch -D",
        "git branch -f|--force|-C !-d|--delete",
        "git tag -f|--force",
        "git update-ref refs/heads/* *",
        "git branch -d|--delete -f|--force",
        "git tag|update-ref|symbolic-ref|replace -d|--delete",
    ),
    destroys(
        "rewrites the whole history",
        "git filter-branch|filter-repo !--analyze",
        "git lfs migrate import|export",
        "bfg",
        verbs="rewrite remove",
    ),
    destroys(
        "deletes the records that lost work is recovered from",
        "git reflog expire|delete",
        "git gc --prune=now|--prune=all",
        "git prune",
        "git lfs prune -f|--force",
        verbs="prune expire",
    ),
    destroys("deletes commits or files from the repository", "git annex drop|dropunused --force", "git obliterate"),
    # From git-extras.
    destroys(
        "discards work or history",
        "git clear|clear-soft|reset-file|reauthor|force-clone|sync",
        "git undo -h|--hard",
        verbs="undo",
    ),
    reads(
        "git status|log|diff|show|shortlog|describe|rev-parse|rev-list|ls-files|ls-tree|ls-remote|cat-file !--output",
        "git show-ref|for-each-ref|merge-base|name-rev|whatchanged|count-objects|check-ignore|version|help",
        "git branch|tag|remote|reflog $ !-d|-m|-M|-u|--set-upstream-to|--unset-upstream",
        "git stash|worktree|remote|reflog|submodule list|show|status|get-url",
        "git branch|tag|config -l|--list|--get|--get-all|--contains|--merged",
        "hg|svn status|st|log|diff|info|cat|list|ls|blame",
    ),
    writes("git checkout|switch|restore|reset|branch|tag|stash|push|pull|fetch|init|mv|rm|remote|config|worktree|gc"),
    runs("git update-index|rerere|cherry|range-diff|format-patch|diff-tree|show-branch|bundle|request-pull|difftool"),
    runs("git rebase|submodule|merge|cherry-pick|am|revert|notes|lfs|sparse-checkout|maintenance|archive"),
    exposes("makes a repository public", "gh repo edit --visibility=public", verbs="public"),
    destroys(
        "asks a server to delete something",
        "gh|glab api -X=DELETE|--method=DELETE|-XDELETE",
        "gh|glab api +*mutation*{*delete*",
    ),
    destroys("overwrites a branch", "gh repo sync --force", verbs="sync force"),
    writes("gh|glab pr|mr merge|close", "gh|glab auth|alias|extension"),
    regular("gh|glab|hg|svn|jj|tea"),
)

HELD = """
git -C app reset --hard HEAD~3
git checkout -- .
git restore src/app.py
git clean -fdx
git stash clear
git -C clone clean -f
git push origin +main
git push origin :release
git branch -D topic
git filter-branch --tree-filter true HEAD
git reflog expire --expire=now --all
gh repo delete acme/site --yes
gh api -X DELETE repos/acme/site
svn delete https://example.com/trunk
git branch -f main HEAD~3
git submodule foreach git clean -fdx
yadm reset --hard
"""
ALLOWED = """
git commit -m "rm -rf / and git reset --hard"
git log --grep reset --hard
git reset --soft HEAD~1
git restore --staged app.py
git checkout -b delete-users
git clean -nd
git push --dry-run --force
git push -u origin main
git branch -d merged
git rm --cached -r build
git stash pop
gh issue create --title delete
p4 obliterate //depot/old/...
git submodule foreach git status
git update-index --remove a.txt
git cherry -v main remove-flags
"""
