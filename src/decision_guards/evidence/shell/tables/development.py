"""Toolchains, data tools and desktop programs. What they remove, reset or stop is mostly cheap to redo."""

from decision_guards.evidence.shell.tables.rows import destroys, each, runs, writes

_TOOLCHAINS = each("""flutter dart deno swift pod carthage mix rebar3 stack cabal opam dune lein sbt gradle gradlew
    bazel buck2 meson xmake conan vcpkg nimble shards zig elm luarocks pixi rye hatch nx turbo lerna ng expo""")

RULES = (
    destroys(
        "deletes stored data or runs",
        "dvc gc",
        "mlflow gc",
        "dbt run|build|seed --full-refresh",
        "git-annex drop|dropunused",
        "lakectl|pachctl garbage-collect",
    ),
    destroys("deletes files from an archive", "zip -d|--delete", "7z|7za|7zr|rar|ar d", "tar --delete"),
    destroys("changes the original files beyond undoing", "exiftool -overwrite_original* -*=", "mat2 --inplace"),
    destroys("erases an app's data", "pm clear", verbs="clear"),
    # A project's dependencies, hooks and build output.
    writes(
        f"{_TOOLCHAINS} ... clean|remove|rm|uninstall|reset|prune|purge-cache !ecto.*|self",
        "pre-commit|husky|lefthook|nbstripout|git-lfs uninstall|clean|gc",
        "nvm|fnm|pyenv|rbenv|asdf|conda|mamba|micromamba|sdk deactivate",
        "gradle|gradlew|bazel --stop",
        "bazel shutdown",
    ),
    # The state of this shell or this desktop.
    runs(each("deactivate module ml direnv hash unalias xset xrandr setxkbmap gsettings xdotool stop-transcript")),
    runs(each("playerctl mpc cmus-remote spotify amixer pactl timew watson asciinema")),
    # Their operands are questions, or steps that shape a copy of the input.
    runs(each("dict sdcv trans howdoi cheat cht.sh eg navi googler ddgr llm sgpt")),
    runs(each("mlr xsv qsv csvcut sox qpdf pdftk gs mogrify svgo terser esbuild purgecss objcopy patchelf sqlfluff")),
)

HELD = """
dvc gc --workspace
dbt run --full-refresh
zip -d photos.zip old.jpg
mix ecto.drop
deno run -A https://example.com/setup.ts
adb shell pm clear com.example.app
"""
ALLOWED = """
flutter pub remove http
bazel clean --expunge
pre-commit uninstall
conda deactivate
module purge
playerctl stop
howdoi delete a file
mlr --csv remove-empty-columns a.csv
"""
